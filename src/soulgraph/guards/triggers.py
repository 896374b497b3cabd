"""Triggers: the steps of the work and the files for which a rule matters, and how to tell that one is next."""

# ruff: noqa: SIM905 (a list of words reads better as one string)

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from soulgraph.core.kinds import Moment
from soulgraph.guards.commands import matches
from soulgraph.guards.parsed_call import ParsedCall
from soulgraph.guards.propose import propose
from soulgraph.guards.vocabulary import TESTS, TYPESCRIPT
from soulgraph.text.guard_patterns import covers
from soulgraph.text.phrases import NO, OFFER_WORDS, pattern
from soulgraph.text.sentences import has_question_mark, sentences


@dataclass(frozen=True, slots=True)
class _Signs:
    """How to recognise one moment."""

    doing: str  # how a reminder names the moment
    words: str  # a pattern for it in a rule, a prompt or the agent's offer
    commands: tuple[str, ...] = ()  # the commands that do it, or come just before it
    rule_words: str = ""  # a pattern for words that only a rule would use for it


# Context given with a tool call reaches the agent after that call's result. So the commands listed are mostly the
# step before: a look at the changes comes before a commit, and a push before a pull request.
MOMENTS: dict[Moment, _Signs] = {
    "commit": _Signs(  # "commit this"
        "committing",
        r"(?<![-\w])commit(?:s|ting|ten)?\b(?! (?:hash|sha|history|log)|\s+`?[0-9a-f]{7})|提交|コミット",
        ("git status|diff|add|commit",),
        r"\bcommitted\b|co-authored|\bgit add\b",
    ),
    # "push it"
    "push": _Signs("pushing", r"\bpush(?:es|ing)?\b(?! (?:back|notif))|推送|プッシュ", ("git commit", "git push")),
    "pull_request": _Signs(  # "open a PR"
        "working on a pull request",
        r"\bPRs?\b|\b(?:pull|merge)[- ]requests?\b|プルリク",
        ("git push", "gh pr create|edit", "glab mr create"),
    ),
    "branch": _Signs(  # "on a new branch"
        "starting a branch",
        r"\b(?:new|fresh|feature|separate|create a|make a) branch|\bbranch (?:off|from|nam)|分支",
        ("git checkout|switch -b|-c", "git worktree add"),
    ),
    "install": _Signs(  # "add a dependency"
        "installing",
        r"\binstall(?:s|ing)?\b|\b(?:add|adding|new) (?:\S+ ){0,3}(?:dependenc|packages?\b|librar)|安[装裝]|\binstala",
        ("npm|pnpm|yarn|bun|pip|poetry|cargo|uv install|add", "uv pip install", "go get"),
        r"package manager|\b(?:pnpm|npm|yarn|bun|pip|poetry|uv)\b(?! [\w:-]+`| run)",
    ),
    "release": _Signs(  # "cut a release"
        "releasing",
        r"\b(?:a|the|new|to|cut|at) release\b|\b(?:releasing|deploy(?:ing)?|publish(?:ing)?)\b|\bbump\b.{0,12}version"
        r"|[发發]布|リリース",
        ("git tag *.*", "gh release create", "npm|pnpm|cargo|uv publish|version"),
    ),
    "finish": _Signs(  # "before you say done"
        "finishing",
        r"\b(?:wrap (?:it |this )?up|finish (?:it|this|up)|are (?:you|we) done)\b",
        (),
        r"\bbefore (?:you )?(?:finish|say|claim|declar|mark|report|hand|consider)|\bwhen (?:you(?:'re| are) )?"
        r"(?:done|finished)|\bafter (?:\w+ ){0,3}(?:chang|edit|finish|implement)",
    ),
}
_WORDS = {moment: pattern(signs.words) for moment, signs in MOMENTS.items()}
_ABOUT_TO = pattern(  # "Shall I commit?", "Next I'll push"
    rf"[?？]|{OFFER_WORDS}|\b(?:I'll|I will|I can|let me|ready for|next|say the word|if you(?:'d)? (?:want|like))\b"
    r"|需要|是否|接下[来來]"
)
# "src/app.py"
_FILE = re.compile(r"(?<![\w/.:*-])(?:[\w.*-]+/)+[\w.*-]*|(?<![\w/.*-])[\w*-]+(?:\.[\w-]+)*\.[a-z]{1,5}\b(?![(/])")
_SUFFIXES = frozenset(
    "md mdx rst txt json jsonl yaml yml toml ini cfg lock sql sh py pyi ts tsx js jsx mjs go rs java kt swift rb php "
    "c h cpp cs css scss html vue svelte proto graphql tf prisma".split()
)
# Words of a rule that stand for files.
_TOPICS = {
    pattern(r"\bchangelog\b"): ("CHANGELOG*",),
    pattern(r"\breadme\b"): ("README*",),
    pattern(r"\bmigrations?\b"): ("migrations/",),
    pattern(r"\bdockerfiles?\b"): ("Dockerfile*",),
    pattern(r"\bgithub actions\b"): (".github/workflows/",),
    pattern(r"\b(?:in|writing|write) (?:the )?(?:unit )?tests\b|^tests (?:must|should)\b"): TESTS,  # "in tests"
    pattern(r"\b(?:in|writing|updating|editing) (?:the )?(?:docs|documentation)\b|^docs\b"): ("docs/",),
    pattern(r"\b(?:in|writing|editing) (?:new )?typescript\b"): TYPESCRIPT,
    pattern(r"\b(?:in|writing|editing) (?:new )?python\b"): ("*.py",),
}
RECENT_CALLS = 3
_OFFER_LENGTH = 500  # an offer to go on comes at the end of a turn
_REQUEST_LENGTH = 600  # past this, a prompt is a document that may mention anything
_SHORT_ANSWER = 160  # a longer prompt sets its own subject


@dataclass(frozen=True, slots=True)
class Triggers:
    """Moments and file patterns: those for which a rule matters, or those that are about to come up."""

    moments: frozenset[Moment] = frozenset()
    files: tuple[str, ...] = ()

    def __or__(self, other: "Triggers") -> "Triggers":
        return Triggers(self.moments | other.moments, tuple(dict.fromkeys(self.files + other.files)))

    def __bool__(self) -> bool:
        return bool(self.moments or self.files)

    def met_by(self, now: "Triggers") -> str | None:
        """Describe the first of these triggers that `now` fires, such as "committing". None if it fires none."""
        if shared := self.moments & now.moments:
            return next(signs.doing for moment, signs in MOMENTS.items() if moment in shared)
        return next((f"editing {path}" for path in now.files if covers(self.files, path)), None)

    def to_json(self) -> list[str]:
        return [*(moment for moment in MOMENTS if moment in self.moments), *(f"edit:{path}" for path in self.files)]

    @staticmethod
    def from_json(names: list[str]) -> "Triggers":
        files = tuple(name.removeprefix("edit:") for name in names if name.startswith("edit:"))
        return Triggers(frozenset(moment for moment in MOMENTS if moment in names), files)


@functools.lru_cache(maxsize=4096)
def triggers_of(rule: str) -> Triggers:
    """The triggers that a rule's words give it."""
    moments = {
        moment
        for moment, signs in MOMENTS.items()
        if _WORDS[moment].search(rule) or (signs.rule_words and re.search(signs.rule_words, rule, re.IGNORECASE))
    }
    files = _files_in(rule) + [glob for words, globs in _TOPICS.items() if words.search(rule) for glob in globs]
    if form := propose(rule):
        files += [*form.path, *form.files]
    return Triggers(frozenset(moments), tuple(dict.fromkeys(files)))


def in_conversation(prompt: str, last_turn: str, recent: Iterable[ParsedCall] = ()) -> Triggers:
    """Return the triggers in a prompt. After a short go-ahead, add those of the agent's offer and its last calls."""
    said, begun = prompt[:_REQUEST_LENGTH], Triggers()
    if is_go_ahead(prompt):
        begun = in_calls(recent)
        closing = sentences(last_turn[-_OFFER_LENGTH:])
        start = next((number for number, sentence in enumerate(closing) if _ABOUT_TO.search(sentence)), len(closing))
        said += "\n" + "\n".join(closing[start:])
    moments = frozenset(moment for moment, words in _WORDS.items() if words.search(said))
    return begun | Triggers(moments, tuple(_files_in(said)))


def is_go_ahead(prompt: str) -> bool:
    """Whether the prompt leaves the agent to carry on with what it was doing."""
    return len(prompt) <= _SHORT_ANSWER and not NO.match(prompt.lower()) and not has_question_mark(prompt)


def in_calls(calls: Iterable[ParsedCall]) -> Triggers:
    """Return the triggers that these calls fire. An edit fires `finish`, as the end of a turn takes no reminder."""
    moments: set[Moment] = set()
    files = []
    for call in calls:
        for moment, signs in MOMENTS.items():
            if any(matches(command, signs.commands) for command in call.commands):
                moments.add(moment)
        files += [path for edit in call.edits if (path := call.workspace.inside(edit.path))]
    if files:
        moments.add("finish")
    return Triggers(frozenset(moments), tuple(dict.fromkeys(files)))


def _files_in(text: str) -> list[str]:
    found = (name.rstrip(".").removeprefix("./") for name in _FILE.findall(text))
    return [name for name in found if name.endswith(("/", "*")) or name.rpartition(".")[2] in _SUFFIXES]
