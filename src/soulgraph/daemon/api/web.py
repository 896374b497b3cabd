"""What only the web page asks for: pieces of the graph to draw, and series to chart."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Annotated, Any

from pydantic import Field

from soulgraph.core.errors import NotFound
from soulgraph.core.items import Decision, Item, Meditation, Principle, Seed
from soulgraph.core.kinds import Kind
from soulgraph.core.times import iso
from soulgraph.daemon.registry import op
from soulgraph.graph import episodes, items, subgraph, walk
from soulgraph.graph.subgraph import DrawnEdge, NodeRef
from soulgraph.reflection.principles import trends, verdicts
from soulgraph.store.store import Store

# The opening picture holds about as many labels as fit on a laptop's screen.
PRINCIPLES = 10
LATEST: dict[Kind, int] = {"decision": 12, "insight": 2, "seed": 3, "episode": 8}
FAN = 4  # edges of one relation that are followed from each node
SHARED_ENTITIES = 20
ROOMY = 130  # nodes; a smaller picture is filled up with the turns that followed
STEP = 12  # neighbours that one expansion adds
MOST_FACTS = 500
BARS = 28

# These lead from a conclusion down to its conversations, and on to their projects.
DOWN = ("PROMOTED_FROM", "EVIDENCE", "SAID_IN", "DRAWS_ON", "CITES", "SUPERSEDES", "IN")
DEEPEST = 6  # principle, pattern, signal, episode, session, project


class Piece:
    """Some nodes, with every edge that leaves them. The page draws an edge once it has both ends."""

    def __init__(self, store: Store) -> None:
        self._graph = store.graph
        self.refs: dict[NodeRef, None] = {}
        self.arrows: list[DrawnEdge] = []
        self._items: dict[str, Item] = {}

    def add(self, refs: Iterable[NodeRef]) -> list[DrawnEdge]:
        """Returns the edges that leave those that are new."""
        new = [ref for ref in dict.fromkeys(refs) if ref not in self.refs]
        self.refs |= dict.fromkeys(new)
        arrows = subgraph.leaving(self._graph, new)
        grounded = {arrow.source.id for arrow in arrows if arrow.relation in DOWN[:4]}
        for item in items.by_id(self._graph, (ref.id for ref in new if ref.label == "Item")):
            self._items[item.id] = item
            if item.id not in grounded:  # such as a principle that was said once, and so has no pattern
                arrows += [
                    DrawnEdge(NodeRef("Item", item.id), "CITES", NodeRef("Item", one)) for one in reversed(item.sources)
                ]
        self.arrows += arrows
        return arrows

    def descend(self, refs: Iterable[NodeRef]) -> None:
        for _ in range(DEEPEST):
            followed: Counter[tuple[NodeRef, str]] = Counter()
            arrows, refs = self.add(refs), []
            for arrow in arrows:
                followed[arrow.source, arrow.relation] += 1
                if arrow.relation in DOWN and followed[arrow.source, arrow.relation] <= FAN:
                    refs.append(arrow.target)

    def to_json(self) -> dict[str, Any]:
        nodes = [_item_node(item) for item in self._items.values()]
        for label, ids in subgraph.by_label(ref for ref in self.refs if ref.label != "Item").items():
            for row in subgraph.describe(self._graph, label, ids):
                project, time = self._graph.project_names.get(row["project_id"]), row["first_at"]
                node = {"id": row["id"], "kind": label.lower(), "group": "raw", "text": row["name"] or ""}
                nodes.append(node | {"project": project, "session": row["session"], "time": time and iso(time)})
        facts = sorted((a for a in self.arrows if a.fact), key=lambda arrow: arrow.target not in self.refs)
        arrows = [*(arrow for arrow in self.arrows if not arrow.fact), *facts[:MOST_FACTS]]
        edges = [arrow._asdict() | {"source": arrow.source.id, "target": arrow.target.id} for arrow in arrows]
        return {"nodes": nodes, "edges": [{name: value for name, value in e.items() if value} for e in edges]}


def _item_node(item: Item) -> dict[str, Any]:
    node = {**item.to_json(), "text": item.text[: walk.EXCERPT], "until": item.until and iso(item.until)}
    node.pop("evidence", None)
    if isinstance(item, Principle):
        history = [{"time": iso(version.at), "status": version.status} for version in item.history]
        return node | {"time": history[0]["time"], "history": history}
    if isinstance(item, Decision):
        return node | {"label": item.topic and item.choice}
    if isinstance(item, Seed):
        return node | {"label": next((step["label"] for step in item.path if step["kind"] == "entity"), None)}
    return node | {"label": item.day if isinstance(item, Meditation) else None}


@op
def atlas(store: Store, *, project: str | None = None) -> dict[str, Any]:
    """The strongest principles and the latest of everything else, each with the way down to its conversations."""
    project_id, piece = store.projects.id_of(project), Piece(store)
    principles = [one for one in verdicts.listed(store, project_id) if one.status not in ("rejected", "deprecated")]
    principles.sort(key=lambda one: (not one.is_live, -one.sessions, -one.confidence))
    roots: list[Item] = [*principles[:PRINCIPLES]]
    for kind, most in LATEST.items():
        roots += items.select(store.graph, kind, project_id=project_id, newest=most)
    piece.descend(NodeRef("Item", item.id) for item in roots)
    arrows = piece.arrows
    while arrows and (room := ROOMY - len(piece.refs)) > 0:
        arrows = piece.add([a.target for a in arrows if a.relation == "NEXT" and a.target not in piece.refs][:room])
    mentioned = Counter(arrow.target for arrow in piece.arrows if arrow.relation == "MENTIONS")
    piece.add(ref for ref, times in mentioned.most_common(SHARED_ENTITIES) if times > 1)
    return piece.to_json()


@op
def atlas_around(
    store: Store, *, id: str, shown: Annotated[list[str], Field(max_length=5000)] | None = None
) -> dict[str, Any]:
    """A node, the way down from it, and its next few neighbours that are not `shown` yet."""
    if not (node := walk.find(store.graph, id)):
        raise NotFound("This is not in the graph. It may have been forgotten: reload the page.")
    ref, piece = NodeRef(node.label, node.id), Piece(store)
    piece.descend([ref])
    known = {*(shown or ()), *(one.id for one in piece.refs)}
    onward = [arrow.target for arrow in piece.arrows if arrow.source == ref and arrow.target.id not in known]
    neighbours = list(dict.fromkeys([*onward, *subgraph.arriving(store.graph, ref, known, STEP + 1)]))
    piece.add(neighbours[:STEP])
    return piece.to_json() | {"more": len(neighbours) > STEP}


def _bars(sessions: Sequence[dict[str, Any]], hit: Collection[str | None], most: int) -> list[dict[str, Any]]:
    """Consecutive sessions in runs of nearly equal length."""
    count = min(most, len(sessions))
    runs = (sessions[n * len(sessions) // count : (n + 1) * len(sessions) // count] for n in range(count))
    return [
        {"time": iso(run[0]["first_at"]), "sessions": len(run), "said_in": sum(one["session"] in hit for one in run)}
        for run in runs
    ]


@op
def rates(store: Store, *, ids: Annotated[list[str], Field(max_length=100)]) -> dict[str, Any]:
    """For each principle: how often the person had to say it, before it went live and after."""
    every, found = episodes.sessions(store.graph), {}
    for principle in (verdicts.get(store, one) for one in ids):
        hit = {episode.session for episode in episodes.by_id(store.graph, principle.sources)}
        sessions, since = [one for one in every if principle.covers(one["project_id"])], principle.live_since
        split = sum(since is None or one["first_at"] <= since for one in sessions)
        run = [one["session"] in hit for one in sessions]
        share = min(max(round(BARS * split / max(len(sessions), 1)), BARS // 4), BARS - BARS // 4)
        found[principle.id] = {
            "live_since": since and iso(since),
            "before": _bars(sessions[:split], hit, share),
            "after": _bars(sessions[split:], hit, BARS - share),
            "trend": trends.compare(run[:split][-200:], run[split:][-200:]),
        }
    return found
