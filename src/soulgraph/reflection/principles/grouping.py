"""Sorting demands into groups that ask for the same thing, one demand at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from soulgraph.config.errors import Unavailable
from soulgraph.index.embedder import Embedder, Vectors
from soulgraph.reflection.principles.meaning import opposed, overlap
from soulgraph.reflection.signals.demands import DOUBTFUL, Demand
from soulgraph.reflection.signals.prose import CJK
from soulgraph.reflection.signals.subjects import ROUTINE, mass, weight

SAME = 0.56  # the likeness from which two demands are taken to be one
# These three keep the work for one demand constant, however many there are.
_RECENT = 100  # groups looked at for each of its terms
_CLOSEST = 8  # of those, the groups that it is compared with
_SAMPLE = 6  # and the members of each
_HOPELESS = 0.18  # with less overlap of terms than this, no vector could make up for it


class Groups:
    def __init__(self, embedder: Embedder) -> None:
        self.members: dict[str, dict[str, Demand]] = {}
        self.by_id: dict[str, Demand] = {}
        self._by_term: dict[str, dict[str, None]] = defaultdict(dict)
        self._embedder = embedder
        self._vector = lru_cache(maxsize=10_000)(self._embed)

    def _embed(self, text: str) -> Vectors:
        vector: Vectors = self._embedder.embed([text])[0]
        return vector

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

    def matches(
        self, demand: Demand, accepts: Callable[[str], bool], entities: frozenset[str] = frozenset()
    ) -> list[str]:
        """The groups that ask for the same thing, the closest first. `entities` are terms that its episode is about."""
        shared: Counter[str] = Counter()
        for term in sorted(demand.terms):
            shared.update(dict.fromkeys(islice(reversed(self._by_term.get(term, {})), _RECENT), int(2 * weight(term))))
        near = (group for group, _ in shared.most_common(4 * _CLOSEST) if group in self.members)
        samples = {group: list(self._sample(group)) for group in near if group != demand.group and accepts(group)}
        rough = {group: max(overlap(demand.terms, other.terms) for other in found) for group, found in samples.items()}
        scores = {}
        for group in sorted(rough, key=lambda group: -rough[group])[:_CLOSEST]:
            others = samples[group]
            if rough[group] >= _HOPELESS and not any(_contradicts(demand, other) for other in others):
                each = sorted((self.likeness(demand, other, entities) for other in others), reverse=True)
                # Mostly the nearest member, but enough of the others to keep a group from drifting.
                scores[group] = 0.7 * each[0] + 0.3 * sum(each) / len(each)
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

    def likeness(self, a: Demand, b: Demand, entities: frozenset[str] = frozenset()) -> float:
        shared, words = a.terms & b.terms, overlap(a.terms, b.terms)
        if words < _HOPELESS:
            return words
        score = (words + self._closeness(a.about or a.text, b.about or b.text, words)) / 2
        if mass(shared) < 1.5 and a.terms != b.terms:
            score -= 0.08
        if (a.about or b.about) and all(one.about or one.correction >= DOUBTFUL for one in (a, b)):
            # Complaints are worded freely. It says much when both pick out the same thing from what the agent did.
            picked = shared & (frozenset(a.echoes) | frozenset(b.echoes) | entities)
            score += 0.06 + 0.08 * min(2, mass(picked))
        if a.form == b.form == "standing":
            score -= 0.1  # two rules about one tool share much, and to merge them would lose one
        if a.changes_mind and a.form == "standing" or a.edit and b.edit and a.text != b.text:
            score -= 0.3
        if a.project_id != b.project_id and not shared - ROUTINE:
            score -= 0.03
        return score

    def _closeness(self, a: str, b: str, words: float) -> float:
        """The cosine of the texts' vectors, or a guess from their terms where the model is missing or cannot read
        them.
        """
        if a.lower() == b.lower():
            return 1
        if self._embedder.available and not CJK.search(a + b):
            try:
                return float(self._vector(a) @ self._vector(b))
            except Unavailable:
                pass
        return 0.3 + 0.6 * words


def _contradicts(a: Demand, b: Demand) -> bool:
    return "remark" not in (a.form, b.form) and opposed(a.text, b.text)
