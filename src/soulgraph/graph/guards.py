"""What the person decided about each principle's guard, and the log of what guards did."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from typing import Literal

from soulgraph.core.ids import make_id
from soulgraph.core.times import iso
from soulgraph.graph.connection import Graph
from soulgraph.graph.nodes import to_datetime, without_nulls
from soulgraph.protocol.results.guards import GuardEvent

LOG_LENGTH = 1000


@dataclass(frozen=True, slots=True)
class StoredGuard:
    """The stored state of one principle's guard."""

    principle: str
    state: Literal["proposed", "active", "lifted"] = "proposed"
    form: str = ""  # the guard's definition as it was accepted, in YAML
    basis: str = ""  # a digest of what the rule asked for when the form was accepted
    draft: str = ""  # a form that waits to be accepted
    once: bool = False  # the next call that breaks it goes through


def load(graph: Graph) -> list[StoredGuard]:
    nodes = (row["g"] for row in graph.query("MATCH (g:Guard) RETURN properties(g) AS g"))
    return [StoredGuard(**{f.name: node[f.name] for f in fields(StoredGuard) if f.name in node}) for node in nodes]


def write(graph: Graph, record: StoredGuard) -> None:
    row = without_nulls(asdict(record) | {"uuid": make_id("guard", record.principle), "name": "guard"})
    graph.query("MERGE (g:Guard {uuid: $id}) SET g = $row", id=row["uuid"], row=row)


def delete(graph: Graph, principles: Iterable[str]) -> None:
    for label in ("Guard", "GuardEvent"):
        graph.query(f"MATCH (g:{label}) WHERE g.principle IN $ids DETACH DELETE g", ids=list(principles))


def note(graph: Graph, principle: str, at: float, event: str, detail: str = "", session: str | None = None) -> None:
    """Add an event to the guard log, which keeps the latest `LOG_LENGTH` events."""
    row = {"principle": principle, "at": at, "name": event, "detail": detail, "session": session}
    row = without_nulls(row | {"uuid": make_id("guard event", *map(str, row.values())), "created_at": to_datetime(at)})
    graph.query("MERGE (e:GuardEvent {uuid: $id}) SET e = $row", id=row["uuid"], row=row)
    graph.query(f"MATCH (e:GuardEvent) WITH e ORDER BY e.at DESC SKIP {LOG_LENGTH} DETACH DELETE e")


def log(graph: Graph, principle: str | None = None) -> list[GuardEvent]:
    """Return the logged events of one principle's guard, or of all guards, oldest first."""
    cypher = f"""MATCH (e:GuardEvent) {"WHERE e.principle = $principle" if principle else ""}
        RETURN e.principle AS id, e.at AS at, e.name AS event, e.detail AS detail, e.session AS session ORDER BY at"""
    return [
        GuardEvent(time=iso(row["at"]), id=row["id"], event=row["event"], detail=row["detail"], session=row["session"])
        for row in graph.query(cypher, principle=principle)
    ]


def erase_log(graph: Graph, sessions: Iterable[str]) -> None:
    graph.query("MATCH (e:GuardEvent) WHERE e.session IN $sessions DETACH DELETE e", sessions=list(sessions))
