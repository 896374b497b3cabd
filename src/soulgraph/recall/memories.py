"""Loads the memory of each hit: the item, with the context that keeps it from misleading."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from soulgraph.core.items import Decision, Episode, Fact, Item, only
from soulgraph.core.times import iso
from soulgraph.graph import items, search
from soulgraph.graph.search import ItemWithContext
from soulgraph.index.rows import NONE, Columns, code, digest
from soulgraph.protocol.results.memory import Mention, SearchResult
from soulgraph.recall.marks import MemoryMark, MemoryMarks
from soulgraph.recall.ranking import Hit
from soulgraph.reflection.rewordings import Rewordings
from soulgraph.reflection.signals.marks import CorrectionMarks
from soulgraph.store.store import Store
from soulgraph.text.terms import terms

ALIKE = 0.85  # the share of their terms that two near-duplicates have in common
_COMPARED = 1500  # characters
_LONGEST_EXCHANGE = 200  # turns walked in search of the person's reaction
# The person may be saying that a reply did not help: "still failing", "that didn't work", "same error".
# Reflection finds corrections too, but later, and not every one. This kind must never be missed.
_DENIAL = re.compile(
    r"(?i)\b(?:still (?:\w+ )?(?:fail|broken|break|crash|not\b|no\b|wrong|happen|get|see|the same|there|error|red\b|"
    r"doesn|isn|can'?t|hang|time)|(?:did|does|is|was)(?:n'?t| not) (?:work|fix|help|right|true|correct)|not (?:fixed|"
    r"working|true)|same (?:error|problem|issue)|that'?s (?:wrong|not right|incorrect))|"
    r"[還还]是(?:不|沒|没|有|一[樣样]|[會会])|仍然"
)


@dataclass(frozen=True)
class RecalledMemory:
    """An item that was found, with its question, any correction of it, and what has replaced it."""

    item: Item
    hit: Hit
    question: Item | None = None  # the prompt that a reply answers, or the agent's question that a prompt answers
    correction: Item | None = None  # what the person said next, if it may be an objection
    is_objection: bool = False  # it is known to be one: a model has read it, or the person has marked it
    decision: Item | None = None  # one made in it, and still in force
    ended: float | None = None  # when it, or a decision made in it, stopped holding
    successor: Item | None = None  # the decision in force instead
    update: Item | None = None  # for a told fact: what the person said later on the same subject
    mark: MemoryMark | None = None

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.item.text[:_COMPARED]))

    def repeats(self, other: "RecalledMemory") -> bool:
        """Whether it says what the other says. Texts that differ in a number do not."""
        is_restated = isinstance(self.item, Decision) and self.item.repeats == other.item.id
        if is_restated or self.item.text == other.item.text:
            return True
        shorter, longer = sorted((len(self.item.text), len(other.item.text)))
        if shorter < ALIKE * longer:
            return False
        differing = self.terms ^ other.terms
        is_close = len(differing) < (1 - ALIKE) * len(self.terms | other.terms)
        return is_close and not any(character.isdigit() for term in differing for character in term)

    def to_json(self) -> SearchResult:
        shown: SearchResult = {**self.item.to_json(), "score": round(self.hit.score, 3)}
        if self.question:
            shown["question"] = _mention(self.question)
        if self.correction:
            shown["correction"], shown["is_objection"] = _mention(self.correction), self.is_objection
        if self.update:
            shown["update"] = _mention(self.update)
        if self.successor:
            shown["replaced_by"] = _mention(self.successor)
        if self.ended is not None:
            shown["invalid_at"] = iso(self.ended)
        if self.mark:
            shown["mark"] = self.mark
        return shown


def _mention(item: Item) -> Mention:
    return {"id": item.id, "text": item.text[:500]}


def fetch(store: Store, columns: Columns, hits: Sequence[Hit], now: float | None) -> list[RecalledMemory]:
    """The memories of these hits, as they stood at `now` (None: with all that is known)."""
    until = float("inf") if now is None else now
    wanted = [(hit.row, _question(columns, hit.row), _reaction(columns, hit.row, until)) for hit in hits]
    turns = search.turns(store.graph, (columns.seq[row] for rows in wanted for row in rows if row != NONE))
    marks, rewordings, memories = store.cached(MemoryMarks), store.cached(Rewordings), []
    for hit, rows in zip(hits, wanted, strict=True):
        turn, question, reaction = (None if row == NONE else turns.get(int(columns.seq[row])) for row in rows)
        if turn is None:
            continue
        # A reply carries out the decisions in its prompt, so it is out of date once they are.
        stated = [turn.item, *turn.decisions, *(question.decisions if question else ())]
        closed = [one for one in stated if one.until is not None and one.until <= until]
        last = max(closed, key=lambda one: one.until or 0, default=None)
        firm = (one for one in only(Decision, turn.decisions) if one.firm and one.sources[:1] == (turn.item.id,))
        # A turn still has the old words of what the person has reworded since.
        reworded = next((one for one in stated[1:] if any(edit.at <= until for edit in rewordings.of(one.id))), None)
        successor = _in_force(store, last.replaced_by, until) if isinstance(last, Decision | Fact) else reworded
        is_denied = reaction and (reaction.is_correction or _DENIAL.search(_own_words(reaction.item)[:400]))
        # A mark on a prompt covers its replies, which repeat it or carry it out.
        prompts_mark = marks.of(question.item) if question and turn.item.role == "assistant" else None
        memories.append(
            RecalledMemory(
                turn.item,
                hit,
                question=question.item if question and not marks.of(question.item) else None,
                correction=reaction.item if reaction and is_denied else None,
                is_objection=bool(reaction and _is_known_objection(store, reaction)),
                decision=next((one for one in firm if one not in closed), None),
                ended=last.until if last else None,
                successor=successor if successor and not marks.of(successor) else None,
                mark=marks.of(turn.item) or prompts_mark,
            )
        )
    return memories


def _is_known_objection(store: Store, reaction: ItemWithContext) -> bool:
    prompt = reaction.item
    if not (reaction.is_correction and isinstance(prompt, Episode)):
        return False
    return prompt.is_read or prompt.id in store.cached(CorrectionMarks).by_episode


def _own_words(item: Item) -> str:
    return item.own_words if isinstance(item, Episode) else ""


def _question(columns: Columns, row: int) -> int:
    """Return the row of the prompt that a reply answers, or of the question that a short prompt answers, or NONE."""
    if columns.role[row] == code("assistant"):
        prompt = int(columns.prompt[row])
        return prompt if prompt != NONE and columns.role[prompt] == code("user") else NONE
    before = int(columns.previous[row])
    return before if before != NONE and columns.asks[before] and columns.length[row] < 200 else NONE


def latest_prompts(store: Store, session: str, count: int, until: float = math.inf) -> list[Item]:
    """Return the last prompts that a session had by this time, the newest first."""
    columns = store.index.view.columns
    rows = np.flatnonzero(columns.session == digest(session))
    rows = rows[(columns.role[rows] == code("user")) & columns.alive[rows] & (columns.at[rows] <= until)]
    return items.by_seq(store.graph, columns.seq[rows[np.argsort(-columns.at[rows])[:count]]].tolist())


def prompt_of(store: Store, item: Item) -> Item | None:
    """Return the prompt that an item replies to, if it is a reply."""
    columns = store.index.view.columns
    (row,) = columns.find([item.seq])
    prompt = _question(columns, row) if row != NONE and item.role == "assistant" else NONE
    return None if prompt == NONE else next(iter(items.by_seq(store.graph, [columns.seq[prompt]])), None)


def conclusion(columns: Columns, row: int) -> int:
    """Return the row of the agent's last reply in this turn's exchange, or NONE if it has none."""
    for _ in range(_LONGEST_EXCHANGE):
        following = int(columns.next[row])
        if following == NONE or columns.role[following] != code("assistant"):
            break
        row = following
    return row if columns.role[row] == code("assistant") else NONE


def _reaction(columns: Columns, row: int, until: float) -> int:
    """The next thing that the person said after a reply."""
    if columns.role[row] != code("assistant"):
        return NONE
    following, role, user = columns.next, columns.role, code("user")
    for _ in range(_LONGEST_EXCHANGE):
        row = int(following[row])
        if row == NONE or role[row] == user:
            return row if row != NONE and columns.at[row] <= until else NONE
    return NONE


def _in_force(store: Store, decision_id: str | None, until: float) -> Item | None:
    """Follow a chain of replacements to the decision or fact that was in force at `until`."""
    seen = set()
    while decision_id and decision_id not in seen:
        seen.add(decision_id)
        decision = next(iter(items.by_id(store.graph, [decision_id])), None)
        if not isinstance(decision, Decision | Fact) or decision.at > until:
            break
        if decision.until is None or decision.until > until:
            return decision
        decision_id = decision.replaced_by
    return None
