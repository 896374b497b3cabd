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
    """A decision on its way through the timeline. `arrange` fills in the fields from `until` on."""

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
    names: str | None = None  # the id of the decision that it was recorded or read as replacing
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


class _Standing:
    """The decisions in force, found by the words they hold."""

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
        ids = {one for key in meaning.keys for one in islice(reversed(self._by_key.get(key, {})), NEAREST)}
        found = (self.entries[one] for one in ids)
        return sorted((pair for pair in found if _is_open(pair[0], at)), key=lambda pair: (-pair[0].at, pair[0].id))


def _is_open(entry: TimelineEntry, at: float) -> bool:
    return entry.ended_at is None or entry.ended_at > at


def _is_restated(new: TimelineEntry, meaning: Meaning, old: TimelineEntry, was: Meaning) -> bool:
    """An agent's record of what the person has just said, in its own better words."""
    recorded = new.confirmed_at == new.at and old.confirmed_at is None and new.at - old.at < RESTATED_WITHIN
    return recorded and bool(meaning.choice) and meaning.choice <= was.choice | was.words - was.old


def _compare(
    entry: TimelineEntry, meaning: Meaning, standing: _Standing
) -> tuple[TimelineEntry | None, list[TimelineEntry]]:
    """By their words: the decision that this one repeats, and those that it goes against."""
    # A record that was replaced says so itself, so one record neither ends nor repeats an accepted one.
    near = [pair for pair in standing.near(meaning, entry.at) if not (entry.record and pair[0].record == "accepted")]
    first = next((o for o, was in near if rivalry.repeats(meaning, was) or _is_restated(entry, meaning, o, was)), None)
    scores = [(rivalry.rivalry(meaning, was), old) for old, was in near if old is not first and old.at < entry.at]
    best = max((score for score, _ in scores), default=0.0)
    # Saying a choice again ends only a rival that it names or that shares its topic, as when it settles a conflict.
    rivals = [old for score, old in scores if score and score == best and (not first or score >= rivalry.SAME_SUBJECT)]
    if best < rivalry.NAMED and not meaning.topics and meaning.said.stance != "drop":
        rivals = rivals[:1]
    return None if entry.is_marked or first and entry.record and first.record else first, rivals


def arrange(entries: Iterable[TimelineEntry]) -> list[TimelineEntry]:
    """Put one project's decisions in order, and link each to those it repeats, replaces or conflicts with."""
    ordered = sorted(entries, key=lambda entry: (entry.at, entry.names is not None, entry.id))
    by_id = {entry.id: entry for entry in ordered}
    standing = _Standing()
    for entry in ordered:
        meaning = Meaning(entry.statement)
        first, rivals = (None, []) if entry.is_read else _compare(entry, meaning, standing)
        if named := by_id.get(entry.names or ""):
            named = by_id[named.repeats or named.id]
            if named.id in standing.entries and _is_open(named, entry.at):
                first, rivals = None, [named]
        for old in rivals:
            if old.reopened_at is not None and entry.at <= old.reopened_at:
                continue
            if entry.confirmed_at is not None or not old.is_confirmed(entry.at):
                old.until, old.replaced_by = entry.at, (first or entry).id
                (first or entry).replaces.append(old.id)
                standing.remove(old)
            elif old.id not in (first or entry).conflicts:
                (first or entry).conflicts.append(old.id)
                old.conflicts.append((first or entry).id)
        if first:
            entry.repeats = first.id
            first.confirmed_at = entry.confirmed_at if first.confirmed_at is None else first.confirmed_at
        else:
            standing.add(entry, meaning)
    for entry in ordered:
        if entry.repeats:
            entry.until, entry.replaced_by = by_id[entry.repeats].until, by_id[entry.repeats].replaced_by
        elif entry.until is None:
            entry.until = entry.ended_at
    return ordered
