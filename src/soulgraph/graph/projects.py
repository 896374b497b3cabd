"""Project nodes."""

from soulgraph.core.messages import Project
from soulgraph.graph.connection import Graph


def load(graph: Graph) -> list[Project]:
    """Return every stored project, and refresh `graph.project_names`."""
    nodes = [row["p"] for row in graph.query("MATCH (p:Project) RETURN properties(p) AS p")]
    graph.project_names = {node["uuid"]: node["name"] for node in nodes}
    return [Project(node["uuid"], node["name"], tuple(node["aliases"]), node["isolated"]) for node in nodes]


def write(graph: Graph, project: Project) -> None:
    graph.query(
        "MERGE (p:Project {uuid: $id}) SET p.name = $name, p.aliases = $aliases, p.isolated = $isolated",
        id=project.id,
        name=project.name,
        aliases=list(project.aliases),
        isolated=project.isolated,
    )
    graph.project_names[project.id] = project.name
