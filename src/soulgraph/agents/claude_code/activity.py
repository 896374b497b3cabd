"""Reads the tool calls and their results from the end of a live transcript."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from soulgraph.agents.claude_code.hooks import NOTIFICATION, announced_results, result_of, tool_use
from soulgraph.agents.common.transcript_parts import last_records
from soulgraph.core.events import Activity, CallResult, ToolStep
from soulgraph.core.records import Record, mapping, mappings, string, text_of
from soulgraph.core.tools import JUDGED_TOOLS

_OF_THE_WORK = (b'"assistant"', b'"tool_result"', NOTIFICATION.encode())
_MOVED_TO_BACKGROUND = re.compile(r"Command .{0,80}\bbackground")  # Command running in background with ID: …


def recent_activity(transcript: str, subagents: Sequence[str], size: int) -> Activity:
    activity = Activity()
    if transcript:
        for subagent in subagents:
            _read(str(Path(transcript.removesuffix(".jsonl"), "subagents", f"agent-{subagent}.jsonl")), size, activity)
    activity.last_words = ""  # discard the sub-agents' last reply
    _read(transcript, size, activity)
    return activity


def _read(path: str, size: int, activity: Activity) -> None:
    for record in last_records(path, size, _OF_THE_WORK):
        content = mapping(record.get("message")).get("content")
        if record.get("type") == "assistant":
            for block in mappings(content):
                activity.last_words = string(block.get("text")) or activity.last_words
                if block.get("name") in JUDGED_TOOLS:
                    use = tool_use(block["name"], mapping(block.get("input")), str(block.get("id")))
                    activity.steps[use.id] = ToolStep(use, _time(record), string(record.get("cwd")) or None)
        elif record.get("type") == "user":
            activity.background_results.update(announced_results(text_of(content)))
            for block in mappings(content):
                if block.get("type") == "tool_result":
                    activity.results[str(block.get("tool_use_id"))] = _result(record, block)
        elif record.get("type") == "attachment":
            prompt = string(mapping(record.get("attachment")).get("prompt"))
            activity.background_results.update(announced_results(prompt))


def _result(record: Record, block: Record) -> CallResult:
    if block.get("is_error"):
        return "failed"
    if _MOVED_TO_BACKGROUND.match(text_of(block.get("content"))):  # not every record has the response's fields
        return "unknown"
    return result_of(record.get("toolUseResult"))


def _time(record: Record) -> float:
    try:
        return datetime.fromisoformat(str(record.get("timestamp"))).timestamp()
    except ValueError:
        return 0
