"""Tell whether an English sentence commits to a choice, and how firmly."""

import re
from dataclasses import replace

from soulgraph.reflection.decisions import clauses, wording
from soulgraph.reflection.decisions.statement import Statement
from soulgraph.reflection.entities import catalogue

_BUSY = wording.pattern(r"i(?:'?m| am) (?:\w+ )?(?:using|setting|running|doing)")  # says only what they are up to
_FUTURE = wording.pattern(
    r"(?!(?:\w+ )?(?:we|i|you|it|that|this|there) ).*\b(?:will|going to be|(?:mov|switch)ing to)\b"
)
_ANNOUNCED = wording.pattern(r"from now on|going forward|changed my mind|second thought|scra(?:p|tch) that")
_NO_NAME = wording.pattern(r"\b(?:what|how|where|as|think|here|there|but|and|yes|sure|it|me|that|this)\b")


def _names_tool(found: Statement) -> bool:
    return bool(catalogue.tools(found.choice, expected=True) or catalogue.tools(found.alternative, expected=True))


def _is_weighed(found: Statement) -> bool:
    return bool(found.choice and found.alternative)


def _is_firm_commitment(lead: str, kind: str, found: Statement) -> bool:
    """A "let's remove this line" is a task, and a "let's drop IE support, nobody uses it" a decision."""
    if _BUSY.search(found.text):
        return False
    if (
        kind in ("use", "keep", "name", "policy", "switch", "replace", "trade")
        or _names_tool(found)
        or _is_weighed(found)
    ):
        return True
    is_we = lead.lower().startswith(("we", "from", "going"))
    return bool(kind and (found.reason or is_we or found.change and found.subject) or is_we and found.reason)


def _is_firm_wish(before: str, kind: str, found: Statement) -> bool:
    """An order or a wish is most often a task, so it takes a known tool, a rival or a topic to make it a decision."""
    if _names_tool(found) and (kind in ("use", "keep", *clauses.CHANGES) or kind == "place" and found.reason):
        return True
    explained = found.subject and (catalogue.topics(found.subject)[0] or " because " in found.text)
    if kind == "use" and (_is_weighed(found) or explained or "go with" in found.text.lower()):
        return True
    return bool(kind and (found.subject or _is_weighed(found)) and wording.CHANGE.search(before))


def read(sentence: str) -> Statement | None:
    """The choice that a person's sentence states or asks for, if any."""
    if sealed := wording.SEALED.search(sentence):
        return replace(read_phrase(sentence[: sealed.start()]), text=sentence, firm=True)
    declared = wording.DECLARED.search(sentence)
    position = declared.end() if declared else 0
    committed = wording.COMMITTED.search(sentence, position) or wording.INTENDED.search(sentence, position)
    if declared and committed and wording.BREAK.search(sentence[position : committed.start()]):
        committed = committed if wording.CHANGE.search(declared[0]) else None  # else it is part of the reason
    if not (lead := committed or declared or wording.WISHED.search(sentence)):
        return _read_verbless(sentence)
    before = sentence[: lead.start()]
    if wording.UNREAL.search(before) or before.count('"') % 2:
        return None
    kind, found = clauses.read(sentence, lead.end())
    if lead.groupdict().get("wont"):
        found = replace(found, stance="drop", alternative=found.choice, choice="", change=True)
    if wording.REFUSED.match(sentence[lead.end() :]):
        found = replace(found, stance="keep", change=False)
    about = (declared["about"] or declared["topic"] or "").split(maxsplit=1)[1:] if declared else []
    found = replace(found, subject=found.subject or clauses.slot("".join(about)) or clauses.leading_subject(before))
    if not (found.choice or found.alternative):
        return None
    firm = bool(declared) or (
        _is_firm_commitment(lead[0], kind, found) if committed else _is_firm_wish(before, kind, found)
    )
    return replace(found, firm=firm and not wording.HEDGED.search(before + lead[0]))


def _read_verbless(sentence: str) -> Statement | None:
    """The likes of "Postgres it is" and "the cache will be Redis"."""
    if (match := wording.IT_IS.search(sentence)) and not wording.UNREAL.search(sentence[: match.end()]):
        choice = re.sub(r"(?i)^(?:(?:ok|okay|so|fine|alright|then) )+", "", match["choice"])
        _, found = clauses.read(f"use {choice}{sentence[match.end() :]}", 0)
        if found.choice and not _NO_NAME.search(choice) and (_names_tool(found) or "it is" in match[0]):
            subject = found.subject or clauses.leading_subject(sentence[: match.start()])
            change = bool(wording.CHANGE.search(sentence))
            return replace(found, text=sentence, subject=subject, change=change, firm=True)
    if (out := wording.OUT.match(sentence)) and catalogue.tools(out["old"], expected=True):
        return Statement(
            text=sentence, alternative=out["old"], reason=out["why"], stance="drop", change=True, firm=True
        )
    start = opening.end() if (opening := wording.OPENING.match(sentence)) else 0
    kind, found = clauses.read(sentence, start)
    claim = wording.BREAK.split(sentence[start:], maxsplit=1)[0]
    if kind != "be" or not found.choice or wording.UNREAL.search(claim) or wording.HEDGED.search(claim):
        return None
    firm = bool(_ANNOUNCED.search(sentence) or _FUTURE.match(claim) and (_names_tool(found) or found.reason))
    moves = bool(re.search(r"(?i)\b(?:mov|switch)", claim))
    return replace(found, firm=firm, change=found.change or moves) if firm or " should " in claim else None


def read_proposal(sentence: str) -> Statement | None:
    """The choice that an agent's sentence puts forward."""
    if not (lead := wording.PROPOSED.search(sentence)):
        return None
    kind, found = clauses.read(sentence, lead.end())
    found = replace(found, subject=found.subject or clauses.leading_subject(sentence[: lead.start()]))
    advised = bool(re.search(r"(?i)propos|suggest|recommend", lead[0]))
    grounds = (_names_tool(found) or _is_weighed(found), advised, kind not in ("", "be"))
    return replace(found, firm=sum(grounds) >= 2)


def read_own(sentence: str) -> Statement | None:
    """A choice that an agent says it has made, between named rivals or for a stated reason."""
    if not (lead := wording.OWN.search(sentence)) or wording.UNREAL.search(sentence[: lead.start()]):
        return None
    _, found = clauses.read(sentence, lead.end())
    explained = bool(found.reason and re.search(r"(?i)\b(?:because|since)\b", sentence))
    grounds = (bool(found.alternative), explained, bool(catalogue.tools(found.choice)))
    return replace(found, firm=True) if found.choice and sum(grounds) >= 2 else None


def read_phrase(phrase: str) -> Statement:
    """The slots of a text that is known to be a decision, such as an option or the title of a record."""
    return read(phrase) or clauses.read(phrase, 0)[1]


def is_unreal(sentence: str) -> bool:
    """Whether a sentence opens as a supposition, or as the story of someone else or of another time."""
    opening = " ".join(sentence.split()[:6])
    return bool(wording.UNREAL.search(opening)) and not ((found := read(sentence)) and found.firm)
