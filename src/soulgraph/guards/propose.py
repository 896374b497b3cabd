"""Proposes a guard from a rule's own words.

A rule is cut into clauses. A clause forbids something, prefers something, or requires a command. A ban becomes a guard
only if all of it is understood: "never use npm in the Docker image" has a condition that no guard can see, so it
gets none.
"""

import functools
import re
from collections.abc import Iterator
from typing import Any

from soulgraph.config.errors import SoulgraphError
from soulgraph.core.guard_form import Form, read_form
from soulgraph.guards import vocabulary as known
from soulgraph.guards.phrases import (
    HARMLESS,
    PATH,
    SPACE,
    USE,
    any_case,
    command_in,
    construct_in,
    deed_in,
    files_named,
    is_harmless,
    path_in,
    series,
    unquoted,
)

type Fields = dict[str, Any]


_TRANSLATED = [
    (any_case(words), english)
    for words, english in (
        (r"(?:不要|不准|不得|禁止|别|別)(?:再)?(?:使用|用)|\b(?:nunca|no) (?:uses|usar)\b"
         r"|\bn'utilise[sz]? (?:jamais|pas)\b"
         r"|\b(?:benutze|verwende|nutze) (?:niemals|nie|kein)\b", " never use "),
        (r"(?:一律|总是|總是|请|請)?(?:使用|改用|用)|\b(?:usa|utilise[sz]?|benutze|verwende|nutze)\b", " use "),
        (r"而不是|而非|\b(?:nunca|jamais|pas|niemals|nie|nicht|statt|en vez de|en lugar de|au lieu de)\b", " not "),
        (r"[，、]", ", "),
        (r"[。！；]", ". "),
    )
]  # fmt: skip
_BAN = any_case(
    r"\b(?:(?:must|should|do|may) ?(?:not|n't|never)|dont|never(?: ever)?|avoid|stop(?= \w+ing\b)|instead of"
    r"|rather than|(?<!is )(?<!are )(?<!does )(?<!has )(?<!have )(?:not|no))\b:?\s+|❌\s*"
)
_PASSIVE = any_case(
    r"^(.+?) (?:(?:must|should) (?:not|never) be (edited|modified|changed|touched|used|run|committed)"
    r"|(?:is|are) (?:strictly )?(?:(read-only|off[- ]limits)|banned|forbidden|prohibited|not allowed))"
)
_END = any_case(
    r"[.;!?](?:\s+|$)|\s[—–-]{1,2}\s|—|\s\((?!no\b|not\b|never\b)|\)|:\s|\s(?:because|since|as it|as they|so that)\b"
    r"|,? (?:but |and )?(?<!never )(?<!not )(?<!n't )(?<!dont )(?<!always )(?<!to )"
    r"(?=(?:always |only )?(?:use|prefer) )"
    r"|, (?=(?:it|they|this|that|we|i|always|run|ask|create|open|just|only|please)\b)"
)
_EDIT = any_case(
    r"^(?:(?:manually|directly|hand)[- ])?(?:(?:edit|modify|touch|change|changing|alter|update|updating|overwrite"
    r"|write to|delete|create)(?:ing|s)?(?:,? or |, | to | ))+(?:(?:any(?:thing)?|the|files?|code|in|under|inside) )*"
)
_COMMIT = any_case(r"^(?:commit(?:ting)?|check in|stage) (?:(?:the|any|your) )?")
_ASK = any_case(
    r",?\s*\b(?:(?:without|unless|until)\b.*\b(?:ask\w*|permission|approv\w+|confirm\w*|told|authori[sz]\w+|tells?|consent|request\w*"
    r"|instruct\w+|says?)\b.*|automatically|on your own)$"
)
_ASK_FIRST = any_case(r"\b(?:ask|confirm|check with me|get (?:\w+ )?(?:approval|permission))(?: [\w']+){0,3} before ")
_BRANCH = r"`?(?:origin/)?(?:main|master|develop|dev|trunk|production|staging|release[\w/*]*)`?"
_ON_BRANCH = any_case(
    rf"^\s*(?:directly |straight )?(?:to|on|into|onto) (?:the )?({_BRANCH}(?:(?:,| or | and |/)+ ?{_BRANCH})*)"
)
_IN_FILES = any_case(r"\bin (?:new |any |the |our )*([\w`*./-]+)(?: (?:code|files?))?")
_WHEN = any_case(
    r"\b(?:(?:before|prior to) (?:(?:you|each|every|any|a|an|mak(?:e|ing)"
    r"|creat(?:e|ing)|open(?:ing)?|submit(?:ting)?) )*"
    r"(?:(?P<commit>commit)|(?P<push>push)|(?P<pr>prs?\b|pull request)"
    r"|finish|say|claim|declar|mark|report|consider|hand|complet|end|stop|call|tell|wrap|return|are done)"
    r"|after (?:(?:you|making|make|any|every|each|all|code|a|the|your|series|of) )*"
    r"(?:chang|edit|modif|writ|implement|touch)"
    r"|when (?:you(?:'re| are) )?(?:done|finished)|(?:must|should) pass$)"
)
_AFTER_EDITING = any_case(
    r"after (?:\w+ ){0,3}?(?:editing|changing|modifying|touching|changes to) (?:any |the |a )?(\S+)"
)
_NOT_WITHOUT = any_case(r"(?:never|don't|do not) (commit|push|finish)\w* (?:\w+ )?without (?:first )?running (.+)")
_NOT_UNTIL = any_case(r"(?:never|don't|do not) (commit|push|finish|say|claim|declar|mark).* until (.+) pass(?:es)?$")
_BEFORE = {"commit": "git commit", "push": "git push", "pr": "gh pr create"}


@functools.lru_cache(maxsize=4096)
def propose(rule: str) -> Form | None:
    """The guard that these words ask for, or None if they ask for nothing that can be checked."""
    text = _plain(rule)
    found = [*_bans(text), *_requirements(text)] or list(_choice(text))
    if not found:
        return None
    lists = ("command", "path", "text", "except")
    first = found[0]
    for other in found[1:]:
        if other.keys() == first.keys() and all(other[name] == first[name] for name in first if name not in lists):
            first = first | {name: [*first[name], *other[name]] for name in lists if name in first}
    try:
        return read_form({name: list(dict.fromkeys(v)) if isinstance(v, list) else v for name, v in first.items() if v})
    except SoulgraphError:  # quoted code that is no pattern, such as a lone quote
        return None


def _plain(rule: str) -> str:
    text = re.sub(r"`([^`]+)`", lambda code: f"`{code[1].strip().replace(' ', SPACE)}`", rule[:600].replace("’", "'"))
    text = re.sub(r"(?<![\w/.`*])(\*\*|__)(?=[\w`])(.+?)\1", r"\2", text)
    text = re.sub(r"(?<!\w)[\"'“]([\w@./ -]+)[\"'”](?![\w`])", lambda said: f"`{said[1].replace(' ', SPACE)}`", text)
    for words, english in _TRANSLATED:
        text = words.sub(english, text)
    return re.sub(r"(?i)\b(prefer \S+) (?:over|to) ", r"\1 instead of ", re.sub(r"[ \t\n]+", " ", text.strip()))


def _clauses(text: str) -> list[str]:
    masked = re.sub(r"`[^`]*`", lambda code: "x" * len(code[0]), text)
    cuts = [0, *(edge for end in _END.finditer(masked) for edge in end.span()), len(text)]
    return [text[start:end].strip(" ,") for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _bans(text: str) -> Iterator[Fields]:
    if re.search(r"(?i)\b(?:except|unless|only (?:if|when))\b(?![:`])", _ASK.sub("", text).replace("bare except", "")):
        return
    for clause in _clauses(text):
        if passive := _PASSIVE.match(clause):
            edits = passive[3] or passive[2] in ("edited", "modified", "changed", "touched")
            verb = "edit" if edits else "commit" if passive[2] == "committed" else "use"
            clause = f"never {verb} {passive[1]}{clause[passive.end() :]}"
        elif asking := _ASK_FIRST.search(clause):
            clause = f"never {clause[asking.end() :].removeprefix('you ')} without asking"
        lead, *banned = _BAN.split(clause)
        if re.search(
            r"(?i)\b(?:if|when|while|during|for|inside|on)\b|^in (?!this|the)", HARMLESS.sub(" ", lead).strip()
        ):
            continue
        for words in banned:
            words, asks = _ASK.subn("", re.sub(r"(?:[ ,(]+|\b(?:and|but|or))+$", "", words))
            if fields := _banned(words, text):
                yield fields | {"ask": bool(asks)}
            elif fields := _banned_file_named_earlier(words, text):
                yield fields


def _banned(words: str, text: str) -> Fields | None:
    # A ban on deleting alone is none on editing, and a guard on a path stops both.
    if (verb := _EDIT.match(words)) and not re.fullmatch(r"(?i)(?:delete|create)s? (?!or ).*", verb[0]):
        paths, rest = series(words[verb.end() :], path_in)
        if paths and is_harmless(rest):
            return {"path": paths}
    if verb := _COMMIT.match(words):
        paths, rest = series(words[verb.end() :], path_in)
        if paths and is_harmless(rest):
            shapes = [shape for path in paths for shape in _as_operands(path)]
            return {"command": [f"git add {'|'.join(shapes)}"]}
    named = USE.sub(
        "", re.sub(r"(?i)^install(?:ing)? (?:packages|dependencies|anything) (?:with|using|via) ", "", words)
    )
    is_run = bool(re.match(r"(?i)(?:run|running|execute) ", words))
    commands, rest = series(named, lambda ahead: deed_in(ahead) or command_in(ahead, anything=is_run))
    if commands:
        on = _ON_BRANCH.match(rest)
        if not is_harmless(rest[on.end() :] if on else rest):
            return None
        branches = [re.sub(r"`|origin/", "", name) for name in re.findall(_BRANCH, on[1])] if on else []
        return {"command": commands, "branch": branches, "except": _let_through(commands, text)}
    return _banned_text(named, text)


def _banned_file_named_earlier(words: str, text: str) -> Fields | None:
    """ "`api.gen.ts` is generated: never edit it by hand"."""
    verb = _EDIT.match(f"{words} ")
    if not verb or not is_harmless(re.sub(r"^(?:it|them|these|this|those)\b", "", words[verb.end() :])):
        return None
    earlier = re.sub(r"(?i)\b(?:generated|built|derived) (?:from|by) \S+", "", text[: text.find(words)])
    paths = [word for word in earlier.split(" ") if PATH.fullmatch(unquoted(word.strip(",.;:()")))]
    return {"path": [unquoted(paths[0].strip(",.;:()"))], "ask": False} if len(paths) == 1 else None


def _banned_text(words: str, text: str) -> Fields | None:
    constructs, rest = series(words, construct_in)
    if not constructs:
        return None
    files = [pattern for _, patterns, _ in constructs for pattern in patterns]
    if not all(patterns for _, patterns, _ in constructs):
        files = []
    if not files and (language := re.match(r"(?i)in (\w+)", text)):
        files = list(known.LANGUAGES.get(language[1].lower(), ()))
    if (place := _IN_FILES.search(rest)) and (named := files_named(place[1])):
        folder = named[0].endswith("/") and files and len(named) == 1
        files = [f"{named[0]}**/{pattern}" for pattern in files] if folder else named
        rest = rest[: place.start()] + rest[place.end() :]
    if not is_harmless(rest):
        return None
    is_code = all(is_code for *_, is_code in constructs)
    unless = list(known.TESTS) if "production" in rest else []
    if not files and any(expression not in ("—", known.EMOJI) for expression, *_ in constructs):
        unless += known.PROSE  # where the rule itself is written down
    return {
        "text": [expression for expression, *_ in constructs],
        "files": files,
        "code_only": is_code,
        "except": unless,
    }


def _as_operands(path: str) -> list[str]:
    name = path.strip("/")
    return [name, f"{name}/*"] if path.endswith("/") else [name] if name.startswith("*") else [name, f"*/{name}"]


def _preferred(text: str) -> Iterator[tuple[str, str]]:
    """Each command that the rule says to use, with the words after it."""
    for clause in _clauses(text):
        lead = _BAN.split(clause)[0]
        for cue in re.finditer(r"(?i)\b(?:uses?|using|prefer|run|with|via|through) (?:only )?|^", lead):
            if found := command_in(lead[cue.end() :]):
                yield found[0][0], found[1] if cue[0] else "?"


def _let_through(banned: list[str], text: str) -> list[str]:
    """The preferred commands that the ban would also catch, as `pytest` catches `uv run pytest`."""
    preferred = [command for command, _ in _preferred(text) if command not in banned]
    runners = ("uv", "uvx", "poetry", "pipenv", "bundle", "bunx")
    caught = [
        re.sub(r"^(\w+ (?:run|exec)) .*", r"\1", command) if command.split()[0] in runners else command
        for command in preferred
        if command.split()[0] in runners or any(command.startswith(ban) or f" {ban}" in command for ban in banned)
    ]
    return caught + [known.LET_THROUGH[command] for command in banned if command in known.LET_THROUGH]


def _choice(text: str) -> Iterator[Fields]:
    """ "Use pnpm" rules out its rivals."""
    chosen = list(_preferred(text))
    if len({command for command, _ in chosen}) != 1 or re.search(r"(?i)\b(?:if|when|unless|except)\b", text):
        return
    command, rest = chosen[0]
    rest = re.sub(
        r"(?i)\b(?:as (?:the|our|your) package manager|for (?:all|every)\b.*|only|exclusively|workspaces)", "", rest
    )
    for family in known.RIVALS:
        if command in family and is_harmless(rest):
            yield {"command": [f"{rival} install|add|ci" for rival in family if rival != command and rival != "uv"]}


def _requirements(text: str) -> Iterator[Fields]:
    for sentence in re.split(r"[.;!?](?: |$)", text):
        sentence = _NOT_UNTIL.sub(r"run \2 before \1", sentence)
        sentence = _NOT_WITHOUT.sub(r"run \2 before \1", sentence)
        sentence = re.split(r" [—–] | to (?:confirm|check|verify|make sure|ensure|catch) ", sentence)[0]
        when = _WHEN.search(sentence)
        cue = re.search(r"(?i)\b(?:run|running|make sure|ensure|(?:must|should) pass)\b", sentence)
        if not when or not cue or _BAN.search(sentence):
            continue
        edited = _AFTER_EDITING.search(sentence)
        commands: list[str] = []
        rest = sentence.replace(edited[0], "") if edited else sentence
        while rest:
            if found := command_in(rest, anything=True):
                commands, rest = commands + found[0], found[1]
            rest = rest.partition(" ")[2]
        if not commands and not re.search(r"(?i)\b(?:e2e|integration|manual\w*|relevant|related)\b", sentence):
            commands = [kind for wording, kind in known.CHECKS if wording.search(sentence)]
        files = files_named(edited[1].rstrip(",")) if edited else []
        if re.search(r"(?i)\b(?:if|unless|optionally|consider running)\b", sentence):
            continue
        if commands and (not edited or files or edited[1].rstrip(",") in ("code", "files", "file", "anything")):
            moment = next((command for name, command in _BEFORE.items() if when[name]), None)
            yield {"require": commands, "before": moment, "files": files}
