"""Arguments and results in the shapes of Graphiti's MCP server."""

from dataclasses import dataclass
from typing import Literal, TypedDict


class GraphitiFact(TypedDict):
    uuid: str
    name: str
    fact: str
    source_node_uuid: str
    target_node_uuid: str
    group_id: str
    created_at: str
    valid_at: str | None
    invalid_at: str | None
    expired_at: str | None
    episodes: list[str]
    attributes: dict[str, str]


class GraphitiNode(TypedDict):
    uuid: str
    name: str
    labels: list[str]
    created_at: str
    summary: str
    group_id: str
    attributes: dict[str, str]


class GraphitiEpisode(TypedDict):
    uuid: str
    name: str
    content: str
    created_at: str
    group_id: str
    source: str
    source_description: str


class GraphitiContents(TypedDict):
    nodes: list[GraphitiNode]
    edges: list[GraphitiFact]


class GraphitiSummary(TypedDict):
    """Of a saga or a community."""

    uuid: str
    name: str
    summary: str


class GraphitiCommunity(GraphitiSummary):
    group_id: str


class GraphitiCommunities(TypedDict):
    community_count: int
    edge_count: int
    communities: list[GraphitiCommunity]


@dataclass(frozen=True, kw_only=True)
class Addition:
    """An episode as `add_memory` describes it, redacted."""

    name: str
    text: str
    group: str = "raw"
    source: Literal["text", "json", "message"] = "text"
    description: str = ""
    uuid: str | None = None
    time: str | None = None
    saga: str | None = None
