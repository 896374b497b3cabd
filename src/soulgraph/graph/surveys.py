"""Survey nodes: for each checkout of a project, what has left it."""

from typing import NamedTuple

import orjson

from soulgraph.core.surveys import Survey
from soulgraph.graph.connection import Graph


class StoredSurvey(NamedTuple):
    id: str  # stands for a device and a folder
    project_id: str
    at: float  # when a session was last seen in that folder
    survey: Survey


def load(graph: Graph) -> list[StoredSurvey]:
    rows = graph.query("MATCH (n:Survey) RETURN n.uuid AS id, n.project_id AS project_id, n.at AS at, n.data AS data")
    return [StoredSurvey(row["id"], row["project_id"], row["at"], Survey(**orjson.loads(row["data"]))) for row in rows]


def write(graph: Graph, stored: StoredSurvey) -> None:
    graph.query(
        "MERGE (n:Survey {uuid: $id}) SET n.project_id = $project_id, n.at = $at, n.data = $data",
        id=stored.id,
        project_id=stored.project_id,
        at=stored.at,
        data=orjson.dumps(stored.survey).decode(),
    )


def move(graph: Graph, source: str, target: str) -> None:
    graph.query(
        "MATCH (n:Survey) WHERE n.project_id = $source SET n.project_id = $target", source=source, target=target
    )
