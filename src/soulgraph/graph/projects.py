"""Project nodes."""

from soulgraph.core.messages import Project
from soulgraph.graph.connection import Graph

# Follows the write of a project with a new name, in the same query, so that no copy of the old name can be left.
_RENAME_COPIES = """WITH p MATCH (n:Item) WHERE n.project_id = $id AND n.kind <> 'episode' SET n.project = $name
    WITH count(n) AS renamed MATCH ()-[e:RELATES_TO]->() WHERE e.decided_in = $id SET e.project = $name"""


def load(graph: Graph) -> list[Project]:
    """Return every stored project, and refresh `graph.project_names`."""
    nodes = [row["p"] for row in graph.query("MATCH (p:Project) RETURN properties(p) AS p")]
    graph.project_names = {node["uuid"]: node["name"] for node in nodes}
    return [Project(node["uuid"], node["name"], tuple(node["aliases"]), node["isolated"]) for node in nodes]


def write(graph: Graph, project: Project) -> None:
    cypher = "MERGE (p:Project {uuid: $id}) SET p.name = $name, p.aliases = $aliases, p.isolated = $isolated"
    is_renamed = graph.project_names.get(project.id, project.name) != project.name
    graph.query(
        f"{cypher} {_RENAME_COPIES}" if is_renamed else cypher,
        id=project.id,
        name=project.name,
        aliases=list(project.aliases),
        isolated=project.isolated,
    )
    graph.project_names[project.id] = project.name
