"""Sees what the person did to the agent's edits between the end of one turn and the next prompt.

`EditWatch` runs on the device, where the files are. `last_edits` and `store_reworks` run in the store.
"""

import queue
import threading
from pathlib import Path

from soulgraph.core.events import PromptSubmitted, TurnEnded
from soulgraph.core.secret_paths import is_secret_file
from soulgraph.core.tools import EDITING_TOOLS
from soulgraph.graph import episodes, signals
from soulgraph.ingest.redact import redact
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.protocol.results.store import LastEdit
from soulgraph.reflection.signals import diffs, step
from soulgraph.store.store import Store

_LARGEST_FILE = 200_000  # bytes of one file
_MOST_FILES = 12  # of one turn
_MOST_SESSIONS = 20

type SeenRework = tuple[str, str, str, float]  # the path, a `Rework`'s change and lesson, and the time of the edit


class EditWatch:
    """Reads the edited files when a turn ends, and compares them when the next prompt arrives."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._waiting: queue.Queue[PromptSubmitted | TurnEnded] = queue.Queue()
        # By session: the agent's last edit of each file, and the file as the agent left it.
        self._files_at_turn_end: dict[str, list[tuple[LastEdit, str]]] = {}

    def note(self, event: PromptSubmitted | TurnEnded) -> None:
        """Queue an event, without its texts, and return at once."""
        self._waiting.put(event.with_texts(lambda _: ""))

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self._handle(self._waiting.get())

    def catch_up(self) -> None:
        while not self._waiting.empty():
            self._handle(self._waiting.get())

    def _handle(self, event: PromptSubmitted | TurnEnded) -> None:
        if event.session and isinstance(event, TurnEnded):
            self._remember_files(event.session)
        elif event.session:
            self._compare_files(event.session)

    def _remember_files(self, session: str) -> None:
        self._call(ops.capture_now)
        edits = self._call(ops.last_edits, session=session)
        self._files_at_turn_end.pop(session, None)
        self._files_at_turn_end[session] = [(edit, text) for edit in edits if (text := _read(edit["path"])) is not None]
        for idle in list(self._files_at_turn_end)[:-_MOST_SESSIONS]:
            del self._files_at_turn_end[idle]

    def _compare_files(self, session: str) -> None:
        found: list[SeenRework] = []
        for edit, before in self._files_at_turn_end.pop(session, []):
            now = _read(edit["path"])
            written = before if edit["tool"] == "Write" else (edit["new"] or "")
            if now is not None and now != before and written in before:
                reworks = diffs.compare(edit["path"], written, now, replaced=edit["old"] or "", is_whole=True)
                found += [(edit["path"], rework.change, redact(rework.lesson), edit["at"]) for rework in reworks]
        if found:
            self._call(ops.store_reworks, session=session, reworks=found)


def _read(path: str) -> str | None:
    if is_secret_file(path):
        return None
    try:
        file = Path(path)
        return (
            file.read_text() if file.is_absolute() and file.is_file() and file.stat().st_size <= _LARGEST_FILE else None
        )
    except (OSError, ValueError):
        return None


def last_edits(store: Store, session: str) -> list[LastEdit]:
    """Return the agent's last edit of each file that it changed since the session's latest prompt."""
    since = max(signals.prompt_times(store.graph, [session]).get(session, [0]))
    by_path = {
        edit.path: LastEdit(path=edit.path, tool=edit.tool, old=edit.old, new=edit.new, at=edit.at)
        for edit in signals.actions_with_tools(store.graph, [session], EDITING_TOOLS)
        if edit.path and edit.at >= since and edit.outcome in ("ok", "unknown")
    }
    return list(by_path.values())[-_MOST_FILES:]


def store_reworks(store: Store, session: str, reworks: list[SeenRework]) -> None:
    """Store reworks as signals. Each cites the last prompt before the agent's edit."""
    with store.reflecting:
        prompts = sorted(episodes.prompts_of(store.graph, [session]), key=lambda episode: episode.at)
        for path, change, lesson, at in reworks:
            if earlier := [prompt for prompt in prompts if prompt.at <= at]:
                step.write(store, diffs.signals_of(earlier[-1], path, diffs.Rework(change, lesson), seen_in="file"))
