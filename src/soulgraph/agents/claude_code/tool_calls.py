"""Parses the inputs and results of tool calls in Claude Code's transcripts."""

import re

from soulgraph.agents.common import machine_text, pastes
from soulgraph.core.messages import Outcome
from soulgraph.core.records import Record, label, mapping, mappings, string, text_of
from soulgraph.core.spans import Span

# Searches and the agent's own bookkeeping: a record of them would tell nothing about the work.
UNRECORDED = frozenset(
    {"BashOutput", "Glob", "Grep", "LS", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskUpdate"}
    | {"TodoRead", "TodoWrite", "ToolSearch"}
)
# How a result starts when the person rejected the call.
_REFUSALS = ("The user doesn't want to proceed", "The user doesn't want to take this action", "[Request interrupted")
_FEEDBACK_MARKS = ("the user said:\n", "The user provided the following reason for the rejection:")
_FEEDBACK_END = "\n\nNote: The user's next message"
# Feedback that the client wrote, and not the person.
_CLIENT_FEEDBACK = ("The user wants to clarify these questions", "The user has indicated they have provided enough")
# How a result starts when a hook or a permission rule denied the call.
_DENIALS = (
    "PreToolUse:",
    "Hook PreToolUse",
    "Permission to use",
    "Permission for this",
    "This command requires approval",
)
_EXIT_LINE = re.compile(r"\A(?:Error: )?Exit code -?\d+\s*")  # the client's own first line


def details(tool: str, tool_input: Record) -> dict[str, str | None]:
    """The fields of an action for this call."""
    edit = next(iter(mappings(tool_input.get("edits"))), tool_input)
    written = (
        edit.get("new_string")
        or tool_input.get("new_source")
        or (tool_input.get("content") if tool == "Write" else None)
    )
    return {
        "command": string(tool_input.get("command") or tool_input.get("skill")) or None,
        "path": label(tool_input.get("file_path") or tool_input.get("notebook_path")),
        "old": string(edit.get("old_string")) or None,
        "new": string(written) or None,
    }


def outcome(record: Record, result: Record) -> Outcome:
    if not result.get("is_error"):
        response = mapping(record.get("toolUseResult"))
        return "unknown" if response.get("backgroundTaskId") or response.get("interrupted") else "ok"
    text = text_of(result.get("content"))[:200].removeprefix("<tool_use_error>")
    if record.get("toolDenialByPerson") or text.startswith(_REFUSALS):
        return "rejected"
    return "denied" if record.get("toolDenialKind") or text.startswith(_DENIALS) else "failed"


def printed(error: str) -> str:
    """Return what a failed command printed, given the client's report of it. It is empty if the command never ran."""
    if error.startswith("<tool_use_error>"):
        return ""
    return machine_text.without_additions(_EXIT_LINE.sub("", error))


def feedback(record: Record, result: Record) -> str:
    """What the person typed on rejecting a call."""
    words, text = string(record.get("userFeedback")), text_of(result.get("content"))
    if not words and text.startswith(_REFUSALS):
        words = next((text.partition(mark)[2] for mark in _FEEDBACK_MARKS if mark in text), "")
    words = words.partition(_FEEDBACK_END)[0].strip()
    return "" if words.startswith(_CLIENT_FEEDBACK) else words


def questions(tool_input: Record) -> str:
    """Format an AskUserQuestion call: each question on a line, followed by a line for each of its options."""
    lines = []
    for question in mappings(tool_input.get("questions")):
        lines.append(string(question.get("question")))
        for option in mappings(question.get("options")):
            lines.append(f"- {string(option.get('label'))}: {string(option.get('description'))}".rstrip(": "))
        lines.append("")
    return "\n".join(lines)


def answers(result: Record) -> tuple[str, tuple[Span, ...]]:
    """Format an AskUserQuestion result as lines of `question → answer`. Return the text and its pasted spans.

    The question and a chosen option are the agent's words, so they count as pasted.
    """
    options = {
        string(question.get("question")): {string(option.get("label")) for option in mappings(question.get("options"))}
        for question in mappings(result.get("questions"))
    }
    parts = []
    for question, given in mapping(result.get("answers")).items():
        answer, offered = text_of(given).strip(), options.get(question, set())
        chosen = answer in offered or set(answer.replace("\n", ", ").split(", ")) <= offered
        parts += [(f"{' '.join(question.split())} → ", True), (answer, chosen)]
        notes = string(mapping(mapping(result.get("annotations")).get(question)).get("notes")).strip()
        if notes and notes != answer:
            parts += [(" — ", True), (notes, False)]
        parts.append(("\n", chosen))
    return pastes.joined(parts[:-1])
