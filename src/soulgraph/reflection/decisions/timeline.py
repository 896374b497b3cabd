"""Which decision replaced which: a pure function of one project's decisions, whatever order they arrived in."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from soulgraph.index.words import terms
from soulgraph.reflection.decisions import english
from soulgraph.reflection.decisions.statement import Statement
from soulgraph.reflection.entities import catalogue

NEAREST = 25  # decisions compared for each word that they share, latest first, which keeps the work linear
ALIKE = 0.55  # cosine from which an announced change is taken to be about an earlier decision
RESTATED_WITHIN = 900  # seconds in which an agent records the decision that it was just told

# Words that do not tell one subject from another, with the articles of the languages that are read.
_GENERIC_WORDS = """
    tool tooling library lib framework provider service system solution platform layer engine stack vendor package thing
    stuff project app application repo codebase code site website product main primary default new whole entire
    everything fix direction
    use using handle handling manage management store storing storage send sending run running need choice option plan
    now going go let ok yes instead actually keep switch move change make set want like one way approach back decided
    el la los las de del le les des du o os da dos das der die den dem
"""
_GENERIC = frozenset(terms(_GENERIC_WORDS))
# Topics whose words more often say where a tool is used than what it is: many tools are "for tests".
_OCCASIONS = {
    "test runner",
    "end-to-end tests",
    "CI",
    "API style",
    "frontend framework",
    "web framework",
    "mobile framework",
    "hosting",
}
_ADDS = re.compile(
    r"(?i)\b(?:also|too(?=[,.]|$)|as well|alongside|in addition|on top of|second(?:ary)?|fallback|both)\b|也|同[时時]"
)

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


class _Meaning:
    """A statement's slots as sets that can be compared."""

    def __init__(self, said: Statement) -> None:
        self.said = said
        chosen = catalogue.tools(said.choice, expected=True)
        self.tools = {tool.name for tool in chosen}
        self.choice = self.tools or _words(said.choice)
        self.old_tools = {tool.name for tool in catalogue.tools(said.alternative, expected=True)}
        self.old = self.old_tools or _words(said.alternative)
        self.kinds = {tool.topic for tool in chosen[:1] or catalogue.tools(said.alternative, expected=True)[:1]}
        named, rest = catalogue.topics(said.subject)
        self.named = set(named)
        # In "the database for tests" the topic is the database, and the tests narrow it.
        self.topics = (self.named & self.kinds) or set(named[-1:]) or self.kinds
        self.scope = (set(rest) - _GENERIC) | (self.named - self.topics)
        self.claim = said.text.replace(said.reason, "") if said.reason else said.text
        self.words = _words(self.claim)
        self.mentions = {tool.name for tool in catalogue.tools(said.text)} - self.tools
        self.keys = self.choice | self.old | self.topics | self.kinds | self.scope | self.mentions | self.words


def _words(text: str) -> set[str]:
    return set(terms(text)) - _GENERIC


def _overlap(a: set[str], b: set[str]) -> float:
    return len(a & b) / len(a | b) if a and b else 0.0


def _apart(new: _Meaning, old: _Meaning) -> bool:
    """Both say what they are for, and it is not the same thing."""
    if new.named and old.named and not new.named & old.named:
        return True
    if new.scope and old.scope:
        return not new.scope & old.scope
    # "Redis for sessions" is apart from "Redis for the queue", which names a use that Redis is not known for.
    return any(
        a.scope and not a.named and b.named and not b.named & b.kinds and b.kinds for a, b in ((new, old), (old, new))
    )


def _repeats(new: _Meaning, old: _Meaning) -> bool:
    if (new.said.stance == "drop") != (old.said.stance == "drop") or _apart(new, old):
        return False
    if new.said.stance == "drop":
        return _overlap(new.old, old.old) > 0.6
    if new.tools and new.tools == old.tools and _versions(new) == _versions(old):
        return new.scope <= old.scope and (not new.named or new.topics == old.topics or not old.named)
    same_subject = new.said.stance == "keep" or _overlap(new.scope | new.topics, old.scope | old.topics) > 0.6
    return bool(new.choice) and new.choice == old.choice and (same_subject or _overlap(new.words, old.words) > 0.8)


def _versions(meaning: _Meaning) -> list[str]:
    return re.findall(r"\bv?(\d[\d.]*)", meaning.said.choice)


def _rivalry(new: _Meaning, old: _Meaning) -> float:
    """How surely the new decision is about the same thing as the old one, and chooses otherwise. 0 if it is not."""
    said = new.said
    if old.said.stance == "drop":  # taking up again what was dropped
        return 3.0 if new.choice and _covers(new.choice, old.old) and not _apart(new, old) else 0.0
    if _apart(new, old) or _ADDS.search(new.claim) and not said.change:
        return 0.0
    shared = len(new.scope & old.scope) + len(new.named & old.topics)
    narrower = bool(new.scope) and not old.scope and not new.named & old.topics
    if new.old and _covers(new.old, old.choice) and (said.change or not narrower):
        return 3.0 + shared
    if said.stance == "drop":  # dropping a feature ends the choices made for it
        topics, rest = catalogue.topics(said.alternative)
        whole = set(topics) <= old.named and set(rest) - _GENERIC <= old.scope and bool(topics or new.old)
        return 2.0 if whole or len(new.old) > 1 and new.old <= old.words else 0.0
    if said.change and new.old and new.kinds & old.kinds and new.old <= old.words:  # "swarm" for Docker Swarm
        return 2.5 + shared
    if said.change and old.tools & new.mentions and (not new.kinds or new.kinds & old.kinds):
        return 2.5 + shared
    if said.change and said.firm and old.said.firm and not old.tools and _within(old.choice, _words(said.reason)):
        return 1.5 + shared
    if not (said.firm and old.said.firm or said.subject and old.said.subject):
        return 0.0
    if said.change and new.old_tools and old.tools and not new.named:
        return 0.0  # it says what it replaces, and that is something else
    is_known_for_it = bool((new.kinds | old.kinds) & new.named & old.named) and not (new.named | old.named) & _OCCASIONS
    if (
        new.kinds
        and old.kinds
        and not new.kinds & old.kinds
        and not (is_known_for_it or said.change and new.named & old.named)
    ):
        return 0.0  # SQLite for tests is no rival of pytest for tests
    if new.topics & old.topics and (
        new.scope == old.scope or said.change or new.scope and old.scope and _covers(new.scope, old.scope)
    ):
        # A topic's word alone is too broad ("the API", "tests") unless a tool or a change of mind bears it out.
        sure = (new.kinds & new.topics and old.kinds & old.topics) or (
            new.named and old.named and said.firm and old.said.firm
        )
        return 2.0 + shared if sure or said.change and said.firm else 0.0
    if (
        new.scope
        and old.scope
        and (new.scope == old.scope or said.change and said.firm and _covers(new.scope, old.scope))
    ):
        return 2.0 + shared if said.change or new.topics == old.topics or not (new.topics and old.topics) else 0.0
    if said.change and said.firm and not (new.scope and old.scope):
        return 1.0 + shared if _within(new.scope, old.words) or _within(old.scope, new.words) else 0.0
    return 0.0


def _covers(a: set[str], b: set[str]) -> bool:
    """One is most of the other."""
    return bool(a and b) and (a <= b or b <= a or _overlap(a, b) >= 0.5) and _overlap(a, b) > 0.3


def _within(part: set[str], whole: set[str]) -> bool:
    return bool(part) and part <= whole


class _Standing:
    """The decisions in force, found by the words they hold."""

    def __init__(self) -> None:
        self.entries: dict[str, tuple[Entry, _Meaning]] = {}
        self._by_key: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, entry: Entry, meaning: _Meaning) -> None:
        self.entries[entry.id] = entry, meaning
        for key in meaning.keys:
            self._by_key[key][entry.id] = None

    def remove(self, entry: Entry) -> None:
        for key in self.entries.pop(entry.id)[1].keys:
            del self._by_key[key][entry.id]

    def near(self, meaning: _Meaning, at: float) -> list[tuple[Entry, _Meaning]]:
        ids = {one for key in meaning.keys for one in islice(reversed(self._by_key.get(key, {})), NEAREST)}
        found = (self.entries[one] for one in ids)
        return sorted((pair for pair in found if _is_open(pair[0], at)), key=lambda pair: (-pair[0].at, pair[0].id))

    def latest(self, at: float) -> Iterator[tuple[Entry, _Meaning]]:
        return (pair for pair in islice(reversed(self.entries.values()), NEAREST) if _is_open(pair[0], at))


def _is_open(entry: Entry, at: float) -> bool:
    return entry.closed_at is None or entry.closed_at > at


def _by_meaning(entry: Entry, new: _Meaning, standing: _Standing, similar: Similarity) -> list[Entry]:
    """For an announced change of mind that shares no telling word with what it changes."""
    if not (new.said.firm and new.said.change and (new.said.subject or english.CHANGE.search(new.claim))):
        return []
    scored = []
    for other, old in standing.latest(entry.at):
        unrelated = (
            new.kinds and old.kinds or new.named and old.named or new.scope and old.scope and new.topics & old.topics
        )
        if old.said.firm and other.at < entry.at and not unrelated and not new.old_tools:
            a, b = (f"{one.said.subject} {one.said.choice or one.said.alternative}" for one in (new, old))
            scored.append((similar(a, b), other.at, other))
    best = max(scored, key=lambda row: row[:2], default=None)
    return [best[2]] if best and best[0] >= ALIKE else []


def _may_close(new: Entry, old: Entry) -> bool:
    if new.confirmed_at is not None:
        return True
    return (old.confirmed_at is None or old.confirmed_at > new.at) and (old.by_agent or not new.by_agent)


def _is_restated(new: Entry, meaning: _Meaning, old: Entry, was: _Meaning) -> bool:
    """An agent's record of what the person has just said, in its own better words."""
    recorded = new.confirmed_at == new.at and old.confirmed_at is None and new.at - old.at < RESTATED_WITHIN
    return recorded and bool(meaning.choice) and meaning.choice <= was.choice | was.words - was.old


def arrange(entries: Iterable[Entry], similar: Similarity | None = None) -> list[Entry]:
    """Put one project's decisions in order, and link each to those it repeats, replaces or conflicts with."""
    ordered = sorted(entries, key=lambda entry: (entry.at, entry.id))
    standing = _Standing()
    for entry in ordered:
        meaning = _Meaning(entry.statement)
        near = standing.near(meaning, entry.at)
        first = next((o for o, was in near if _repeats(meaning, was) or _is_restated(entry, meaning, o, was)), None)
        scores = [(_rivalry(meaning, was), old) for old, was in near if old is not first and old.at < entry.at]
        best = max((score for score, _ in scores), default=0.0)
        # Saying a choice again ends only a rival that it names or that shares its topic, as when it settles a conflict.
        rivals = [old for score, old in scores if score and score == best and (not first or score >= 2)]
        if not rivals and not first and similar:
            rivals = _by_meaning(entry, meaning, standing, similar)
        if best < 3 and not meaning.topics and meaning.said.stance != "drop":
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


def topic_of(statement: Statement) -> str | None:
    """The catalogue's topic that a statement makes a choice about."""
    return min(_Meaning(statement).topics, default=None)
