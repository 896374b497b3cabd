"""What hooks need to know of a running session. Its transcript is named as DATABASE/SESSION."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from soulgraph.agents.common.database import snapshot
from soulgraph.agents.opencode import storage, tool_calls
from soulgraph.core.events import Activity, ToolStep
from soulgraph.core.records import BrokenRecord, Record, mapping, string
from soulgraph.core.tools import JUDGED_TOOLS

if TYPE_CHECKING:
    from sqlite3 import Connection


def first_folder(transcript: Path) -> str | None:
    with snapshot(transcript.parent) as database:
        return storage.first_folder(database, transcript.name)


def recent_activity(transcript: str, subagents: Sequence[str], size: int) -> Activity:
    activity, path = Activity(result_if_missing="unknown"), Path(transcript)
    if path.is_absolute():
        with suppress(BrokenRecord), snapshot(path.parent) as database:
            for session in (*subagents, path.name):
                activity.last_words = ""  # discard a sub-agent's last reply
                for created, message in reversed(_last_messages(database, session, size)):
                    _note(message, created / 1000, activity)
    return activity


def _last_messages(database: "Connection", session: str, size: int) -> list[tuple[int, Record]]:
    """The messages that make up the session's last `size` bytes, newest first, each with its time."""
    found = []
    for message_id, created in reversed(storage.message_times(database, session).items()):
        found.append((created, storage.message(database, message_id)))
        if (size := size - len(json.dumps(found[-1]))) <= 0:
            break
    return found


def _note(message: Record, at: float, activity: Activity) -> None:
    if message["info"].get("role") != "assistant" or message["info"].get("summary"):
        return
    for part in message["parts"]:
        if part.get("type") == "text":
            activity.last_words = string(part.get("text")) or activity.last_words
        given = mapping(mapping(part.get("state")).get("input"))
        use = tool_calls.tool_use(string(part.get("tool")), given, string(part.get("callID")))
        if use.tool in JUDGED_TOOLS:
            activity.steps[use.id] = ToolStep(use, at, storage.folder_of(message["info"]) or None)
            if (outcome := tool_calls.outcome(part)) != "unknown":
                activity.results[use.id] = "ok" if outcome == "ok" else "failed"
