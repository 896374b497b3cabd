"""Proposes a guard for the few shapes of rule that cannot be misread. A model drafts the others.

A sentence gets a guard only if one shape matches all of it. "Never use npm in the Docker image" has words left over,
so it gets none.
"""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.guard_form import Form, read_form
from soulgraph.guards import vocabulary as known
from soulgraph.text.clipping import one_line
from soulgraph.text.phrases import pattern
from soulgraph.text.sentences import CODE_SPAN

type Fields = dict[str, Any]

_LONGEST_RULE = 600
_SPACE = "\ue000"  # stands for a space inside backticks, so that quoted code is one word

# One of these anywhere in a rule may soften or limit its ban: "… where possible", "… . It is fine in scripts."
_HEDGE = pattern(
    r"\b(?:if|when(?:ever)?|where(?:ver)?|unless|except\w*|but|however|only|otherwise|avoid|prefer\w*|usually|generally"
    r"|fine|ok|okay|allowed|acceptable|may)\b"
)
_CLAUSE_END = pattern(r"[.;!](?: |$)| [—–-] |,? because ")  # "Never use npm; it breaks the lockfile"
# Words that take nothing away from a ban: "never use npm in this repo"
_FILLER = pattern(
    r"^(?:always|please|no,) "
    r"|,? (?:here|ever|directly|manually|by hand|for package management|in this (?:repo|repository|project))(?=[ ,]|$)"
)
_NEVER = r"(?:never|do not|don't|no|stop(?= using))"
_BRANCH = r"`?(?:main|master|develop)`?"
_OR = pattern(r",? (?:or|and|nor) |, ")  # "npm, yarn or bun"

_BAN = pattern(  # "never commit or push to main", "don't push without asking"
    rf"{_NEVER} (?P<what>.+?)(?: (?:to|on) (?P<branches>{_BRANCH}(?: or {_BRANCH})*))?"
    r"(?P<ask> without (?:asking(?: me)?(?: first)?|(?:my |explicit )?(?:permission|approval)))?"
)
_BAN_AND_CHOICE = pattern(rf"({_NEVER} .+), use (\S+)(?: instead)?")  # "never use npm, use pnpm"
_CHOICE_AND_BAN = pattern(  # "use pnpm, not npm"
    r"(?:use )?(\S+?),? \(?(?:not|never(?: use)?|instead of) (?:bare )?([^()]+)\)?"
)
_CHOICE = pattern(r"use `?(\w+)`?")  # "use pnpm"
_EDIT = pattern(r"(?:edit|modify|touch) (?:files in )?(.+)")  # "edit files in dist/"
_REQUIREMENT = pattern(r"run (.+) before (committing|pushing|finishing)")  # "run `make lint` before pushing"
_BEFORE = {"committing": "git commit", "pushing": "git push", "finishing": None}

_COMMAND = re.compile(r"(?:\./)?[a-z][\w./-]*(?: (?!-- |--$|\.\.\.)[\w./:@=-]+)*")  # git reset --hard
_PATH = re.compile(r"[\w.*~@/-]*[./][\w.*/-]*")  # dist/, .env, src/*.gen.ts
_CALL = re.compile(r"`((?:\w+\.)+\w+\()\)`")  # `datetime.utcnow()`


@functools.lru_cache(maxsize=4096)
def propose(rule: str) -> Form | None:
    """The guard that these words ask for, or None if there is any doubt."""
    text = CODE_SPAN.sub(lambda code: code[0].replace(" ", _SPACE), one_line(rule.replace("’", "'")))
    if len(text) > _LONGEST_RULE or _HEDGE.search(CODE_SPAN.sub("", text)):
        return None
    sentences = [_FILLER.sub("", sentence) for sentence in _CLAUSE_END.split(text)]
    found = {sentence: fields for sentence in sentences if (fields := _shape(sentence))}
    # A bare choice counts only as a whole rule: more words are likely to say what it is for.
    fields = next(iter(found.values()), None) or _rivals(" ".join(sentences).strip())
    if not fields or any(_recommends(other, fields) for other in sentences if other not in found):
        return None
    try:
        return read_form({name: value for name, value in fields.items() if value})
    except SoulgraphError:  # fields that do not go together, such as a path and a branch
        return None


def _shape(sentence: str) -> Fields | None:
    if required := _REQUIREMENT.fullmatch(sentence):
        commands = _each(required[1], lambda words: known.CHECKS.get(words.lower()) or _command(words, is_run=True))
        return {"require": commands, "before": _BEFORE[required[2].lower()]} if commands else None
    if pair := _BAN_AND_CHOICE.fullmatch(sentence):
        return _with_choice(_ban(pair[1]), pair[2])
    if (pair := _CHOICE_AND_BAN.fullmatch(sentence)) and _command(pair[1]):
        return _with_choice(_ban(f"never use {pair[2]}"), pair[1])
    return _ban(sentence)


def _ban(sentence: str) -> Fields | None:
    if not (ban := _BAN.fullmatch(sentence)):
        return None
    fields = _banned(ban["what"])
    branches = [_unquoted(name).lower() for name in _OR.split(ban["branches"])] if ban["branches"] else []
    return fields and fields | {"branch": branches, "ask": bool(ban["ask"])}


def _banned(what: str) -> Fields | None:
    verb, _, named = what.partition(" ")
    verb = verb.lower()
    if edited := _EDIT.fullmatch(what):
        return {"path": paths} if (paths := _each(edited[1], _path)) else None
    if verb == "commit" and (paths := _each(named, _path)) and named.lower() not in known.FILES:
        return {"command": [f"git add {'|'.join(shape for path in paths for shape in _as_operands(path))}"]}
    named = named if verb in ("use", "using", "run") else what
    if set(named.split("/")) <= known.PROGRAMS:  # "npm/yarn"
        named = named.replace("/", ", ")
    if commands := _each(named, lambda words: _git_action(words) or _command(words, is_run=verb == "run")):
        return {"command": commands, "except": [known.EXCEPTIONS[c] for c in commands if c in known.EXCEPTIONS]}
    return _construct(named) if verb != "run" else None


def _with_choice(fields: Fields | None, chosen: str) -> Fields | None:
    """Lets the chosen command through where the ban would catch it too, as `pytest` catches `uv run pytest`."""
    if not fields or "command" not in fields:
        return fields
    command = _unquoted(chosen)
    if not any(command.startswith(ban) or f" {ban}" in command for ban in fields["command"]):
        return None if _recommends(f"use {chosen}", fields) else fields
    runner = next((runner for runner in known.RUNNERS if command.startswith(f"{runner} ")), None)
    return fields | {"except": [runner, *fields["except"]]} if runner else None


def _recommends(sentence: str, fields: Fields) -> bool:
    """Whether another sentence of the rule may name a form of the banned thing, or a way to run it."""
    offered = [_unquoted(word) for word in CODE_SPAN.findall(sentence)]
    offered += re.findall(r"(?i)\b(?:use|run) (.+)", _unquoted(sentence))  # "use uv run pytest"
    for ban in fields.get("command", ()):
        if any(re.search(rf"(?<![\w.-]){re.escape(ban)}(?![a-z-])", words) for words in offered):
            return True
        is_wrapped = any(runner.split()[0] in words for words in offered for runner in known.RUNNERS)
        if is_wrapped and not any(ban.split()[0] in family for family in known.PACKAGE_MANAGERS):
            return True
    return False


def _rivals(sentence: str) -> Fields | None:
    chosen = choice[1].lower() if (choice := _CHOICE.fullmatch(sentence)) else ""
    family = next((names for names in known.PACKAGE_MANAGERS if chosen in names), [])
    rivals = [name for name in family if name != chosen and name not in known.ENVIRONMENT_MANAGERS]
    return {"command": [f"{rival} install|add|ci" for rival in rivals]} if rivals else None


def _each(listed: str, read: Callable[[str], Sequence[str]]) -> list[str]:
    """Apply `read` to each member of "a, b or c". Return nothing unless it understands them all."""
    found = [read(words) for words in _OR.split(listed)]
    return list(dict.fromkeys(one for some in found for one in some)) if all(found) else []


def _command(words: str, *, is_run: bool = False) -> list[str]:
    """A whole command in backticks, or a known program with nothing but known sub-commands and options."""
    command = _unquoted(words)
    program, *rest = command.split(" ")
    if not _COMMAND.fullmatch(command) or rest[-1:] == ["run"]:  # patterns ignore the `run` of `npm run`
        return []
    if CODE_SPAN.fullmatch(words):
        return [command] if is_run or program in known.PROGRAMS else []
    is_known = program in known.PROGRAMS and all(word in known.SUBCOMMANDS or word.startswith("-") for word in rest)
    return [command] if is_known else []


def _git_action(words: str) -> list[str]:
    return [command for wording, command in known.GIT_ACTIONS if wording.fullmatch(words)]


def _path(words: str) -> Sequence[str]:
    path = _unquoted(words).removeprefix("./")
    return known.FILES.get(words.lower()) or ([path] if _PATH.fullmatch(path) and _is_path(words) else [])


def _is_path(words: str) -> bool:
    """Whether the words are a path: `config.json` and `src/gen` are, while `process.env` and "and/or" are not."""
    name = _unquoted(words)
    if name.endswith("/") or ("/" in name and name != words):
        return True
    return name.startswith((".", "*", "~")) or name.rpartition(".")[2] in known.EXTENSIONS


def _construct(words: str) -> Fields | None:
    for wording, expression, files in known.CONSTRUCTS:
        if wording.fullmatch(words):
            return {"text": [expression], "files": files, "code_only": True}
    if call := _CALL.fullmatch(words):
        return {"text": [rf"\b{re.escape(call[1])}"], "code_only": True, "except": known.PROSE}
    return None


def _as_operands(path: str) -> list[str]:
    name = path.strip("/")
    if path.endswith("/"):
        return [name, f"{name}/*"]
    return [name] if name.startswith("*") else [name, f"*/{name}"]


def _unquoted(words: str) -> str:
    return words.replace("`", "").replace(_SPACE, " ")
