"""Reads the tool calls and the last reply from the end of a live transcript."""

from collections.abc import Iterator

from soulgraph.agents.common import machine_text
from soulgraph.agents.common.transcript_parts import last_records
from soulgraph.agents.cursor.tool_calls import tool_use
from soulgraph.core.events import Activity, ToolStep, ToolUse
from soulgraph.core.records import Record, mapping, mappings, string, text_of
from soulgraph.core.tools import JUDGED_TOOLS

_HIDDEN_THINKING = "[REDACTED]"


def recent_activity(transcript: str, size: int) -> Activity:
    """The transcript has no times and no results. Its calls count as older than those that hooks have reported."""
    activity = Activity(result_if_missing="unknown")
    for record in last_records(transcript, size):
        if record.get("role") == "assistant":
            activity.last_words = reply_in(record) or activity.last_words
            for use in calls_in(record):
                if use.tool in JUDGED_TOOLS:
                    activity.steps[f"transcript {len(activity.steps)}"] = ToolStep(use, at=0, cwd=None)
    return activity


def text_in(record: Record) -> str:
    return text_of(mapping(record.get("message")).get("content"))


def reply_in(record: Record) -> str:
    return machine_text.without_additions(text_in(record)).removesuffix(_HIDDEN_THINKING).strip()


def calls_in(record: Record) -> Iterator[ToolUse]:
    for block in mappings(mapping(record.get("message")).get("content")):
        if block.get("type") == "tool_use":
            yield tool_use(string(block.get("name")), block.get("input"))
