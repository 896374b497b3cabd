"""Reads what the hooks leave out from a live rollout: how the session began, and how its calls ended."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from soulgraph.agents.codex import tool_calls
from soulgraph.agents.codex.rollout import CodexRollout, find_rollout
from soulgraph.agents.common.transcript_parts import last_records
from soulgraph.core import jsonl
from soulgraph.core.events import Activity, CallResult, Edit, ToolStep, ToolUse
from soulgraph.core.limits import MIB
from soulgraph.core.messages import Action, Message, Outcome
from soulgraph.core.records import BrokenRecord, Record, mapping
from soulgraph.core.tools import JUDGED_TOOLS

_RESULT_TAIL = 4 * MIB  # enough for an item that holds the most output that Codex keeps of a command
_OF_THE_WORK = (b'"item_completed"', b'"call_id"', b'"agent_message"', b'"task_started"', b'"turn_context"')


def opening(transcript: str) -> Record:
    """A rollout's `session_meta` record, or an empty one if it cannot be read."""
    if os.path.isabs(transcript) and os.path.isfile(transcript):
        with suppress(OSError, BrokenRecord, StopIteration), open(transcript, "rb") as file:
            return jsonl.parse(next(jsonl.lines(file))[0]) or {}
    return {}


def result_of_command(transcript: str, call: str) -> CallResult:
    """Codex writes a command's item, which has its exit code, just before it calls the `PostToolUse` hook."""
    for record in last_records(transcript, _RESULT_TAIL, [call.encode()] if call else []):
        item = mapping(mapping(record.get("payload")).get("item"))
        if item.get("id") == call:
            return _result(tool_calls.outcome_of_item(item))
    return "unknown"


def recent_activity(transcript: str, subagents: Sequence[str], size: int) -> Activity:
    activity = Activity(result_if_missing="unknown")  # a command has no item while it runs
    for subagent in subagents:
        if transcript and (rollout := find_rollout(Path(transcript), subagent)):
            _read(str(rollout), size, activity)
    activity.last_words = ""  # discard the sub-agents' last reply
    _read(transcript, size, activity)
    return activity


def _read(transcript: str, size: int, activity: Activity) -> None:
    reader, edits = CodexRollout(Path(transcript)), dict[str, dict[str, Edit]]()
    for record in (opening(transcript), *last_records(transcript, size, _OF_THE_WORK)):
        with suppress(BrokenRecord):
            for entry in reader.read(record):
                if isinstance(entry, Message) and entry.role == "assistant":
                    activity.last_words = entry.text
                elif isinstance(entry, Action) and entry.tool in JUDGED_TOOLS:
                    call = reader.call_of(entry)
                    if entry.path:
                        edits.setdefault(call, {})[entry.path] = Edit(entry.path)
                    use = ToolUse(entry.tool, entry.command or "", tuple(edits.get(call, {}).values()), call)
                    activity.steps[call] = ToolStep(use, entry.at, entry.cwd)
                    if entry.outcome != "unknown":
                        activity.results[call] = _result(entry.outcome)


def _result(outcome: Outcome) -> CallResult:
    return outcome if outcome in ("ok", "unknown") else "failed"
