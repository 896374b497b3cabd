"""What the agent has lately done and said in a session, on this device."""

import os
import re
import threading
from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import orjson

from soulgraph.guards.tools import JUDGED_TOOLS
from soulgraph.ingest.readers.base import mapping, mappings, string, text_of
from soulgraph.ingest.readers.prompts import inside

type Result = Literal["unknown", "ok", "failed"]

_MOST_SESSIONS = 64
_MOST_STEPS = 200
_KEPT_INPUT = ("command", "file_path", "notebook_path")  # which file was edited matters here, and not how
# Fields of a tool's response with which "no error" does not mean that the command has exited with 0.
_NOT_ENDED_WELL = ("backgroundTaskId", "taskId", "interrupted", "returnCodeInterpretation")
_MOVED = re.compile(r"Command .{0,80}\bbackground")  # Command running in background with ID: …
_NOTIFICATION = "<task-notification>"
_EXIT_CODE = re.compile(r"exit(?: code)? (\d+)\)?$")  # Background command "pytest" completed (exit code 0)


@dataclass(frozen=True, slots=True)
class ToolStep:
    id: str
    at: float
    tool: str
    given: dict[str, Any]
    cwd: str | None
    in_background: bool = False
    agent: str = ""  # the sub-agent that took it
    result: Result = "unknown"

    @staticmethod
    def of(call_id: str, at: float, tool: str, given: dict[str, Any], cwd: str | None, agent: str = "") -> "ToolStep":
        kept = {name: given[name] for name in _KEPT_INPUT if name in given}
        return ToolStep(call_id, at, tool, kept, cwd, tool == "Monitor" or bool(given.get("run_in_background")), agent)


def result_of(response: object) -> Result:
    """Of a call that reported no error."""
    return "unknown" if any(map(mapping(response).get, _NOT_ENDED_WELL)) else "ok"


def notified(text: str) -> Iterator[tuple[str, Result]]:
    """The calls whose end in the background this text announces, each with its result."""
    for notification in text.split(_NOTIFICATION)[1:] if text.lstrip().startswith(_NOTIFICATION) else ():
        status, code = inside("status", notification), _EXIT_CODE.search(inside("summary", notification))
        if status in ("completed", "failed"):
            is_ok = status == "completed" and (not code or code[1] == "0")
            yield inside("tool-use-id", notification), "ok" if is_ok else "failed"


@dataclass
class SessionHistory:
    """What hooks have reported. The transcript holds more, but it lags."""

    steps: deque[ToolStep] = field(default_factory=lambda: deque(maxlen=_MOST_STEPS))
    results: deque[tuple[str, Result]] = field(default_factory=lambda: deque(maxlen=_MOST_STEPS))  # by call id
    endings: deque[tuple[str, Result]] = field(default_factory=lambda: deque(maxlen=_MOST_STEPS))  # in the background
    last_turn: str = ""
    sent_back: dict[str, str] = field(default_factory=dict)  # by guard: the edit for which it was

    def recent(self, transcript: str, size: int) -> tuple[list[ToolStep], str]:
        """The steps in the last `size` bytes of the transcript and those reported since; and the last thing said."""
        reported = {step.id: step for step in list(self.steps)}
        seen = _Transcript()
        for agent in {step.agent for step in reported.values() if step.agent and transcript}:
            seen.read(str(Path(transcript.removesuffix(".jsonl"), "subagents", f"agent-{agent}.jsonl")), size)
        said = seen.read(transcript, size)
        results, endings = dict(self.results.copy()) | seen.results, dict(self.endings.copy()) | seen.endings

        def result(step: ToolStep) -> Result:
            # A call that only the hook has seen comes from a client that reports nothing but failures.
            found = results.get(step.id, "unknown" if step.id in seen.steps else "ok")
            return endings.get(step.id, "unknown" if step.in_background and found == "ok" else found)

        ordered = sorted((seen.steps | reported).values(), key=lambda step: step.at)
        return [replace(step, result=result(step)) for step in ordered], self.last_turn or said


@dataclass
class _Transcript:
    steps: dict[str, ToolStep] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)
    endings: dict[str, Result] = field(default_factory=dict)

    def read(self, path: str, size: int) -> str:
        """Returns the last thing that the agent said."""
        said = ""
        for record in _records(path, size):
            content = mapping(record.get("message")).get("content")
            if record.get("type") == "assistant":
                for block in mappings(content):
                    said = string(block.get("text")) or said
                    self._call(record, block)
            elif record.get("type") == "user":
                self.endings.update(notified(text_of(content)))
                for block in mappings(content):
                    self._result(record, block)
            elif record.get("type") == "attachment":
                self.endings.update(notified(string(mapping(record.get("attachment")).get("prompt"))))
        return said

    def _call(self, record: dict[str, Any], block: dict[str, Any]) -> None:
        if block.get("name") in JUDGED_TOOLS:
            given, cwd = mapping(block.get("input")), string(record.get("cwd")) or None
            step = ToolStep.of(str(block.get("id")), _time(record), block["name"], given, cwd)
            self.steps[step.id] = step

    def _result(self, record: dict[str, Any], block: dict[str, Any]) -> None:
        if block.get("type") == "tool_result":
            is_moved = _MOVED.match(text_of(block.get("content")))  # not every record has the response's fields
            found = "unknown" if is_moved else result_of(record.get("toolUseResult"))
            self.results[str(block.get("tool_use_id"))] = "failed" if block.get("is_error") else found


class PerSession[T]:
    """A value for each of the sessions seen last."""

    def __init__(self, make: type[T]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._values: OrderedDict[object, T] = OrderedDict()

    def __getitem__(self, key: object) -> T:
        with self._lock:
            value = self._values[key] = self._values.pop(key) if key in self._values else self._make()
            if len(self._values) > _MOST_SESSIONS:
                self._values.popitem(last=False)
            return value


def _records(transcript: str, size: int) -> Iterator[dict[str, Any]]:
    if not os.path.isabs(transcript) or not os.path.isfile(transcript):
        return
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            lines = file.read(size).split(b"\n")
    except OSError:
        return
    for line in lines:
        if b'"assistant"' in line or b'"tool_result"' in line or _NOTIFICATION.encode() in line:
            try:
                yield mapping(orjson.loads(line))
            except orjson.JSONDecodeError:  # the first line and the last may be cut
                continue


def _time(record: dict[str, Any]) -> float:
    try:
        return datetime.fromisoformat(str(record.get("timestamp"))).timestamp()
    except ValueError:
        return 0
