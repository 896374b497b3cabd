"""The 15 tools of claude-soul, with its names and arguments. As there, each answers in text."""

from collections.abc import Callable, Iterable
from typing import Annotated, Final, Literal, NotRequired, TypedDict, cast

from mcp.server import MCPServer
from mcp.types import ToolAnnotations
from pydantic import Field

from soulgraph.core.items import ItemJson
from soulgraph.core.kinds import Kind
from soulgraph.mcp_server.tool_parts import DESTROYS, READS, WRITES
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.protocol.results.cognition import FrameworkChanges, FrameworkJson, JournalDay
from soulgraph.protocol.results.memory import SearchResult
from soulgraph.protocol.results.store import DaemonStatus

MemoryCategory = Literal["decision", "preference", "fact", "episode", "lesson", "architecture", "framework", "general"]
Days = Annotated[int, Field(ge=1, le=366)]
File = Annotated[
    str,
    Field(
        description="SOUL.md, SHADOW.md, STATE.md, STORY.md, CORRECTIONS.md, FRAMEWORKS.md, BONDS.md, MORTAL.md, "
        "GROWTH.md, PRINCIPLES.md or EDGES.md"
    ),
]

EXCERPT_LENGTH = 600
CANDIDATES = 50  # how many results are fetched before they are filtered by category
# A saved memory's text starts with the name of its category. Derived items get a category from their kind.
KINDS: dict[str, tuple[Kind, ...]] = {
    "decision": ("decision",),
    "preference": ("principle",),
    "lesson": ("insight", "pattern"),
}
_JOURNAL_PARTS: Final = ("summary", "goal", "result", "failed", "next")
COUNTED: Final = (
    "episodes",
    "decisions",
    "principles",
    "patterns",
    "insights",
    "seeds",
    "signals",
    "entities",
    "projects",
)


class ReportedSignal(TypedDict):
    type: str
    evidence: str
    confidence: NotRequired[Annotated[float, Field(ge=0, le=1)]]


def _label(category: str) -> str:
    return "" if category == "general" else f"{category.title()}: "


def _is_in_category(category: str, item: ItemJson) -> bool:
    if item.get("via") == "saved":
        return item["text"].startswith(_label(category))
    return category == "episode"


def _memories(found: Iterable[ItemJson]) -> str:
    def line(item: ItemJson) -> str:
        invalid_at = cast(SearchResult, item).get("invalid_at")
        ended = f"no longer holds since {invalid_at[:10]}" if invalid_at else None
        about = ", ".join(filter(None, [item["time"][:10], item["project"], item["role"] or item["kind"], ended]))
        return f"- [{about}] {' '.join(item['text'][:EXCERPT_LENGTH].split())} ({item['id']})"

    return "\n".join(map(line, found)) or "No memories found."


def _journal(days: Iterable[JournalDay]) -> str:
    lines = []
    for day in days:
        for session in day["sessions"]:
            lines.append(f"## {day['day']} {session['project'] or ''}".strip())
            lines += [f"{name.title()}: {session[name]}" for name in _JOURNAL_PARTS if session[name]]
    return "\n".join(lines) or "No journal entries."


def _framework(one: FrameworkJson) -> str:
    return f"{one['text']}\n{one['summary']} ({one['id']})"


def _changes(result: FrameworkChanges, otherwise: str, problem: str | None = None) -> str:
    return ("\n".join(result["changes"]) or otherwise) + (f"\nThe model was not used: {problem}" if problem else "")


def _counts(status: DaemonStatus) -> str:
    return "\n".join(f"{name.title()}: {status[name]:,}" for name in COUNTED)


def _tool(server: MCPServer, annotations: ToolAnnotations) -> Callable[[Callable[..., str]], object]:
    return server.tool(annotations=annotations, structured_output=False)


def register(server: MCPServer, call: Call) -> None:
    _register_soul_tools(server, call)
    _register_memory_tools(server, call)


def _register_soul_tools(server: MCPServer, call: Call) -> None:
    @_tool(server, READS)
    def soul_context(mode: Literal["slim", "full"] = "full") -> str:
        """The person's principles, soul files and frameworks. `slim` leaves out the open threads."""
        return call(ops.soul_context, mode=mode) or "Nothing has been learned yet."

    @_tool(server, READS)
    def soul_activate(message: str) -> str:
        """The principles, frameworks and memories that bear on this message."""
        return call(ops.recall, query=message)["context"] or "Nothing bears on this message."

    @_tool(server, READS)
    def soul_framework(name: str) -> str:
        """One way of working and its evidence, by its id or a part of its text."""
        return "\n\n".join(map(_framework, call(ops.frameworks, name=name)))

    @_tool(server, WRITES)
    def soul_signal(signals: list[ReportedSignal]) -> str:
        """Report what the person's turns showed, such as a correction, gratitude, confusion or success."""
        return _changes(call(ops.self_report, signals=signals), f"Recorded {len(signals)} signals.")

    @_tool(server, READS)
    def soul_read(file: File) -> str:
        """Read a soul file."""
        return call(ops.soul_read, file=file)["text"] or f"{file} is empty."

    @_tool(server, DESTROYS)
    def soul_write(file: File, content: str) -> str:
        """Replace a soul file; its earlier text is kept as history. STATE.md and FRAMEWORKS.md cannot be written."""
        return f"Wrote {call(ops.soul_write, file=file, content=content)['file']}."

    @_tool(server, READS)
    def soul_status() -> str:
        """What has been learned so far, and how the frameworks stand."""
        return "\n\n".join([_counts(call(ops.status)), *map(_framework, call(ops.frameworks))])

    @_tool(server, WRITES)
    def soul_reflect(tier: Literal["quick", "deep", "meta"]) -> str:
        """Weigh the frameworks against recent signals (quick), against many (deep), or review reflection (meta)."""
        result = call(ops.reflect_tier, tier=tier)
        return _changes(result, "Reflected; nothing changed.", result["model_error"])

    @_tool(server, WRITES)
    def soul_self_evaluate(summary: str) -> str:
        """Record your own view of how the work went. It weighs half as much as the person's."""
        return _changes(call(ops.self_evaluate, summary=summary), "Recorded.")


def _register_memory_tools(server: MCPServer, call: Call) -> None:
    def search(query: str, project: str | None, limit: int, kind: Kind | None = None) -> list[SearchResult]:
        return call(ops.search, query=query, project=project, limit=limit, kind=kind)["results"]

    @_tool(server, READS)
    def memory_search(
        query: str,
        category: MemoryCategory | None = None,
        project: str | None = None,
        topK: Annotated[int, Field(ge=1, le=CANDIDATES)] = 5,
    ) -> str:
        """Search the memory by meaning and keyword, in every project unless one is named."""
        if not category:
            return _memories(search(query, project, topK))
        words = query if category == "episode" else _label(category) + query
        found = [item for item in search(words, project, CANDIDATES, "episode") if _is_in_category(category, item)]
        for kind in KINDS.get(category, ()):
            found += search(query, project, topK, kind)
        return _memories(found[:topK])

    @_tool(server, WRITES)
    def memory_save(
        content: Annotated[str, Field(pattern=r"\S")], category: MemoryCategory = "general", project: str | None = None
    ) -> str:
        """Remember something. Without a project, it belongs to all."""
        saved = call(ops.save, text=_label(category) + content, project=project, everywhere=not project)
        return f"Saved as {saved['id']}."

    @_tool(server, READS)
    def memory_journal(query: str | None = None, days: Days = 7) -> str:
        """What the sessions of the last days set out to do, and how they ended."""
        return _journal(call(ops.journal, query=query, days=days))

    @_tool(server, READS)
    def memory_recent(days: Days = 7, project: str | None = None) -> str:
        """The latest saved memories, decisions and insights."""
        return _memories(call(ops.recently_kept, days=days, project=project))

    @_tool(server, READS)
    def memory_stats() -> str:
        """How much the memory holds."""
        return _counts(call(ops.status))

    @_tool(server, READS)
    def recall(query: str) -> str:
        """All that is known about something: conversations, saved memories, decisions and principles."""
        return _memories(search(query, None, 10))
