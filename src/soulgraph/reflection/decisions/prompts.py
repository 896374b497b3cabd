"""The decisions in one prompt, given the agent's turns on either side of it."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from soulgraph.index.words import terms
from soulgraph.reflection.decisions import english, features, languages, offers, proposals, wording
from soulgraph.reflection.decisions.classifier import Classifier
from soulgraph.reflection.decisions.statement import READ, Statement, clip, is_question, length, sentences
from soulgraph.reflection.decisions.turns import Turn
from soulgraph.reflection.entities import catalogue

MOST = 3  # decisions from one prompt
ENOUGH = 4  # words with which a prompt says for itself what was decided
QUOTED_WHOLE = 320  # characters
LONGEST_REPLY = 240  # characters; a longer prompt says for itself what it wants

_EMPTY_WORDS = """
    yes yeah yep ok okay sure please let go ahead sounds good great fine like think maybe now next first also start
    implement apply add make new branch commit meaningful push pr test keep going continue proceed both option
"""
_EMPTY = frozenset(terms(_EMPTY_WORDS))
_REQUEST = re.compile(
    r"(?i)\b(?:(?:can|could|would) you(?! (?:use|say|pick|choose|recommend|think))|(?:can|could) we|let'?s|i think|i'd"
    r"|i want)\b|[帮幫]我"
)
_INQUIRY = re.compile(
    r"(?i)^\W*(?:(?:ok|so|but|and|hm+|wait|btw|also)\W+)*(?:what|whats|why|how|where|when|which|who|is|are|does|did|was"
    r"|were|do (?:we|you|i)|should (?:we|i)|would (?:it|we)|any)\b(?! it is)"
)
_ACTED = re.compile(
    r"(?i)\A\W*(?:\w+\W+){0,2}?(?:done|\w{2,}ed|set|made|put)\b|\b(?:i'?ll|let me|i'm \w+ing|i(?:'ve| have)? \w+ed"
    r"|now)\b|[已好]"
)
_POINTS_BACK = re.compile(r"(?i)\b(?:it|this|that|both|those|these|them)\b")
_ANOTHER = re.compile(
    r"(?i)(?:,? and|,) ((?:\S+ )?\S+) (?:for|as) (?:the |our )?([^,.;]+?)(?=,| and | because |[.;]|$)"
)
_EXPLAINS = re.compile(
    r"(?i)(?:it|its|they|that|this|we|our|the|i (?:don't|dont|want|like)|less|fewer|no |because|\w+er\b)"
)


@dataclass(frozen=True, slots=True)
class Finding:
    statement: Statement
    how: str  # stated, picked, accepted, answered, planned, documented, recorded, or agent
    cites_before: bool = False  # the agent's turn before is part of the evidence
    cites_after: bool = False
    confidence: float = 0.9


@dataclass(frozen=True, slots=True)
class Reading:
    """All that the rules make of a prompt."""

    stated: list[Statement]
    picked: Statement | None
    accepted: Statement | None
    quote: str  # the sentences most likely to hold a decision; empty if none can
    cues: NDArray[np.float32]

    @property
    def firm(self) -> bool:
        return any(found and found.firm for found in (*self.stated, self.picked, self.accepted))


def _asks(sentence: str) -> bool:
    return is_question(sentence) or bool(_INQUIRY.match(sentence))


def _with_successor(dropped: Statement, sentence: str) -> Statement:
    """In "Forget Postgres. SQLite is plenty", the rival that comes next takes its place."""
    old = catalogue.tools(dropped.alternative, expected=True)[:1]
    rivals = [tool for tool in catalogue.tools(sentence) if old and tool.topic == old[0].topic and tool != old[0]]
    return (
        replace(dropped, text=f"{dropped.text} {sentence}", choice=rivals[0].name, stance="adopt")
        if len(rivals) == 1
        else dropped
    )


def _statements(said: list[str], allowed: list[bool]) -> list[Statement]:
    stated = []
    for position, sentence in enumerate(said):
        if not allowed[position] or not (found := languages.read(sentence) or english.read(sentence)):
            continue
        earlier, later = said[max(0, position - 1) : position], said[position + 1 : position + 2]
        if _asks(sentence):
            found = replace(found, firm=found.firm and bool(catalogue.tools(found.choice)))
        if found.stance == "drop" and later and not _asks(later[0]) and not english.read(later[0]):
            found = _with_successor(found, later[0])
        if earlier and len(earlier[0]) < 120 and wording.CHANGE.search(earlier[0]):
            found = replace(found, change=True, text=f"{earlier[0]} {found.text}")
        if (
            later
            and not found.reason
            and _EXPLAINS.match(later[0])
            and not _asks(later[0])
            and not english.read(later[0])
        ):
            found = replace(found, reason=later[0].rstrip("."), text=f"{found.text} {later[0]}")
        # "Postgres for the data and Redis for the cache" is two decisions, which may end at different times.
        others = [m for m in _ANOTHER.finditer(sentence) if found.firm and catalogue.tools(m[1], expected=True)]
        if others := [
            match for match in others if match[1].lower() not in f"{found.choice} {found.alternative}".lower()
        ]:
            first = sentence[: others[0].start()]
            found = english.read(first) or found
        stated += [found, *(Statement(text=f"{m[1]} for {m[2]}", choice=m[1], subject=m[2], firm=True) for m in others)]
    return stated


def _sentences(prompt: str) -> list[str]:
    return sentences(prompt[:READ])[:20]


def _allowed(said: list[str], after: str) -> list[bool]:
    """Which sentences can commit to anything."""
    put_off = [bool(wording.UNDECIDED.search(one) or languages.is_undecided(one)) for one in said]
    # A request in the form of a question counts once the agent acts on it.
    acted = bool(_ACTED.search(after[:200]))
    return [
        not put_off[n]
        and not (n + 1 < len(said) and len(said[n + 1]) < 40 and wording.UNDECIDED.search(said[n + 1]))
        and (not _asks(one) or acted and bool(_REQUEST.search(one)) and not _INQUIRY.match(one))
        and not english.is_unreal(one)
        for n, one in enumerate(said)
    ]


def is_firm(prompt: str, before: str) -> bool:
    """Whether a prompt's first sentences leave no doubt. Quick enough for the hook."""
    said = _sentences(prompt)[:4]
    allowed = _allowed(said, "")
    picked = offers.pick(said[0], before) if before and allowed[:1] == [True] else None
    return any(found and found.firm for found in (picked, *_statements(said, allowed)))


def read(turn: Turn) -> Reading:
    prompt, before, after = turn.episode.own_words, turn.heard, turn.reply
    said = _sentences(prompt)
    allowed = _allowed(said, after)
    stated = _statements(said, allowed)
    picked = accepted = None
    if before and said and allowed[0]:
        reply = " ".join(sentence for sentence, ok in zip(said[:2], allowed, strict=False) if ok)[:LONGEST_REPLY]
        refuses = offers.REFUSAL.match(reply)
        if not refuses or re.match(r"(?i)no[,.] ", reply):
            picked = offers.pick(reply, before)
        if not picked and not refuses and (offers.ASSENT.match(reply) or len(terms(prompt)) < 2):
            accepted = proposals.proposal(before)
            if accepted and not offers.ASSENT.match(reply):
                accepted = replace(accepted, firm=False)
    usable = [one for one, ok in zip(said, allowed, strict=True) if ok]
    if before and not stated and not picked and said and offers.REFUSAL.match(said[0]) and len(prompt) < 80:
        usable = []  # turning an offer down leaves things as they were
    best = sorted(usable, key=lambda one: (-features.weight(one), -min(_substance(one), 8)))[:2]
    quote = " ".join(one for one in usable if one in best[:1] or one in best and len(best[0]) < 100)
    readings = (
        any(found.firm for found in stated),
        bool(stated),
        any(found.reason for found in stated),
        bool(picked),
        bool(picked and picked.firm),
        bool(offers.CHORE.match(picked.choice if picked else proposals.offer(before) if accepted else "")),
        all(map(_asks, said)),
        min(features.weight(quote), 4) / 2,
        turn.edited is True,
        turn.edited is False,
    )
    return Reading(stated, picked, accepted, quote, features.cues(prompt, before, readings))


def _in_context(found: Statement, before: str) -> Finding:
    """A bare "let's go with Postgres" takes its subject from the turn that raised Postgres."""
    raised = bool(set(catalogue.tools(found.choice, expected=True)) & set(catalogue.tools(before[-offers.READ :])))
    if raised and not found.subject and (subject := offers.subject_of(before)):
        return Finding(replace(found, subject=subject, text=f"{subject}: {found.text}"), "stated", cites_before=True)
    return Finding(found, "stated")


def _spelt_out(reading: Reading, words: str, turn: Turn) -> Finding | None:
    """What the agent's turns say of a decision whose own `words`, such as "yes, do that", say next to nothing."""
    offer = reading.accepted or proposals.proposal(turn.heard)
    if reading.picked:
        found = Finding(reading.picked, "picked", cites_before=True)
    elif offer and offer.firm and not offers.may_pick(words):
        found = Finding(offer, "accepted", cites_before=True)
    elif undertaken := proposals.undertaking(turn.reply):
        found = Finding(undertaken, "accepted", cites_after=True)
    elif offer and not offers.may_pick(words):  # of an option that cannot be found, the advice may say the opposite
        # This is only the likeliest sentence, so it is shown as the setting and not as the decision.
        return Finding(replace(offer, text=f"“{words}”, in answer to: {offer.text}"), "accepted", cites_before=True)
    else:
        return None
    return replace(found, statement=replace(found.statement, text=f"{found.statement.text} (“{words}”)"))


def _leans_on_context(reading: Reading) -> bool:
    """Whether a prompt with no firm wording means little without the turn before it."""
    substance = _substance(reading.quote)
    points_back = bool(reading.accepted and _POINTS_BACK.search(reading.quote)) and substance < 2 * ENOUGH
    return substance < ENOUGH or points_back or bool(reading.accepted and reading.accepted.firm)


def _quoted(reading: Reading, whole: str) -> Statement:
    """Without firm wording the sentence that matters is a guess, so a short prompt is quoted whole."""
    found = reading.stated[0] if reading.stated else Statement(text=reading.quote, choice=clip(reading.quote, 90))
    return replace(found, text=whole if len(whole) <= QUOTED_WHOLE else reading.quote)


def findings(turn: Turn, classifier: Classifier) -> list[Finding]:
    reading = read(turn)
    chance = classifier.chance(reading.cues)
    if not reading.firm and (chance < classifier.threshold or not reading.quote):
        return []
    firm = [found for found in reading.stated if found.firm][:MOST]
    whole = " ".join(_sentences(turn.episode.own_words))
    names_it_too = firm and firm[0].reason and catalogue.tools(firm[0].choice)
    picks = reading.picked and (not firm or reading.picked.firm and not names_it_too)
    if (picks or not firm and _leans_on_context(reading)) and (spelt := _spelt_out(reading, clip(whole, 160), turn)):
        found = [spelt]
    elif firm or _substance(reading.quote) > 1:
        found = [_in_context(statement, turn.heard) for statement in firm or [_quoted(reading, whole)]]
    else:
        return []
    return found if reading.firm else [replace(finding, confidence=round(chance, 2)) for finding in found]


def _substance(text: str) -> int:
    """How many words of a text are about the choice, and not about getting on with it."""
    return length(text, _EMPTY)
