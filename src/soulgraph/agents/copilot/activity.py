"""What hooks need to know from a live transcript, since their own JSON has no call ids, reply or mode."""

import time

from soulgraph.agents.common.transcript_parts import first_records, last_records
from soulgraph.agents.copilot import tool_calls
from soulgraph.core.events import Activity, ToolStep
from soulgraph.core.records import BrokenRecord, Record, epoch_seconds, mapping, string
from soulgraph.core.tools import JUDGED_TOOLS, SHELL_TOOLS

_OPENING_BYTES = 128 * 1024  # room for the first prompt and the system prompt
_LAST_TURN_BYTES = 256 * 1024
_WRITE_DELAY = 0.6  # seconds. Copilot writes its records in batches, usually a tenth of a second late
_POLL_SECONDS = 0.03


def first_folder(transcript: str) -> str | None:
    start = next(first_records(transcript, _OPENING_BYTES), {})
    return string(mapping(mapping(start.get("data")).get("context")).get("cwd")) or None


def says_unattended(system_message: Record) -> bool:
    """Whether this system prompt is that of `copilot -p`. Nothing else in a transcript tells the two modes apart."""
    return "running in non-interactive mode" in string(system_message.get("content")).partition("\n")[0]


def is_unattended(transcript: str) -> bool:
    """Whether the session began under `copilot -p`. That is written down only after its first prompt."""
    found = (one for one in first_records(transcript, _OPENING_BYTES) if one.get("type") == "system.message")
    return says_unattended(mapping(next(found, {}).get("data")))


def has_lost_context(transcript: str) -> bool:
    """Whether a rewind or a compaction came after the last prompt. Both drop what the session got at its start."""
    lost = False
    for record in last_records(transcript, _LAST_TURN_BYTES):
        kind, data = record.get("type"), mapping(record.get("data"))
        is_loss = data.get("infoType") == "rewind" or (kind == "session.compaction_complete" and data.get("success"))
        if not record.get("agentId") and (is_loss or kind in ("user.message", "session.resume")):
            lost = bool(is_loss)
    return lost


def last_words(transcript: str, hook_time: object) -> str:
    """Return the reply that has just ended a turn, once the transcript has reached the hook sent at `hook_time`."""
    deadline = time.monotonic() + _WRITE_DELAY
    while hook_time and time.monotonic() < deadline:
        records = last_records(transcript, _LAST_TURN_BYTES // 16)
        if any(_stop_time(record) == _milliseconds(hook_time) for record in records):
            break
        time.sleep(_POLL_SECONDS)
    return recent_activity(transcript, _LAST_TURN_BYTES).last_words


def recent_activity(transcript: str, size: int) -> Activity:
    """Only the transcript ties a result to its call, so a call that only a hook reported has not passed."""
    activity = Activity(result_if_missing="unknown")
    running: dict[str, str] = {}  # by shell id: the call that started a command which has not ended
    polls = set()  # the calls that ask about such a command
    for record in last_records(transcript, size):
        data = mapping(record.get("data"))
        call = string(data.get("toolCallId"))
        match record.get("type"):
            case "assistant.message" if not record.get("agentId"):
                activity.last_words = string(data.get("content")) or activity.last_words
            case "tool.execution_start":
                use = tool_calls.tool_use(string(data.get("toolName")), data.get("arguments"), call)
                if use.tool in JUDGED_TOOLS:
                    activity.steps[call] = ToolStep(use, _milliseconds(record.get("timestamp")) / 1000, None)
                elif use.tool in tool_calls.POLLS:
                    polls.add(call)
            case "tool.execution_complete" if call in activity.steps or call in polls:
                if not data.get("success"):
                    activity.results[call] = "failed"
                elif call in polls or activity.steps[call].use.tool in SHELL_TOOLS:
                    ended = tool_calls.shell_result(string(mapping(data.get("result")).get("content")))
                    if call not in polls:
                        running[ended.shell] = call
                    if ended.shell in running:
                        activity.results[running[ended.shell]] = ended.result
    return activity


def _stop_time(record: Record) -> int | None:
    data = mapping(record.get("data"))
    return _milliseconds(mapping(data.get("input")).get("timestamp")) if data.get("hookType") == "agentStop" else None


def _milliseconds(timestamp: object) -> int:
    try:
        return round(epoch_seconds(timestamp) * 1000)
    except BrokenRecord:
        return 0
