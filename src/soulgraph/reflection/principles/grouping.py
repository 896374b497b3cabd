"""Incremental clustering of demands into groups that ask for the same thing."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from soulgraph.core.errors import Unavailable
from soulgraph.reflection.principles.meaning import opposed
from soulgraph.reflection.principles.vectors import DemandVectors
from soulgraph.reflection.signals.demands import Demand
from soulgraph.reflection.signals.subjects import mass, subjects, weight
from soulgraph.text.sentences import CJK
from soulgraph.text.similarity import overlap, overlap_of_weights
from soulgraph.text.terms import ROUTINE, is_unspaced

SAME = 0.56  # the likeness from which two demands are taken to be one
# These three keep the work for one demand constant, however many there are.
_GROUPS_PER_TERM = 100  # groups looked at for each of its terms
_CLOSEST = 8  # of those, the groups that it is compared with
_SAMPLE = 6  # and the members of each
_RARE = 6  # a term that at most this many groups have is rare
_MIN_CORRECTION = 0.2  # the mean score as a correction that two complaints need
_MIN_OVERLAP = 0.18  # with less overlap of terms than this, no vector could make up for it
# Embedding is the slowest part, so a pair is passed over if its cosine would have to exceed its overlap of terms by
# more than this.
_LARGEST_GAIN = 0.4


class _Pair(NamedTuple):
    """One way to compare two demands, with all that is known before their texts are embedded."""

    ours: str
    theirs: str
    prompts: tuple[str | None, str | None]  # see `short_prompt`
    words: float  # the overlap of their terms
    bonus: float  # added to the mean of that and the cosine of the texts

    @property
    def ceiling(self) -> float:
        """The highest score that it is expected to get."""
        is_same = self.ours.lower() == self.theirs.lower()
        return (self.words + (1 if is_same else min(1, self.words + _LARGEST_GAIN))) / 2 + self.bonus


class Groups:
    """The demands in memory, by group and by term."""

    def __init__(self, vectors: DemandVectors) -> None:
        self.members: dict[str, dict[str, Demand]] = {}
        self.by_id: dict[str, Demand] = {}
        self.sessions: dict[str | None, Counter[str | None]] = defaultdict(Counter)  # by project: demands in each
        self._by_term: dict[str, dict[str, None]] = defaultdict(dict)
        self._masses: dict[str, float] = {}  # by demand: the weight of its terms
        self._vectors = vectors

    def add(self, demand: Demand) -> None:
        self.discard(demand.id)
        self.by_id[demand.id] = demand
        self.members.setdefault(demand.group, {})[demand.id] = demand
        if demand.episode:
            self.sessions[demand.project_id][demand.session] += 1
        terms = demand.terms
        self._masses[demand.id] = mass(terms)
        for term in terms:
            self._by_term[term].pop(demand.group, None)
            self._by_term[term][demand.group] = None

    def discard(self, demand_id: str) -> None:
        if demand := self.by_id.pop(demand_id, None):
            del self.members[demand.group][demand_id], self._masses[demand_id]
            if not self.members[demand.group]:
                del self.members[demand.group]
            if demand.episode:
                counts = self.sessions[demand.project_id]
                counts[demand.session] -= 1
                if not counts[demand.session]:
                    del counts[demand.session]

    def naming(self, terms: frozenset[str]) -> set[str]:
        """The groups that have, or once had, one of these terms."""
        return {group for term in terms for group in self._by_term.get(term, ())}

    def matches(self, demand: Demand, accepts: Callable[[str], bool]) -> list[str]:
        """The groups that ask for the same thing, the closest first."""
        terms, found = demand.terms, {}
        for group in islice(filter(accepts, self._overlapping(demand)), _CLOSEST):
            others = self._sample(group)
            # The nearest member decides, and the terms that most of them share keep the group from drifting.
            counts = Counter(term for other in others for term in other.terms)
            least = max(1, len(others) / 2)
            core = frozenset(term for term, count in counts.items() if count > least)
            if mass(core & terms) < (0.5 if len(others) > 2 else 0.2) * mass(core):
                continue
            pairs = [pair for other in others for pair in self._pairs(demand, other) if pair.ceiling >= SAME]
            if pairs and not any(_contradicts(demand, other) for other in others):
                pairs.sort(key=lambda pair: -pair.ceiling)
                if any(self._score(pair) >= SAME for pair in pairs):
                    found[group] = pairs
        return sorted(found, key=lambda group: -max(map(self._score, found[group]))) if len(found) > 1 else [*found]

    def _overlapping(self, demand: Demand) -> list[str]:
        """Return the other groups that have a member with enough of the demand's terms, the most first."""
        terms = demand.terms
        shared: Counter[str] = Counter()
        for term in sorted(terms):
            shared.update(list(islice(reversed(self._by_term.get(term, {})), _GROUPS_PER_TERM)) * int(2 * weight(term)))
        ours, rough = mass(terms), defaultdict[str, float](float)
        for group in sorted(shared, key=shared.__getitem__, reverse=True)[: 4 * _CLOSEST]:
            for other in self._sample(group) if group in self.members and group != demand.group else ():
                common, theirs = other.terms_among(terms), self._masses[other.id]
                if len(common) >= _MIN_OVERLAP * ours or len(common) >= _MIN_OVERLAP * theirs:  # most fail this
                    rough[group] = max(rough[group], overlap_of_weights(mass(common), ours, theirs))
        return sorted((group for group in rough if rough[group] >= _MIN_OVERLAP), key=lambda group: -rough[group])

    def may_join(self, demand: Demand, group: str) -> bool:
        """Whether it is near enough to a group to follow a demand that matches both."""
        others = self._sample(group)
        scores = [max(map(self._score, self._pairs(demand, other)), default=0) for other in others]
        return sum(scores) / len(scores) >= 0.8 * SAME and not any(_contradicts(demand, other) for other in others)

    def _sample(self, group: str) -> list[Demand]:
        """Return the group's first few members and its last few."""
        members = self.members[group].values()
        if len(members) <= _SAMPLE:
            return list(members)
        return [*islice(members, _SAMPLE // 2), *islice(reversed(members), _SAMPLE // 2)]

    def _score(self, pair: _Pair) -> float:
        return max(0, (pair.words + self._closeness(pair)) / 2 + pair.bonus)

    def _pairs(self, a: Demand, b: Demand) -> list[_Pair]:
        """Return the ways in which two demands may be the same. Their likeness is the best score among these."""
        if "withdrawal" in (a.form, b.form) or (a.edit and b.edit and a.text != b.text):
            return []
        pairs = self._as_instructions(a, b), self._as_complaints(a, b) if a.is_complaint or b.is_complaint else None
        return [pair for pair in pairs if pair]

    def _as_instructions(self, a: Demand, b: Demand) -> _Pair | None:
        """Compare two demands as instructions. Those are worded plainly, so nearly all their terms must agree."""
        ours, theirs = (subjects(one.text).difference(one.names) if one.about else one.terms for one in (a, b))
        shared = ours & theirs
        if (len(shared) < 2 or mass(shared) < 1.5) and ours != theirs:
            return None
        # Two rules about one tool share much, and to merge them would lose one.
        bonus = -0.1 if a.form == b.form == "standing" else -0.06
        return _Pair(a.text, b.text, (short_prompt(a), short_prompt(b)), overlap(ours, theirs, self._weight), bonus)

    def _as_complaints(self, a: Demand, b: Demand) -> _Pair | None:
        """Compare two demands as complaints. Those are worded freely, so what counts is that they share a rare term."""
        sure = (min(a.correction, 0.7) + min(b.correction, 0.7)) / 2
        if sure < _MIN_CORRECTION:
            return None
        # Terms of the task itself, such as "the button", do not show that two complaints are the same.
        ours, theirs = a.terms - frozenset(a.task).intersection(b.task), b.terms
        shared = ours & theirs
        rare = [t for t in shared - ROUTINE if len(self._by_term.get(t, ())) <= _RARE and not is_unspaced(t)]
        if len(shared) < 2 and not rare:
            return None
        if a.is_complaint and b.is_complaint:
            bonus = 0.12 * min(2, len(rare)) + 0.25 * (sure - 0.4)
        else:  # a rule or request, and what may be a breach of it
            bonus = -0.14 if len(shared) < 2 else -0.04
        prompts = short_prompt(a), short_prompt(b)
        return _Pair(a.about or a.text, b.about or b.text, prompts, overlap(ours, theirs, self._weight), bonus)

    def _weight(self, term: str) -> float:
        """Return a term's weight, which is lower the more groups have it."""
        groups = len(self._by_term.get(term, ()))
        return weight(term) if groups < _RARE else weight(term) / math.log(groups + 1, _RARE)

    def _closeness(self, pair: _Pair) -> float:
        """The cosine of the texts, or a guess from their terms where the model is missing or cannot read them."""
        a, b = pair.ours, pair.theirs
        if a.lower() == b.lower():
            return 1
        if self._vectors.embedder.available and not CJK.search(a + b):
            try:
                return self._vectors.cosine((a, pair.prompts[0]), (b, pair.prompts[1]))
            except Unavailable:
                pass
        return 0.3 + 0.6 * pair.words


def short_prompt(demand: Demand) -> str | None:
    """Return the id of the demand's prompt if that is a short answer to the agent, which it may quote in full."""
    return demand.episode if demand.about else None


def _contradicts(a: Demand, b: Demand) -> bool:
    return a.instructs and b.instructs and opposed(a.text, b.text)
