"""Reads the tool calls and their results from the end of a live session's files."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from soulgraph.agents.common.transcript_parts import last_records
from soulgraph.agents.gemini import session_files, tool_calls
from soulgraph.core.events import Activity, CallResult, ToolStep
from soulgraph.core.records import BrokenRecord, Record, epoch_seconds, mapping, mappings, string
from soulgraph.core.tools import JUDGED_TOOLS

_RESULTS: dict[str, CallResult] = {"ok": "ok", "unknown": "unknown"}  # any other outcome is a failure


def recent_activity(transcript: Path, size: int) -> Activity:
    """Hooks do not say which sub-agent makes a call, so the files of all of them are read."""
    activity = Activity(result_if_missing="unknown")
    root = session_files.project_root(transcript) if transcript.is_absolute() else None
    calls: dict[str, tuple[float, Record]] = {}  # a message is written again as its calls go on
    for path in [*session_files.of_subagents(transcript), transcript]:
        for message in last_records(path, size, [b'"gemini"']):
            if message.get("type") == "gemini":
                if path == transcript:
                    activity.last_words = string(message.get("content")) or activity.last_words
                with suppress(BrokenRecord):
                    for n, call in enumerate(mappings(message.get("toolCalls"))):
                        calls[f"{message.get('id')}:{n}"] = epoch_seconds(message.get("timestamp")), call
    # Of equal calls, the latest has the id that hooks use.
    for key, (at, call) in reversed(sorted(calls.items(), key=lambda entry: entry[1][0])):  # noqa: C413 (ties too)
        use = tool_calls.tool_use(string(call.get("name")), mapping(call.get("args")))
        if use.tool in JUDGED_TOOLS:
            use = replace(use, id=key) if use.id in activity.steps else use
            activity.steps[use.id] = ToolStep(use, at, root)
            if call.get("status") in ("success", "error", "cancelled"):  # until then, a hook may know more
                activity.results[use.id] = _RESULTS.get(tool_calls.outcome(call)[0], "failed")
    activity.steps = dict(reversed(activity.steps.items()))
    return activity
