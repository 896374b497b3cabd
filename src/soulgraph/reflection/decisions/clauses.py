"""Parsing of an English clause of choice into a statement's slots."""

import re
from dataclasses import replace

from soulgraph.reflection.decisions import wording
from soulgraph.reflection.decisions.statement import Statement
from soulgraph.text import catalogue

CHANGES = ("replace", "switch", "leave")  # the frames that say something else held until now


def slot(text: str | None) -> str:
    """The name in a phrase, or nothing if it only points at something."""
    bare = wording.PADDING.sub("", (text or "").strip(" .!?\"'`")).strip(" \"'`")
    return "" if wording.NOTHING.match(bare) else bare


def _with_purpose(text: str) -> tuple[str, str]:
    """Split "Redis for the cache"."""
    thing, *purpose = wording.PURPOSE.split(text, maxsplit=1)
    return slot(thing), slot("".join(purpose))


def is_tool(phrase: str) -> bool:
    """Whether a phrase is little more than the name of a known tool."""
    words = len(re.findall(r"\w+", phrase))
    tools = catalogue.tools(phrase, expected=words == 1) if words <= 4 else []
    return any(tool.topic not in catalogue.LAYOUTS for tool in tools)


def _frame(claim: str, text: str) -> tuple[str, Statement]:
    """Which of the frames a clause has, if any, and what fills its slots."""
    matches = ((kind, match.groupdict("")) for kind, frame in wording.FRAMES.items() if (match := frame.match(claim)))
    kind, parts = next(matches, ("", {"new": claim}))
    choice, purpose = _with_purpose(parts.get("new", "") + parts.get("purpose", ""))
    old, old_purpose = _with_purpose(parts.get("old") or parts.get("former", ""))
    subject = slot(parts.get("subject"))
    if kind == "be" and " is the " in claim and is_tool(subject):  # "Ruff is the linter"
        choice, subject = subject, choice
    if kind == "leave" and catalogue.tools(old_purpose, expected=True):  # "ditch Jest for Vitest"
        kind, choice, old_purpose = "replace", *_with_purpose(claim.split(" for ", 1)[-1])
    return kind, Statement(
        text=text,
        choice=choice,
        subject=f"{subject} {purpose or old_purpose}".strip(),
        alternative=old,
        stance="drop" if kind == "leave" else "keep" if kind == "keep" else "adopt",
        change=kind in CHANGES,
    )


def _without_rival(clause: str) -> tuple[str, str]:
    """The clause less its "instead of Redis", and that rival."""
    other = wording.PASSED_OVER.search(clause)
    if not other or wording.BREAK.search(clause[: other.start()]):
        return clause, ""
    is_name = " " not in other["alternative"] or catalogue.tools(other["alternative"], expected=True)
    if other[0].startswith(", not") and not is_name:  # it opens the reason: "…, not worth the upkeep"
        return clause, ""
    return clause[: other.start()] + clause[other.end() :], slot(other["alternative"])


def _reason(after: str) -> str:
    if wording.NOT_A_REASON.match(after) or len(after) < 6:
        after = after.partition("because ")[2] or after.partition("since ")[2]
    return wording.BECAUSE.sub("", after)


def read(sentence: str, start: int) -> tuple[str, Statement]:
    """The frame and the statement whose verb, or whose choice, begins at `start`."""
    before = sentence[:start]
    clause, rival = _without_rival(sentence[start:].rstrip(".!? "))
    claim, *rest = wording.BREAK.split(clause, maxsplit=1)
    after = "".join(rest).strip(" )")
    kind, found = _frame(claim, sentence)
    if kind == "leave" and (successor := wording.SUCCESSOR.match(after)):  # "no more Jest, we'll use Vitest"
        taken = read(after, successor.end())[1]
        if taken.choice:
            subject = taken.subject or found.subject
            return "replace", replace(taken, text=sentence, change=True, alternative=found.alternative, subject=subject)
    change = found.change or bool(wording.CHANGE.search(before + claim))
    return kind, replace(found, alternative=found.alternative or rival, reason=_reason(after), change=change)
