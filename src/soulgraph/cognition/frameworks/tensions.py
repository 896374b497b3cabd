"""Tensions: pairs of principles in force that cannot both be followed. One is open until the person settles it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.items import Principle
from soulgraph.graph import signals
from soulgraph.graph.items import Link
from soulgraph.protocol.results.cognition import TensionJson
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.meaning import opposed
from soulgraph.reflection.principles.updater import OPEN_TENSIONS
from soulgraph.store import journal
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

BOTH = "tensions:both"  # ids of the tensions that the person chose to live with


@dataclass(frozen=True)
class Tension:
    earlier: Principle
    later: Principle

    @property
    def id(self) -> str:
        """The id depends on both texts, so rewording either principle opens a new tension."""
        return make_id("tension", *sorted(one.id + one.text for one in (self.earlier, self.later)))

    @property
    def reason(self) -> str:
        a, b = self.earlier, self.later
        if (a.project_id, a.directory) == (b.project_id, b.directory):
            return "They ask for opposite things in the same place."
        narrower = max((a, b), key=lambda one: (bool(one.project_id), len(one.directory or "")))
        return f"They ask for opposite things in {'/'.join(filter(None, [narrower.project, narrower.directory]))}."

    def to_json(self) -> TensionJson:
        return {
            "id": self.id,
            "reason": self.reason,
            "principles": [self.earlier.to_full_json(), self.later.to_full_json()],
        }


def _scopes_overlap(a: Principle, b: Principle) -> bool:
    if a.project_id and b.project_id and not (a.covers(b.project_id) or b.covers(a.project_id)):
        return False
    outer, inner = sorted((f"{one.directory}/" if one.directory else "" for one in (a, b)), key=len)
    return inner.startswith(outer)


def _conflict(a: Principle, b: Principle) -> bool:
    return b.id in a.tensions or a.id in b.tensions or (_scopes_overlap(a, b) and opposed(a.text, b.text))


class TensionCache(Cached):
    """The pairs of conflicting principles. Finding them compares every pair, so they are kept until one changes."""

    def __init__(self, store: Store) -> None:
        # What was compared, and the result. One attribute, so that two threads cannot mix theirs.
        self._last: tuple[object, list[tuple[str, str]]] = None, []

    def pairs(self, live: Sequence[Principle]) -> list[tuple[str, str]]:
        seen = [(p.id, p.text, p.project_id, p.directory, p.tensions, p.also_in) for p in live]
        compared, pairs = self._last
        if compared != seen:
            pairs = [(a.id, b.id) for a, b in combinations(live, 2) if _conflict(a, b)]
            self._last = seen, pairs
        return pairs


def find(store: Store) -> list[Tension]:
    live = {one.id: one for one in sorted(verdicts.listed(store), key=lambda one: (one.at, one.id)) if one.is_live}
    found = (Tension(live[a], live[b]) for a, b in store.cached(TensionCache).pairs(list(live.values())))
    accepted = set(store.state.get(BOTH, []))
    return [tension for tension in found if tension.id not in accepted]


def record(store: Store) -> list[Tension]:
    """Keep an edge for each open tension, and return the new ones."""
    with store.reflecting:
        found = {Link(one.later.id, "TENSION_WITH", one.earlier.id): one for one in find(store)}
        before = {Link(later, "TENSION_WITH", earlier) for later, earlier in store.state.get(OPEN_TENSIONS, [])}
        signals.relink(store.graph, before - found.keys(), found.keys() - before)
        store.state.set(OPEN_TENSIONS, sorted([link.source, link.target] for link in found))
    return [tension for link, tension in found.items() if link not in before]


def settle(store: Store, reference: str, keep: str) -> TensionJson:
    """Settle a tension. `keep` is "both", or the id of one principle, in which case the other is rejected."""
    matches = [tension for tension in find(store) if len(reference) >= 4 and tension.id.startswith(reference)]
    if len(matches) != 1:
        raise NotFound(f"No open tension has the id {reference[:40]!r}. `soulgraph soul tensions` lists them.")
    pair = matches[0].earlier, matches[0].later
    losers = [one for one in pair if len(keep) < 4 or not one.id.startswith(keep)]
    if keep == "both":
        journal.set_state(store, BOTH, [*store.state.get(BOTH, []), matches[0].id])
    elif len(losers) == 1:
        verdicts.reject(store, losers[0].id)
    else:
        raise SoulgraphError(f"Keep {pair[0].id}, {pair[1].id} or both.")
    record(store)
    return Tension(*(verdicts.get(store, one.id) for one in pair)).to_json()
