"""Parses an English clause of choice into a statement's slots: subject, choice, alternative and reason."""

import re
from dataclasses import replace
from typing import Literal

from soulgraph.reflection.decisions import wording
from soulgraph.reflection.decisions.statement import Statement
from soulgraph.text import catalogue

CHANGES = ("replace", "trade", "switch", "leave")  # the frames that say something else held until now
_STANCES: dict[str, Literal["drop", "keep"]] = {"leave": "drop", "keep": "keep"}


def slot(text: str | None) -> str:
    """Return the name in a phrase, or "" if the phrase only points at something, as "that one" does."""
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


def _is_only_tool(phrase: str) -> bool:
    return is_tool(phrase) and not catalogue.topics(phrase)[0]


def _frame(claim: str, text: str) -> tuple[str, Statement]:
    """Return the name of the first frame that fits the clause, or "", and the statement that it gives."""
    matches = ((kind, match.groupdict("")) for kind, frame in wording.FRAMES.items() if (match := frame.match(claim)))
    kind, parts = next(matches, ("", {"new": claim}))
    choice, purpose = _with_purpose(parts.get("new", "") + parts.get("purpose", ""))
    old, old_purpose = _with_purpose(parts.get("old") or parts.get("former", ""))
    subject = slot(parts.get("subject"))
    renames = claim.lower().startswith("renam")
    if renames and re.match(r"(?i)the |our ", parts.get("subject", "")):
        subject = f"{subject} name"
    elif kind == "switch" and not old and (renames or _is_only_tool(subject)):
        old, subject = subject, ""
    elif kind == "be" and " is the " in claim and _is_only_tool(subject):  # "Ruff is the linter"
        choice, subject = subject, choice
    elif kind == "leave" and catalogue.tools(old_purpose, expected=True):  # "ditch Jest for Vitest"
        kind, choice, old_purpose = "trade", *_with_purpose(claim.split(" for ", 1)[-1])
    subject = " ".join(filter(None, (subject, purpose or old_purpose)))
    if kind == "place" and catalogue.topics(parts["verb"])[0] and not catalogue.topics(subject)[0]:
        subject = f"{parts['verb']} {subject}".strip()  # "host it on" is about hosting
    if kind == "name" and not parts["verb"].lower().startswith("mak"):
        subject = f"{subject} name".strip()
    return kind, Statement(
        text=text,
        choice=choice,
        subject=subject,
        alternative=old,
        stance=_STANCES.get(kind, "adopt"),
        change=kind in CHANGES,
    )


def _without_rival(clause: str) -> tuple[str, str]:
    """Split off an "instead of Redis". Return the rest of the clause, and the option that was passed over."""
    other = wording.PASSED_OVER.search(clause)
    if not other or wording.BREAK.search(clause[: other.start()]):
        return clause, ""
    is_name = " " not in other["alternative"] or catalogue.tools(other["alternative"], expected=True)
    if other[0].startswith(", not") and not is_name:  # it opens the reason: "…, not worth the upkeep"
        return clause, ""
    return clause[: other.start()] + clause[other.end() :], slot(other["alternative"])


def _reason(after: str) -> str:
    if wording.NOT_A_REASON.match(after) or len(after) < 6:
        _, *reason = re.split(r"\b(?:because|since) ", after, maxsplit=1)
        after = "".join(reason)
    return wording.BECAUSE.sub("", after)


def read(sentence: str, start: int) -> tuple[str, Statement]:
    """Parse the clause whose verb or choice begins at `start`. Return the name of its frame, and the statement."""
    before = sentence[:start]
    clause, rival = _without_rival(sentence[start:].rstrip(".!? "))
    claim, *rest = wording.BREAK.split(clause, maxsplit=1)
    after = "".join(rest).strip(" )")
    kind, found = _frame(claim, sentence)
    if kind == "leave" and (successor := wording.SUCCESSOR.match(after)):  # "no more Jest, we'll use Vitest"
        taken = read(after, successor.end())[1]
        if taken.choice:
            subject = taken.subject or found.subject
            return "trade", replace(taken, text=sentence, change=True, alternative=found.alternative, subject=subject)
    change = found.change or bool(wording.CHANGE.search(before + claim))
    return kind, replace(found, alternative=found.alternative or rival, reason=_reason(after), change=change)


def leading_subject(text: str) -> str:
    """The subject in what comes before a choice: "for hosting," or "Auth:"."""
    match = wording.LEADING_SUBJECT.search(text)
    if not match or (match["label"] and not catalogue.topics(match["label"])[0]):
        return ""
    return slot(match["subject"] or match["label"])
