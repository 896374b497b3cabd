"""The tools by which the agent records what it is taught, and reads the history when the person asks."""

from typing import Annotated, Any, TypedDict

from mcp.server import MCPServer
from pydantic import Field, SkipValidation

from soulgraph.mcp_server.tool_parts import READS, WRITES
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.protocol.results.reading import ReadingOutcome, UnreadProject
from soulgraph.reflection.reading.instructions import IN_TURN
from soulgraph.reflection.reading.operations import Operation

TASKS_PER_SUBAGENT = 4  # few enough to leave room in its context window
# Clients otherwise show only the tool's name, and the agent would need a call to fetch it first.
_ALWAYS_LOADED = {"anthropic/alwaysLoad": True}

PLAN = f"""\
Have the person's history read for soulgraph. The material is long, so keep it out of this conversation: if you can \
start sub-agents, do not fetch it yourself. Start one for each project listed, in that order and up to three at once, \
with this brief:

  "Call soulgraph's `learn` tool with project=NAME and task=true. Do as its instructions say, judging by reading, and \
send your operations to soulgraph's `record` tool with the task's id. Repeat until nothing is left, but stop after \
{TASKS_PER_SUBAGENT} tasks. Report only how many prompts are left."

While a project has prompts left, start a fresh sub-agent on it, never two at once. Last, start one with no project, \
for what remains. Then show the person the live rules from the `principles` tool in a short list, and tell them that \
`soulgraph review` keeps or drops them."""


class Recorded(TypedDict):
    recorded: list[str]
    refused: list[str]


def _plan(projects: list[UnreadProject]) -> str:
    if not projects:
        return "soulgraph has no unread conversation or rule file."
    rows = [
        f"- {one['name']} (project={one['id']}): {one['prompts']} prompts, about {one['calls']} tasks"
        for one in projects
        if one["id"]
    ]
    return "\n".join([PLAN, "", *rows])


def _summarize(outcome: ReadingOutcome, *, is_task: bool) -> Recorded:
    if is_task:
        recorded = [f"{count} {action}" for action, count in outcome["applied"].items()]
    else:
        recorded = [
            f"{one['action']} {one['target'][:8]}" + (f": now {one['status']}" if one["status"] else "")
            for one in outcome["changes"]
        ]
    return Recorded(recorded=recorded, refused=outcome["refused"])


def register(server: MCPServer, call: Call) -> None:
    # The applier checks each operation by itself, so that one that is malformed does not fail the others.
    @server.tool(description=IN_TURN, annotations=WRITES, meta=_ALWAYS_LOADED)
    def record(operations: list[SkipValidation[Operation]], task: str | None = None) -> Recorded:
        given: list[Any] = operations
        return _summarize(call(ops.record, operations=given, task=task), is_task=bool(task))

    @server.tool(annotations=READS, structured_output=False)
    def learn(
        project: str | None = None,
        task: Annotated[bool, Field(description="Get the next task (long), not the plan.")] = False,
    ) -> str:
        """When the person asks you to read, or learn from, their past conversations: what is unread, and how."""
        if not task:
            found = call(ops.unread_here)
            return _plan([one for one in found if project in (None, one["id"], one["name"])])
        handed = call(ops.next_task, project=project)
        if not handed:
            return "Nothing is left to read."
        closing = f'Send your operations, or an empty list, to the `record` tool with task="{handed["task"]}".'
        left = f"The project has {handed['prompts_left']} unread prompts, these included."
        return "\n\n".join([handed["instructions"], handed["material"], f"{closing} {left}"])

    @server.prompt(name="learn")
    def learn_prompt() -> str:
        """Read your past conversations for rules, decisions, facts and lessons."""
        return f"Please read my history for soulgraph.\n\n{_plan(call(ops.unread_here))}"
