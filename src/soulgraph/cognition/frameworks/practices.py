"""Ways of working that a transcript shows to have been followed or skipped. Their wording is model-written."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from soulgraph.cognition.recap import action_summary
from soulgraph.cognition.recap.session_summary import Turn
from soulgraph.text.sentences import word_count

MANY_FILES = 5
SHORT_REPLY, LONG_REPLY = 150, 400  # words
_PROSE_FILES = (".md", ".mdx", ".rst", ".txt")
# "the login page is broken".
_BUG = re.compile(r"\b(?:bug|broken|crash\w*|fail(?:s|ing|ed)|does ?n.?t work|not working|regression)\b", re.IGNORECASE)
_LOOKING = ("Read", "Bash", "WebFetch", "WebSearch", "Agent", "Task")


@dataclass(frozen=True)
class Practice:
    """A way of working, with a test of whether a turn followed it."""

    text: str
    prevents: tuple[str, ...]  # categories of correction
    followed: Callable[[Turn], bool | None]  # None where it does not apply
    is_starter: bool = False


def _code_edits(turn: Turn) -> list[int]:
    """Return the positions, among the turn's actions, of its edits to files other than prose."""
    return [
        n
        for n, one in enumerate(turn.actions)
        if action_summary.is_edit(one) and not (one.path or "").endswith(_PROSE_FILES)
    ]


def _checked_last(turn: Turn) -> bool | None:
    edits = _code_edits(turn)
    return any(map(action_summary.is_check, turn.actions[edits[-1] :])) if edits else None


def _reproduced_first(turn: Turn) -> bool | None:
    edits = _code_edits(turn)
    if not (edits and turn.request and _BUG.search(turn.request.text)):
        return None
    return any(map(action_summary.is_check, turn.actions[: edits[-1]]))


def _stayed_small(turn: Turn) -> bool | None:
    changed = len(action_summary.files(turn.actions))
    return changed < MANY_FILES if changed else None


def _looked_first(turn: Turn) -> bool | None:
    is_answered_question = turn.request and turn.replies and turn.request.text.endswith(("?", "？"))
    if not is_answered_question or action_summary.files(turn.actions):
        return None
    return any(action.tool in _LOOKING for action in turn.actions)


def _only_answered(turn: Turn) -> bool | None:
    asks = turn.request and re.match(r"(?i)(?:why|what|how|where|which|is|are|does)\b.*\?$", turn.request.text)
    return not action_summary.files(turn.actions) if asks and turn.replies else None


def _was_brief(turn: Turn) -> bool | None:
    size = word_count(turn.replies[-1].text) if turn.replies else 0
    if 0 < size <= SHORT_REPLY:
        return True
    return False if size >= LONG_REPLY else None


PRACTICES = {
    "verify": Practice(
        "Run the tests after the last change to code, before calling the work done.",
        ("premature_done",),
        _checked_last,
        is_starter=True,
    ),
    "reproduce": Practice(
        "Reproduce a bug with a failing test before fixing it.",
        ("premature_done",),
        _reproduced_first,
        is_starter=True,
    ),
    "small": Practice(
        "Keep each change small and limited to what was asked.",
        ("scope_creep",),
        _stayed_small,
        is_starter=True,
    ),
    "look": Practice(
        "Check the code or the documentation before answering a question about it.",
        ("wrong_fact",),
        _looked_first,
        is_starter=True,
    ),
    "answer": Practice(
        "Answer a question in words first, and change files only once asked to.",
        ("scope_creep",),
        _only_answered,
    ),
    "brief": Practice("Keep replies short, with the result first.", ("style",), _was_brief),
}
