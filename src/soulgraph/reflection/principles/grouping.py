"""Incremental clustering of demands into groups that ask for the same thing."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from soulgraph.core.errors import Unavailable
from soulgraph.index.embedder import Embedder
from soulgraph.reflection.principles.meaning import opposed
from soulgraph.reflection.signals.demands import Demand
from soulgraph.reflection.signals.subjects import mass, subjects, weight
from soulgraph.text.sentences import CJK
from soulgraph.text.similarity import Cosines, overlap
from soulgraph.text.terms import ROUTINE, is_unspaced

SAME = 0.56  # the likeness from which two demands are taken to be one
# These three keep the work for one demand constant, however many there are.
_GROUPS_PER_TERM = 100  # groups looked at for each of its terms
_CLOSEST = 8  # of those, the groups that it is compared with
_SAMPLE = 6  # and the members of each
_RARE = 6  # a term that at most this many groups have is rare
_MIN_CORRECTION = 0.2  # the mean score as a correction that two complaints need
_MIN_OVERLAP = 0.18  # with less overlap of terms than this, no vector could make up for it


class Groups:
    """The demands in memory, by group and by term."""

    def __init__(self, embedder: Embedder) -> None:
        self.members: dict[str, dict[str, Demand]] = {}
        self.by_id: dict[str, Demand] = {}
        self._by_term: dict[str, dict[str, None]] = defaultdict(dict)
        self._embedder = embedder
        self._cosines = Cosines(embedder)

    def add(self, demand: Demand) -> None:
        self.discard(demand.id)
        self.by_id[demand.id] = demand
        self.members.setdefault(demand.group, {})[demand.id] = demand
        for term in demand.terms:
            self._by_term[term].pop(demand.group, None)
            self._by_term[term][demand.group] = None

    def discard(self, demand_id: str) -> None:
        if demand := self.by_id.pop(demand_id, None):
            del self.members[demand.group][demand_id]
            if not self.members[demand.group]:
                del self.members[demand.group]

    def naming(self, terms: frozenset[str]) -> list[Demand]:
        """The demands of every group that has one of these terms."""
        groups = {group for term in terms for group in self._by_term.get(term, ())}
        return [demand for group in groups for demand in self.members.get(group, {}).values()]

    def matches(self, demand: Demand, accepts: Callable[[str], bool]) -> list[str]:
        """The groups that ask for the same thing, the closest first."""
        shared: Counter[str] = Counter()
        for term in sorted(demand.terms):
            shared.update(
                dict.fromkeys(islice(reversed(self._by_term.get(term, {})), _GROUPS_PER_TERM), int(2 * weight(term)))
            )
        near = (group for group, _ in shared.most_common(4 * _CLOSEST) if group in self.members)
        samples = {group: list(self._sample(group)) for group in near if group != demand.group and accepts(group)}
        rough = {
            group: max(overlap(demand.terms, other.terms, weight) for other in found)
            for group, found in samples.items()
        }
        scores = {}
        for group in sorted(rough, key=lambda group: -rough[group])[:_CLOSEST]:
            others = samples[group]
            if rough[group] >= _MIN_OVERLAP and not any(_contradicts(demand, other) for other in others):
                # The nearest member decides, and the terms that most of them share keep the group from drifting.
                counts = Counter(term for other in others for term in other.terms)
                core = frozenset(term for term, count in counts.items() if count > max(1, len(others) / 2))
                if mass(core & demand.terms) >= (0.5 if len(others) > 2 else 0.2) * mass(core):
                    scores[group] = max(self.likeness(demand, other) for other in others)
        return sorted((group for group in scores if scores[group] >= SAME), key=lambda group: -scores[group])

    def may_join(self, demand: Demand, group: str) -> bool:
        """Whether it is near enough to a group to follow a demand that matches both."""
        others = list(self._sample(group))
        scores = [self.likeness(demand, other) for other in others]
        return sum(scores) / len(scores) >= 0.8 * SAME and not any(_contradicts(demand, other) for other in others)

    def _sample(self, group: str) -> Iterator[Demand]:
        members = self.members[group].values()
        yield from islice(members, _SAMPLE // 2)
        yield from islice(reversed(members), max(0, min(_SAMPLE // 2, len(members) - _SAMPLE // 2)))

    def likeness(self, a: Demand, b: Demand) -> float:
        if "withdrawal" in (a.form, b.form) or (a.edit and b.edit and a.text != b.text):
            return 0
        return max(self._as_instructions(a, b), self._as_complaints(a, b) if a.is_complaint or b.is_complaint else 0)

    def _as_instructions(self, a: Demand, b: Demand) -> float:
        """Score two demands as instructions. Those are worded plainly, so nearly all their terms must agree."""
        ours, theirs = subjects(a.text).difference(a.names), subjects(b.text).difference(b.names)
        shared = ours & theirs
        if (len(shared) < 2 or mass(shared) < 1.5) and ours != theirs:
            return 0
        words = overlap(ours, theirs, self._weight)
        # Two rules about one tool share much, and to merge them would lose one.
        return (words + self._closeness(a.text, b.text, words)) / 2 - (0.1 if a.form == b.form == "standing" else 0.06)

    def _as_complaints(self, a: Demand, b: Demand) -> float:
        """Score two demands as complaints. Those are worded freely, so what counts is that they share a rare term."""
        # Terms of the task itself, such as "the button", do not show that two complaints are the same.
        topic = frozenset(a.task) & frozenset(b.task)
        shared = a.terms & b.terms - topic
        rare = [t for t in shared - ROUTINE if len(self._by_term.get(t, ())) <= _RARE and not is_unspaced(t)]
        sure = (min(a.correction, 0.7) + min(b.correction, 0.7)) / 2
        if sure < _MIN_CORRECTION or (len(shared) < 2 and not rare):
            return 0
        words = overlap(a.terms - topic, b.terms, self._weight)
        score = (words + self._closeness(a.about or a.text, b.about or b.text, words)) / 2
        if not (a.is_complaint and b.is_complaint):  # a rule or request, and what may be a breach of it
            return score - (0.14 if len(shared) < 2 else 0.04)
        return score + 0.12 * min(2, len(rare)) + 0.25 * (sure - 0.4)

    def _weight(self, term: str) -> float:
        """Return a term's weight, which is lower the more groups have it."""
        return weight(term) / max(1, math.log(len(self._by_term.get(term, ())) + 1, _RARE))

    def _closeness(self, a: str, b: str, words: float) -> float:
        """The cosine of the texts, or a guess from their terms where the model is missing or cannot read them."""
        if a.lower() == b.lower():
            return 1
        if self._embedder.available and not CJK.search(a + b):
            try:
                return self._cosines.between(a, b)
            except Unavailable:
                pass
        return 0.3 + 0.6 * words


def _contradicts(a: Demand, b: Demand) -> bool:
    return a.instructs and b.instructs and opposed(a.text, b.text)
