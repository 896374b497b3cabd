"""The 13 tools of Graphiti's MCP server, with its names, arguments and results. See `soulgraph.graphiti_tools`."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.times import parse_time
from soulgraph.mcp_server.confirmation import Question, ask, ask_to_forget, refusal_of
from soulgraph.mcp_server.tool_parts import DESTROYS, READS, WRITES
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.protocol.results.graphiti import Addition

type Result = dict[str, Any]
type Tool = Callable[..., Result]
Groups = str | list[str] | None

DEFAULT_GROUP = "raw"
MAY_USE_MODEL = WRITES.model_copy(update={"open_world_hint": True})


def _group_list(groups: Groups) -> list[str] | None:
    if not groups:
        return None
    return [groups] if isinstance(groups, str) else list(groups)


def _source_type(source: str) -> Literal["json", "message", "text"]:
    if source.lower() == "json":
        return "json"
    return "message" if source.lower() == "message" else "text"


def _between(time: str | None, after: str | None, before: str | None) -> bool:
    if not (after or before):
        return True
    low = parse_time(after) if after else float("-inf")
    high = parse_time(before) if before else float("inf")
    return time is not None and low <= parse_time(time) <= high


def _found(name: str, found: list[Any]) -> Result:
    return {"message": f"Found {len(found)} {name}." if found else f"No {name} found.", name: found}


def _tool(server: MCPServer, annotations: ToolAnnotations) -> Callable[[Tool], None]:
    """Return a decorator that registers a tool.

    A failure becomes an ordinary result with the key `error`, as Graphiti's clients expect.
    """

    def add(function: Tool) -> None:
        @functools.wraps(function)
        def answer(**arguments: Any) -> Result:
            try:
                return function(**arguments)
            except (ToolError, SoulgraphError) as error:
                return {"error": str(error)}

        server.tool(annotations=annotations)(answer)

    return add


def register(server: MCPServer, call: Call) -> None:
    _register_writing_tools(server, call)
    _register_reading_tools(server, call)
    _register_deleting_tools(server, call)


def _register_writing_tools(server: MCPServer, call: Call) -> None:
    @_tool(server, WRITES)
    def add_memory(
        name: str,
        episode_body: str,
        group_id: str | None = None,
        source: str = "text",
        source_description: str = "",
        uuid: str | None = None,
        reference_time: str | None = None,
        excluded_entity_types: list[str] | None = None,
        custom_extraction_instructions: str | None = None,
        previous_episode_uuids: list[str] | None = None,
        update_communities: bool = False,
        saga: str | None = None,
        saga_previous_episode_uuid: str | None = None,
    ) -> dict[str, Any]:
        """Remember an episode. It is on disk and searchable when this returns. `source` is text, json or message.

        Episodes of a `saga` are ordered by time. The arguments that steer extraction are accepted and have no effect.
        """
        name, text, description = call(ops.redacted, texts=[name, episode_body, source_description])
        new = Addition(
            name=name,
            text=text,
            description=description,
            group=group_id or DEFAULT_GROUP,
            source=_source_type(source),
            uuid=uuid,
            time=reference_time,
            saga=saga,
        )
        stored = call(ops.graphiti_add, new=new)
        return {"message": f"Episode '{name}' is stored in the group '{new.group}'.", "uuid": stored}

    @_tool(server, WRITES)
    def add_triplet(
        source_node_name: str,
        edge_name: str,
        fact: str,
        target_node_name: str,
        group_id: str | None = None,
        source_node_uuid: str | None = None,
        target_node_uuid: str | None = None,
    ) -> dict[str, Any]:
        """Add one fact between two entities, creating those that do not exist."""
        source, relation, text, target = call(ops.redacted, texts=[source_node_name, edge_name, fact, target_node_name])
        added = call(
            ops.graphiti_triplet,
            group=group_id or DEFAULT_GROUP,
            relation=relation,
            fact=text,
            source=(source, source_node_uuid),
            target=(target, target_node_uuid),
        )
        return {"message": "The triplet is stored.", **added}

    @_tool(server, MAY_USE_MODEL)
    def summarize_saga(saga_name: str, group_id: str | None = None) -> dict[str, Any]:
        """Summarise the episodes of a saga. Needs a language model."""
        return {"message": "Summarised.", **call(ops.graphiti_saga, group=group_id or DEFAULT_GROUP, name=saga_name)}

    @_tool(server, MAY_USE_MODEL)
    def build_communities(group_ids: Groups = None) -> dict[str, Any]:
        """Find clusters of related entities, and summarise the largest. Needs a language model."""
        built = call(ops.graphiti_communities, groups=_group_list(group_ids))
        return {"message": f"Built {built['community_count']} communities.", **built}


def _register_reading_tools(server: MCPServer, call: Call) -> None:
    @_tool(server, READS)
    def search_nodes(
        query: str,
        group_ids: Groups = None,
        max_nodes: int = 10,
        entity_types: list[str] | None = None,
        center_node_uuid: str | None = None,
    ) -> dict[str, Any]:
        """Find entities and memories, in every group unless some are named. `entity_types` filters by label."""
        found = call(
            ops.graphiti_nodes, query=query, groups=_group_list(group_ids), limit=max_nodes, center=center_node_uuid
        )
        kept = [node for node in found if not entity_types or set(entity_types) & set(node["labels"])]
        return _found("nodes", kept[:max_nodes])

    @_tool(server, READS)
    def search_memory_facts(
        query: str,
        group_ids: Groups = None,
        max_facts: int = 10,
        center_node_uuid: str | None = None,
        edge_types: list[str] | None = None,
        valid_at_after: str | None = None,
        valid_at_before: str | None = None,
        invalid_at_after: str | None = None,
        invalid_at_before: str | None = None,
    ) -> dict[str, Any]:
        """Find facts and memories, in every group unless some are named. One with `invalid_at` no longer holds."""
        found = call(
            ops.graphiti_facts, query=query, groups=_group_list(group_ids), limit=max_facts, center=center_node_uuid
        )
        kept = [
            fact
            for fact in found
            if (not edge_types or fact["name"] in edge_types)
            and _between(fact["valid_at"], valid_at_after, valid_at_before)
            and _between(fact["invalid_at"], invalid_at_after, invalid_at_before)
        ]
        return _found("facts", kept[:max_facts])

    @_tool(server, READS)
    def get_episodes(group_ids: Groups = None, max_episodes: int = 10) -> dict[str, Any]:
        """The latest episodes, newest first."""
        return _found("episodes", call(ops.graphiti_episodes, groups=_group_list(group_ids), limit=max_episodes))

    @_tool(server, READS)
    def get_entity_edge(uuid: str) -> dict[str, Any]:
        """One fact, by its uuid."""
        return {**call(ops.graphiti_fact, uuid=uuid)}

    @_tool(server, READS)
    def get_episode_entities(episode_uuids: list[str]) -> dict[str, Any]:
        """The entities that these episodes mention, and the facts that rest on them."""
        found = call(ops.graphiti_contents, uuids=episode_uuids)
        return {"message": f"Found {len(found['nodes'])} nodes and {len(found['edges'])} edges.", **found}

    @_tool(server, READS)
    def get_status() -> dict[str, Any]:
        """Whether the server can reach its database."""
        try:
            call(ops.ping)
        except ToolError as error:
            return {"status": "error", "message": str(error)}
        return {"status": "ok", "message": "soulgraph is running, and its database answers."}


def _register_deleting_tools(server: MCPServer, call: Call) -> None:
    def asking(uuid: str, context: Context[Any, Any]) -> Question:
        if item := call(ops.graphiti_item, uuid=uuid):
            return ask_to_forget(context, call(ops.forget, id=item))
        fact = call(ops.graphiti_fact, uuid=uuid)
        return ask(context, f'Delete this fact?\n"{fact["fact"][:300]}"', f"soulgraph forget {fact['episodes'][0]}")

    def delete(uuid: str, refusal: str | None) -> Result:
        if refusal:
            return {"error": refusal}
        if item := call(ops.graphiti_item, uuid=uuid):
            call(ops.forget, id=item, confirm=True)
            call(ops.purge)
        else:
            call(ops.graphiti_delete_edge, uuid=uuid)
        return {"message": f"Deleted {uuid}."}

    @_tool(server, DESTROYS)
    def delete_episode(uuid: str, refusal: Annotated[str | None, refusal_of(asking)]) -> dict[str, Any]:
        """Erase an episode, and all that was derived from it. The person is asked to confirm."""
        return delete(uuid, refusal)

    @_tool(server, DESTROYS)
    def delete_entity_edge(uuid: str, refusal: Annotated[str | None, refusal_of(asking)]) -> dict[str, Any]:
        """Erase a fact, or the memory that stands in for one. The person is asked to confirm."""
        return delete(uuid, refusal)

    def asking_to_clear(group_ids: Groups, context: Context[Any, Any]) -> Question:
        groups = _group_list(group_ids) or [DEFAULT_GROUP]
        number = call(ops.graphiti_clear, groups=groups)
        return ask(context, f"Erase the {number} memories added to {', '.join(groups)}?", "soulgraph forget")

    @_tool(server, DESTROYS)
    def clear_graph(
        refusal: Annotated[str | None, refusal_of(asking_to_clear)], group_ids: Groups = None
    ) -> dict[str, Any]:
        """Erase all that these tools added to the groups, but no conversation. The person is asked to confirm."""
        if refusal:
            return {"error": refusal}
        number = call(ops.graphiti_clear, groups=_group_list(group_ids) or [DEFAULT_GROUP], confirm=True)
        call(ops.purge)
        return {"message": f"Erased {number} memories. Captured conversations are erased with `soulgraph forget`."}
