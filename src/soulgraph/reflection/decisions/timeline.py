"""Which decision replaced which: a pure function of one project's decisions, whatever order they arrived in."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from soulgraph.reflection.decisions import rivalry
from soulgraph.reflection.decisions.rivalry import Meaning
from soulgraph.reflection.decisions.statement import Statement

NEAREST = 25  # decisions compared for each word that they share, latest first, which keeps the work linear
RESTATED_WITHIN = 900  # seconds in which an agent records the decision that it was just told


@dataclass(slots=True)
class TimelineEntry:
    """A decision as the input and output of `arrange`, which fills in the fields from `until` on."""

    id: str
    at: float
    statement: Statement
    is_read: bool = False  # found by a model, which says itself what it replaces
    is_marked: bool = False  # the person has judged it, so it keeps its own id
    record: Literal["accepted", "lapsed"] | None = None  # the status of a decision record
    confirmed_at: float | None = None
    reopened_at: float | None = None  # nothing said before this closes it
    closed_at: float | None = None  # by hand
    retired_at: float | None = None  # when a model found that it no longer holds
    named_as_replaced: str | None = None  # the id of the decision that it was recorded or read as replacing
    until: float | None = None
    replaced_by: str | None = None
    replaces: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    repeats: str | None = None  # the decision that this one only says again

    def is_confirmed(self, at: float) -> bool:
        return self.confirmed_at is not None and self.confirmed_at <= at

    @property
    def ended_at(self) -> float | None:
        """When it ended with nothing in its place. A model cannot retire what the person had confirmed."""
        retired_at = None if self.retired_at is None or self.is_confirmed(self.retired_at) else self.retired_at
        return min((at for at in (self.closed_at, retired_at) if at is not None), default=None)


class _InForce:
    """The decisions in force, indexed by their words."""

    def __init__(self) -> None:
        self.entries: dict[str, tuple[TimelineEntry, Meaning]] = {}
        self._by_key: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, entry: TimelineEntry, meaning: Meaning) -> None:
        self.entries[entry.id] = entry, meaning
        for key in meaning.keys:
            self._by_key[key][entry.id] = None

    def remove(self, entry: TimelineEntry) -> None:
        for key in self.entries.pop(entry.id)[1].keys:
            del self._by_key[key][entry.id]

    def near(self, meaning: Meaning, at: float) -> list[tuple[TimelineEntry, Meaning]]:
        """Return the decisions still open at `at` that share a word with `meaning`, latest first."""
        ids = {one for key in meaning.keys for one in islice(reversed(self._by_key.get(key, {})), NEAREST)}
        found = (self.entries[one] for one in ids)
        return sorted((pair for pair in found if _is_open(pair[0], at)), key=lambda pair: (-pair[0].at, pair[0].id))


def _is_open(entry: TimelineEntry, at: float) -> bool:
    return entry.ended_at is None or entry.ended_at > at


def _is_restated(new: TimelineEntry, meaning: Meaning, old: TimelineEntry, old_meaning: Meaning) -> bool:
    """Whether `new` is an agent's record, in its own words, of the decision `old` that the person has just made."""
    recorded = new.confirmed_at == new.at and old.confirmed_at is None and new.at - old.at < RESTATED_WITHIN
    old_words = old_meaning.choice | (old_meaning.words - old_meaning.old)
    return recorded and bool(meaning.choice) and meaning.choice <= old_words


def _compare(
    entry: TimelineEntry, meaning: Meaning, in_force: _InForce
) -> tuple[TimelineEntry | None, list[TimelineEntry]]:
    """Compare by wording, and return the decision that this entry repeats, if any, and those that it contradicts."""
    # A record that was replaced says so itself, so one record neither ends nor repeats an accepted one.
    near = [pair for pair in in_force.near(meaning, entry.at) if not (entry.record and pair[0].record == "accepted")]
    same = (
        old
        for old, old_meaning in near
        if rivalry.repeats(meaning, old_meaning) or _is_restated(entry, meaning, old, old_meaning)
    )
    repeated = next(same, None)
    scores = [
        (rivalry.rivalry(meaning, old_meaning), old)
        for old, old_meaning in near
        if old is not repeated and old.at < entry.at
    ]
    best = max((score for score, _ in scores), default=0.0)
    # Saying a choice again ends only a rival that it names or that shares its topic, as when it settles a conflict.
    can_end_rivals = not repeated or best >= rivalry.SAME_SUBJECT
    rivals = [old for score, old in scores if score and score == best and can_end_rivals]
    if best < rivalry.NAMED and not meaning.topics and meaning.said.stance != "drop":
        rivals = rivals[:1]
    if entry.is_marked or (repeated and entry.record and repeated.record):
        return None, rivals
    return repeated, rivals


def arrange(entries: Iterable[TimelineEntry]) -> list[TimelineEntry]:
    """Put one project's decisions in order, and link each to those it repeats, replaces or conflicts with."""
    ordered = sorted(entries, key=lambda entry: (entry.at, entry.named_as_replaced is not None, entry.id))
    by_id = {entry.id: entry for entry in ordered}
    in_force = _InForce()
    for entry in ordered:
        meaning = Meaning(entry.statement)
        repeated, rivals = (None, []) if entry.is_read else _compare(entry, meaning, in_force)
        if named := by_id.get(entry.named_as_replaced or ""):
            named = by_id[named.repeats or named.id]
            if named.id in in_force.entries and _is_open(named, entry.at):
                repeated, rivals = None, [named]
        successor = repeated or entry  # a repeat acts on behalf of the decision that it repeats
        for old in rivals:
            if old.reopened_at is not None and entry.at <= old.reopened_at:
                continue
            if entry.confirmed_at is not None or not old.is_confirmed(entry.at):
                old.until, old.replaced_by = entry.at, successor.id
                successor.replaces.append(old.id)
                in_force.remove(old)
            elif old.id not in successor.conflicts:
                successor.conflicts.append(old.id)
                old.conflicts.append(successor.id)
        if repeated:
            entry.repeats = repeated.id
            repeated.confirmed_at = entry.confirmed_at if repeated.confirmed_at is None else repeated.confirmed_at
        else:
            in_force.add(entry, meaning)
    for entry in ordered:
        if entry.repeats:
            entry.until, entry.replaced_by = by_id[entry.repeats].until, by_id[entry.repeats].replaced_by
        elif entry.until is None:
            entry.until = entry.ended_at
    return ordered
