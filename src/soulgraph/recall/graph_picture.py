"""Chooses the pieces of the graph that the web page draws."""

from collections import Counter
from collections.abc import Iterable, Sequence

from soulgraph.core.errors import NotFound
from soulgraph.core.items import Decision, Item, Meditation, Principle, Seed
from soulgraph.core.kinds import KNOWLEDGE, Kind
from soulgraph.core.times import iso
from soulgraph.graph import items, subgraph, threads, walk
from soulgraph.graph.subgraph import DrawnEdge, NodeRef
from soulgraph.protocol.results.memory import GraphPiece
from soulgraph.recall import session_pages
from soulgraph.recall.explore import edge_json
from soulgraph.reflection.principles import verdicts
from soulgraph.store.store import Store

# The opening picture holds about as many labels as fit on a laptop's screen.
PRINCIPLES = 9
LATEST: dict[Kind, int] = {"decision": 8, "lesson": 2, "fact": 2, "insight": 1, "seed": 1}
PER_SESSION = 2  # items of one kind, so that a day of planning does not crowd out the rest
LOOKED_AT = 200  # of each kind, the latest
QUOTES = 3  # messages drawn for a principle, a meditation or a seed; the other kinds get one
FEWEST_LABELS = 12  # a picture with fewer conclusions than this is filled up with the latest sessions
FAN = 4  # edges of one relation that are followed from each node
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
        sessions = threads.by_id(self._graph, (ref.id for ref in self.refs if ref.label == "Session"))
        titles = {one["id"]: one["title"] for one in session_pages.described(self._graph, sessions)}
        nodes = [node | {"label": titles[node["id"]]} if node["id"] in titles else node for node in nodes]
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
        return node | {"label": _decision_label(item)}
    if isinstance(item, Seed):
        return node | {"label": next((step["label"] for step in item.path if step["kind"] == "entity"), None)}
    return node | {"label": item.day if isinstance(item, Meditation) else None}


def _decision_label(decision: Decision) -> str | None:
    """Return a label for a decision whose text does not open with what was chosen."""
    if decision.how == "answered":  # the text opens with the agent's question
        return decision.text.partition(" → ")[2] or decision.choice
    return decision.choice if decision.topic and decision.heading_length else None


def opening(store: Store, project_id: str | None) -> GraphPiece:
    """The strongest principles and the latest other conclusions, each with a few messages, their sessions and projects.

    The patterns and signals in between are left for `around`, since they only repeat the words at either end.
    """
    principles = [one for one in verdicts.listed(store, project_id) if one.status not in ("rejected", "deprecated")]
    principles.sort(key=lambda one: (not one.is_live, -one.sessions, -one.confidence))
    roots: list[Item] = [*principles[:PRINCIPLES]]
    for kind, most in LATEST.items():
        roots += _spread(items.select(store.graph, kind, project_id=project_id, newest=LOOKED_AT))[:most]
    piece = Subgraph(store)
    piece.add(NodeRef("Item", item.id) for item in roots)
    drawn = {(edge.source, edge.target) for edge in piece.edges}
    quotes = [
        (NodeRef("Item", item.id), NodeRef("Item", key))
        for item in roots
        for key in item.sources[-(1 if item.kind in KNOWLEDGE else QUOTES) :]
    ]
    piece.edges += [DrawnEdge(item, "CITES", quote) for item, quote in quotes if (item, quote) not in drawn]
    piece.descend(quote for _, quote in quotes)
    if (room := FEWEST_LABELS - len(roots)) > 0:
        piece.descend(NodeRef("Session", one.id) for one in threads.main(store.graph, project_id)[:room])
    if not piece.refs:  # only saved memories and documents
        latest = items.select(store.graph, "episode", project_id=project_id, newest=FEWEST_LABELS)
        piece.descend(NodeRef("Item", item.id) for item in latest)
    return piece.to_json()


def _spread(found: Sequence[Item]) -> list[Item]:
    """Return the items newest first, without repeated decisions, and only a few from each session."""
    taken: Counter[str] = Counter()
    kept = []
    for item in reversed(found):
        if not (isinstance(item, Decision) and item.repeats):
            taken[item.session or item.id] += 1
            if taken[item.session or item.id] <= PER_SESSION:
                kept.append(item)
    return kept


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
