"""Which decision replaced which: a pure function of one project's decisions, whatever order they arrived in."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from soulgraph.reflection.decisions import rivalry
from soulgraph.reflection.decisions.rivalry import Meaning
from soulgraph.reflection.decisions.statement import Statement

NEAREST = 25  # decisions compared for each word that they share, latest first, which keeps the work linear
ALIKE = 0.55  # cosine from which an announced change is taken to be about an earlier decision
RESTATED_WITHIN = 900  # seconds in which an agent records the decision that it was just told

type Similarity = Callable[[str, str], float]


@dataclass(slots=True)
class Entry:
    """A decision on its way through the timeline. `arrange` fills in the fields from `until` on."""

    id: str
    at: float
    statement: Statement
    by_agent: bool = False  # on the agent's word alone
    confirmed_at: float | None = None
    reopened_at: float | None = None  # nothing said before this closes it
    closed_at: float | None = None  # by hand
    names: str | None = None  # the id of the decision that it was recorded as replacing
    until: float | None = None
    replaced_by: str | None = None
    replaces: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    repeats: str | None = None  # the decision that this one only says again


class _Standing:
    """The decisions in force, found by the words they hold."""

    def __init__(self) -> None:
        self.entries: dict[str, tuple[Entry, Meaning]] = {}
        self._by_key: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, entry: Entry, meaning: Meaning) -> None:
        self.entries[entry.id] = entry, meaning
        for key in meaning.keys:
            self._by_key[key][entry.id] = None

    def remove(self, entry: Entry) -> None:
        for key in self.entries.pop(entry.id)[1].keys:
            del self._by_key[key][entry.id]

    def near(self, meaning: Meaning, at: float) -> list[tuple[Entry, Meaning]]:
        ids = {one for key in meaning.keys for one in islice(reversed(self._by_key.get(key, {})), NEAREST)}
        found = (self.entries[one] for one in ids)
        return sorted((pair for pair in found if _is_open(pair[0], at)), key=lambda pair: (-pair[0].at, pair[0].id))

    def latest(self, at: float) -> Iterator[tuple[Entry, Meaning]]:
        return (pair for pair in islice(reversed(self.entries.values()), NEAREST) if _is_open(pair[0], at))


def _is_open(entry: Entry, at: float) -> bool:
    return entry.closed_at is None or entry.closed_at > at


def _by_meaning(entry: Entry, new: Meaning, standing: _Standing, similar: Similarity) -> list[Entry]:
    """For an announced change that shares no telling word with what it changes."""
    if not (new.said.firm and new.said.change):
        return []
    scored = [
        (similar(new.said.text, old.said.text), other.at, other)
        for other, old in standing.latest(entry.at)
        if other.at < entry.at and rivalry.may_be_rivals(new, old)
    ]
    best = max(scored, key=lambda row: row[:2], default=None)
    return [best[2]] if best and best[0] >= ALIKE else []


def _may_close(new: Entry, old: Entry) -> bool:
    if new.confirmed_at is not None:
        return True
    return (old.confirmed_at is None or old.confirmed_at > new.at) and (old.by_agent or not new.by_agent)


def _is_restated(new: Entry, meaning: Meaning, old: Entry, was: Meaning) -> bool:
    """An agent's record of what the person has just said, in its own better words."""
    recorded = new.confirmed_at == new.at and old.confirmed_at is None and new.at - old.at < RESTATED_WITHIN
    return recorded and bool(meaning.choice) and meaning.choice <= was.choice | was.words - was.old


def arrange(entries: Iterable[Entry], similar: Similarity | None = None) -> list[Entry]:
    """Put one project's decisions in order, and link each to those it repeats, replaces or conflicts with."""
    ordered = sorted(entries, key=lambda entry: (entry.at, entry.id))
    standing = _Standing()
    for entry in ordered:
        meaning = Meaning(entry.statement)
        near = standing.near(meaning, entry.at)
        first = next(
            (o for o, was in near if rivalry.repeats(meaning, was) or _is_restated(entry, meaning, o, was)), None
        )
        scores = [(rivalry.rivalry(meaning, was), old) for old, was in near if old is not first and old.at < entry.at]
        best = max((score for score, _ in scores), default=0.0)
        # Saying a choice again ends only a rival that it names or that shares its topic, as when it settles a conflict.
        rivals = [
            old for score, old in scores if score and score == best and (not first or score >= rivalry.SAME_SUBJECT)
        ]
        if not rivals and not first and similar:
            rivals = _by_meaning(entry, meaning, standing, similar)
        if best < rivalry.NAMED and not meaning.topics and meaning.said.stance != "drop":
            rivals = rivals[:1]
        if entry.names in standing.entries:
            first, rivals = None, [standing.entries[entry.names][0]]
        for old in rivals:
            if old.reopened_at is not None and entry.at <= old.reopened_at:
                continue
            if _may_close(entry, old):
                old.until, old.replaced_by = entry.at, (first or entry).id
                (first or entry).replaces.append(old.id)
                standing.remove(old)
            elif old.id not in (first or entry).conflicts:
                (first or entry).conflicts.append(old.id)
                old.conflicts.append((first or entry).id)
        if first:
            entry.repeats = first.id
            first.by_agent = first.by_agent and entry.by_agent
            first.confirmed_at = entry.confirmed_at if first.confirmed_at is None else first.confirmed_at
        else:
            standing.add(entry, meaning)
    by_id = {entry.id: entry for entry in ordered}
    for entry in ordered:
        if entry.repeats:
            entry.until, entry.replaced_by = by_id[entry.repeats].until, by_id[entry.repeats].replaced_by
        elif entry.until is None:
            entry.until = entry.closed_at
    return ordered
