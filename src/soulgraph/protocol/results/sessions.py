"""Results for reading whole sessions."""

from typing import TypedDict

from soulgraph.core.items import ItemJson
from soulgraph.core.messages import Outcome


class SessionJson(TypedDict):
    """One thread of a session: its main conversation, or a sub-agent's."""

    id: str
    session: str | None
    project: str | None
    time: str
    last: str  # the time of its last message
    title: str  # the start of its first prompt
    messages: int
    is_subagent: bool


class SessionList(TypedDict):
    sessions: list[SessionJson]
    page: int
    pages: int


class ToolCallJson(TypedDict):
    tool: str
    what: str  # the command, or the file
    outcome: Outcome
    error: str | None


class TurnJson(ItemJson):
    is_cut: bool  # `text` is only the start of the message
    calls: list[ToolCallJson]  # those made after it, and before the next message


class SessionPage(TypedDict):
    session: SessionJson
    turns: list[TurnJson]
    page: int
    pages: int
    threads: list[SessionJson]  # the main conversation of a sub-agent, or the sub-agents started on this page
