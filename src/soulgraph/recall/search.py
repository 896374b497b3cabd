"""Search on request: the best matches, however weak."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from soulgraph.core.items import Item
from soulgraph.core.kinds import Group, Kind
from soulgraph.graph import search as scans
from soulgraph.index.rows import Columns, Mask, code
from soulgraph.protocol.results.memory import SearchResults
from soulgraph.recall import match_strength, memories, query
from soulgraph.recall.evidence import EvidenceEdges
from soulgraph.recall.excerpt import excerpt
from soulgraph.recall.feedback import Feedback
from soulgraph.recall.memories import RecalledMemory
from soulgraph.recall.ranking import Hit, rank
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.text.terms import terms

_UNINDEXED = {"signal": scans.signals, "entity": scans.entities, "fact": scans.facts}
_AGENTS_EXCERPT, _PERSONS_EXCERPT = 600, 240  # characters
_COMPARED = 30  # a result is checked for being a repeat of so many before it


@dataclass(frozen=True, slots=True)
class Scope:
    project_id: str | None = None  # None: every project
    hidden: Collection[str] = ()  # ids of projects
    kind: Kind | None = None
    group: Group | None = None
    as_of: float | None = None

    def mask(self, columns: Columns) -> Mask:
        allowed = columns.alive.copy()
        if self.project_id:
            # What was saved for no project in particular belongs to each, and so does a global principle.
            allowed &= (columns.project == code(self.project_id)) | (columns.project == 0)
        for project_id in self.hidden:
            allowed &= columns.project != code(project_id)
        if self.kind:
            allowed &= columns.kind == code(self.kind)
        if self.group:
            allowed &= columns.group == code(self.group)
        if self.as_of is not None:
            allowed &= columns.at <= self.as_of
        return np.asarray(allowed)

    def admits(self, item: Item) -> bool:
        return (
            (not self.project_id or item.project_id in (self.project_id, None))
            and item.project_id not in self.hidden
            and self.group in (None, item.group)
            and (self.as_of is None or item.at <= self.as_of)
        )


def search(store: Store, text: str, scope: Scope, limit: int, *, without: Collection[str] = ()) -> list[RecalledMemory]:
    """Return the best matches within a scope. `without` names steps of the ranking to leave out."""
    asked = query.read(text)
    if scope.kind not in _UNINDEXED:
        return _ranked(store, asked, scope, limit, without)
    found = {memory.item.id: memory for memory in _scan(store, asked, scope, limit)}
    if scope.kind == "fact":  # every fact edge is scanned, but only the facts from a reading can be found by meaning
        found |= {one.item.id: one for one in _ranked(store, asked, scope, limit, without)}
    return list(found.values())[:limit]


def _ranked(
    store: Store, asked: query.Query, scope: Scope, limit: int, without: Collection[str]
) -> list[RecalledMemory]:
    view = store.index.view
    asked, allowed = query.embedded(asked, view.embedder), scope.mask(view.columns)
    now = store.now() if scope.as_of is None else scope.as_of
    edges = store.cached(EvidenceEdges).among(view.columns)
    kept: list[RecalledMemory] = []
    for spare in (limit // 2 + 2, 4 * limit + 40):  # a second, wider try when most of the first were repeats
        hits = rank(view, asked, allowed, now=now, limit=limit + spare, edges=edges, without=without)
        kept = []
        for memory in memories.fetch(store, view.columns, hits, scope.as_of):
            if scope.admits(memory.item) and not any(map(memory.repeats, kept[-_COMPARED:])):
                kept.append(memory)
        if len(kept) >= limit or len(hits) < limit + spare:
            break
    shift = store.cached(Feedback).shift
    kept.sort(key=lambda one: (one.mark == "wrong", one.mark == "mute", -one.hit.score - max(0, shift(one.item))))
    return kept[:limit]


def _scan(store: Store, asked: query.Query, scope: Scope, limit: int) -> list[RecalledMemory]:
    """Search a kind that is not indexed, since no prompt needs it. Read it from the graph and rank it by its words."""
    weights = dict(list(asked.weights.items())[:16])
    # A stem may end in a letter that the word lacks: "retry" gives "retri".
    words = [term.removesuffix("i") if len(term) > 3 else term for term in weights]
    found: dict[str, RecalledMemory] = {}
    for item in filter(scope.admits, _UNINDEXED[scope.kind or ""](store.graph, words)):
        item_terms = set(terms(item.text))
        if share := sum(weight for term, weight in weights.items() if term in item_terms) / sum(weights.values()):
            ended = item.until if item.until and (scope.as_of is None or item.until <= scope.as_of) else None
            score = share + 0.1 / len(item_terms)  # of two equal matches, the shorter comes first
            if ended:
                score -= 0.5
            hit = Hit(row=0, score=score, steps={}, cosine=None, coverage=share, nearby=share, mass=0)
            found.setdefault(item.id, RecalledMemory(item, hit, ended=ended))
    return sorted(found.values(), key=lambda memory: (-memory.hit.score, -memory.item.at))[:limit]


def results(view: Visibility, text: str, scope: Scope, limit: int, *, only_related: bool = False) -> SearchResults:
    """Search, and format the results. An agent gets excerpts in place of whole texts, and always `only_related`."""
    asked = query.read(text)
    shown: SearchResults = {"results": []}
    found, notices = search(view.store, text, scope, limit), [_model_notice(view.store)]
    is_scanned = found and scope.kind in _UNINDEXED  # a scan gives no evidence to judge by
    if (only_related or view.caller.is_agent) and not is_scanned:
        strength = match_strength.of(found, asked)
        notices.insert(0, match_strength.NOTICES.get(strength))
        if strength == "none":
            found = []
    for memory in found:
        result = memory.to_json()
        if view.caller.is_agent:
            result["text"] = excerpt(memory.item.text, asked.weights, _AGENTS_EXCERPT)
        else:
            result["excerpt"] = excerpt(memory.item.text, asked.weights, _PERSONS_EXCERPT)
        shown["results"].append(result)
    if notice := " ".join(filter(None, notices)):
        shown["notice"] = notice
    return shown


def _model_notice(store: Store) -> str | None:
    embedder = store.index.embedder
    if embedder.available and not embedder.problem:
        return None
    return f"Searched by keywords alone: {embedder.problem or f'{embedder.name} is not downloaded yet'}."
