"""What the agent has lately done and said in a session, on this device."""

import os
import threading
from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import orjson

from soulgraph.guards.call import EDITING_TOOLS

_MOST_SESSIONS = 64
_MOST_STEPS = 200
_KEPT_INPUT = ("command", "file_path", "notebook_path")  # which file was edited matters here, and not how


@dataclass(frozen=True, slots=True)
class Step:
    id: str
    at: float
    tool: str
    given: dict[str, Any]
    cwd: str | None
    passed: bool = True

    @staticmethod
    def of(call_id: str, at: float, tool: str, given: dict[str, Any], cwd: str | None) -> "Step":
        return Step(call_id, at, tool, {name: given[name] for name in _KEPT_INPUT if name in given}, cwd)


@dataclass
class Trail:
    """What hooks have reported. The transcript holds more, but it lags, and leaves out what sub-agents did."""

    steps: deque[Step] = field(default_factory=lambda: deque(maxlen=_MOST_STEPS))
    failed: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_STEPS))
    last_turn: str = ""
    sent_back: dict[str, str] = field(default_factory=dict)  # by guard: the edit for which it was

    def recent(self, transcript: str, size: int) -> tuple[list[Step], str]:
        """The steps in the last `size` bytes of the transcript and those reported since; and the last thing said."""
        steps, failed, said = {}, set(self.failed), ""
        for record, block in _blocks(transcript, size):
            name, given = block.get("name"), block.get("input")
            if block.get("type") == "tool_result" and block.get("is_error"):
                failed.add(str(block.get("tool_use_id")))
            elif block.get("type") == "text" and record.get("type") == "assistant":
                said = str(block.get("text"))
            elif name in ("Bash", *EDITING_TOOLS) and isinstance(given, dict):
                cwd = record.get("cwd") if isinstance(record.get("cwd"), str) else None
                step = Step.of(str(block.get("id")), _time(record), str(name), given, cwd)
                steps[step.id] = step
        steps |= {step.id: step for step in list(self.steps)}
        ordered = sorted(steps.values(), key=lambda step: step.at)
        return [replace(step, passed=step.id not in failed) for step in ordered], self.last_turn or said


class Recent[T]:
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


def _blocks(transcript: str, size: int) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    if not os.path.isabs(transcript) or not os.path.isfile(transcript):
        return
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            lines = file.read(size).split(b"\n")
    except OSError:
        return
    for line in lines:
        try:
            record = orjson.loads(line) if b'"assistant"' in line or b'"is_error"' in line else None
        except orjson.JSONDecodeError:  # the first line and the last may be cut
            continue
        if isinstance(record, dict) and record.get("type") in ("assistant", "user"):
            message = record.get("message")
            content = message.get("content") if isinstance(message, dict) else None
            yield from ((record, b) for b in (content if isinstance(content, list) else ()) if isinstance(b, dict))


def _time(record: dict[str, Any]) -> float:
    try:
        return datetime.fromisoformat(str(record.get("timestamp"))).timestamp()
    except ValueError:
        return 0
