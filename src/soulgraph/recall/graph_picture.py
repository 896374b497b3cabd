"""Chooses the pieces of the graph that the web page draws."""

from collections import Counter
from collections.abc import Iterable, Sequence

from soulgraph.core.errors import NotFound
from soulgraph.core.items import Decision, Item, Meditation, Principle, Seed
from soulgraph.core.kinds import Kind
from soulgraph.core.times import iso
from soulgraph.graph import items, subgraph, walk
from soulgraph.graph.subgraph import DrawnEdge, NodeRef
from soulgraph.protocol.results.memory import GraphPiece
from soulgraph.recall.explore import edge_json
from soulgraph.reflection.principles import verdicts
from soulgraph.store.store import Store

# The opening picture holds about as many labels as fit on a laptop's screen.
PRINCIPLES = 10
LATEST: dict[Kind, int] = {"decision": 12, "insight": 2, "seed": 3, "episode": 8}
FAN = 4  # edges of one relation that are followed from each node
SHARED_ENTITIES = 20
FULL = 130  # nodes; a smaller picture is filled up with the turns that followed
STEP = 12  # neighbours that one expansion adds
MOST_FACTS = 500
TO_EVIDENCE = ("PROMOTED_FROM", "EVIDENCE", "SAID_IN", "DRAWS_ON")
# These lead from a conclusion down to its conversations, and on to their projects.
DOWN = (*TO_EVIDENCE, "CITES", "SUPERSEDES", "IN")
DEEPEST = 6  # principle, pattern, signal, episode, session, project


class Subgraph:
    """Some nodes, with every edge that leaves them. The page draws an edge once it has both ends."""

    def __init__(self, store: Store) -> None:
        self._graph = store.graph
        self.refs: dict[NodeRef, None] = {}
        self.edges: list[DrawnEdge] = []
        self._items: dict[str, Item] = {}

    def add(self, refs: Iterable[NodeRef]) -> list[DrawnEdge]:
        """Add nodes, and return the edges that leave those that are new."""
        new = [ref for ref in dict.fromkeys(refs) if ref not in self.refs]
        self.refs |= dict.fromkeys(new)
        edges = subgraph.leaving(self._graph, new)
        has_evidence = {edge.source.id for edge in edges if edge.relation in TO_EVIDENCE}
        for item in items.by_id(self._graph, (ref.id for ref in new if ref.label == "Item")):
            self._items[item.id] = item
            if item.id not in has_evidence:  # such as a principle that was said once, and so has no pattern
                node = NodeRef("Item", item.id)
                edges += [DrawnEdge(node, "CITES", NodeRef("Item", one)) for one in reversed(item.sources)]
        self.edges += edges
        return edges

    def descend(self, refs: Iterable[NodeRef]) -> None:
        """Add these nodes and those that `DOWN` edges lead to, following at most `FAN` of each relation from a node."""
        for _ in range(DEEPEST):
            followed: Counter[tuple[NodeRef, str]] = Counter()
            edges, refs = self.add(refs), []
            for edge in edges:
                followed[edge.source, edge.relation] += 1
                if edge.relation in DOWN and followed[edge.source, edge.relation] <= FAN:
                    refs.append(edge.target)

    def to_json(self) -> GraphPiece:
        nodes = [_item_node(item) for item in self._items.values()]
        for label, ids in subgraph.by_label(ref for ref in self.refs if ref.label != "Item").items():
            for row in subgraph.describe(self._graph, label, ids):
                project, time = self._graph.project_names.get(row["project_id"]), row["first_at"]
                node = {"id": row["id"], "kind": label.lower(), "group": "raw", "text": row["name"] or ""}
                nodes.append(node | {"project": project, "session": row["session"], "time": time and iso(time)})
        facts = sorted((edge for edge in self.edges if edge.fact), key=lambda edge: edge.target not in self.refs)
        drawn = [*(edge for edge in self.edges if not edge.fact), *facts[:MOST_FACTS]]
        fields = [edge._asdict() | {"source": edge.source.id, "target": edge.target.id} for edge in drawn]
        return {"nodes": nodes, "edges": [edge_json(one) for one in fields]}


def _item_node(item: Item) -> dict[str, object]:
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


def opening(store: Store, project_id: str | None) -> GraphPiece:
    """The strongest principles and the latest of everything else, each with the way down to its conversations."""
    piece = Subgraph(store)
    principles = [one for one in verdicts.listed(store, project_id) if one.status not in ("rejected", "deprecated")]
    principles.sort(key=lambda one: (not one.is_live, -one.sessions, -one.confidence))
    roots: list[Item] = [*principles[:PRINCIPLES]]
    for kind, most in LATEST.items():
        roots += items.select(store.graph, kind, project_id=project_id, newest=most)
    piece.descend(NodeRef("Item", item.id) for item in roots)
    edges = piece.edges
    while edges and (room := FULL - len(piece.refs)) > 0:
        following = [edge.target for edge in edges if edge.relation == "NEXT" and edge.target not in piece.refs]
        edges = piece.add(following[:room])
    mentioned = Counter(edge.target for edge in piece.edges if edge.relation == "MENTIONS")
    piece.add(ref for ref, times in mentioned.most_common(SHARED_ENTITIES) if times > 1)
    return piece.to_json()


def around(store: Store, node_id: str, shown: Sequence[str]) -> GraphPiece:
    """A node, the way down from it, and its next few neighbours that are not `shown` yet."""
    if not (node := walk.find(store.graph, node_id)):
        raise NotFound("This is not in the graph. It may have been forgotten: reload the page.")
    ref, piece = NodeRef(node.label, node.id), Subgraph(store)
    piece.descend([ref])
    known = {*shown, *(one.id for one in piece.refs)}
    onward = [edge.target for edge in piece.edges if edge.source == ref and edge.target.id not in known]
    neighbours = list(dict.fromkeys([*onward, *subgraph.arriving(store.graph, ref, known, STEP + 1)]))
    piece.add(neighbours[:STEP])
    return {**piece.to_json(), "more": len(neighbours) > STEP}
