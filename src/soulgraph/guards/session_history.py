"""What the agent has lately done and said in a session, on this device."""

import threading
from collections import OrderedDict, deque
from dataclasses import dataclass, field, replace

from soulgraph.agents import agent_named
from soulgraph.core.events import CallResult, Edit, ToolCall, ToolStep, ToolUse

_MOST_SESSIONS = 64
_MOST_STEPS = 200


def _bounded_deque[T]() -> deque[T]:
    return deque(maxlen=_MOST_STEPS)


@dataclass
class SessionHistory:
    """The tool calls and results that hooks have reported. The transcript holds more, but is written late."""

    steps: deque[ToolStep] = field(default_factory=_bounded_deque)
    results: deque[tuple[str, CallResult]] = field(default_factory=_bounded_deque)  # each with its call's id
    background_results: deque[tuple[str, CallResult]] = field(default_factory=_bounded_deque)
    last_words: str = ""  # the end of the agent's last message
    sent_back: dict[str, str] = field(default_factory=dict)  # by guard id: the last edit that it objected to

    def add(self, event: ToolCall, at: float) -> None:
        """Record a tool call. The paths of its edits are kept, but not their text."""
        edits = tuple(Edit(edit.path) for edit in event.use.edits)
        use = replace(event.use, edits=edits, id=event.use.id or str(at))
        if use.id in dict(self.results.copy()):  # an id made from the call's input comes again with a repeated call
            self.results.append((use.id, "unknown"))
        self.steps.append(ToolStep(use, at, event.cwd, event.subagent))

    def recent(self, agent: str, transcript: str, size: int) -> tuple[list[ToolStep], str]:
        """Return the recent tool calls with their results, and the agent's last words.

        The calls are those in the last `size` bytes of the transcript, together with those that hooks have reported.
        """
        reported = {step.use.id: step for step in list(self.steps)}
        subagents = sorted({step.subagent for step in reported.values() if step.subagent})
        seen = agent_named(agent).recent_activity(transcript, subagents, size)
        results = dict(self.results.copy()) | seen.results
        background_results = dict(self.background_results.copy()) | seen.background_results

        def result(use: ToolUse) -> CallResult:
            found = results.get(use.id, "unknown" if use.id in seen.steps else seen.result_if_missing)
            return background_results.get(use.id, "unknown" if use.in_background and found == "ok" else found)

        ordered = sorted((seen.steps | reported).values(), key=lambda step: step.at)
        return [replace(step, result=result(step.use)) for step in ordered], self.last_words or seen.last_words


class PerSession[T]:
    """A thread-safe mapping that creates values on demand, and keeps only the most recently used sessions."""

    def __init__(self, make: type[T]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._values: OrderedDict[object, T] = OrderedDict()

    def __getitem__(self, key: object) -> T:
        with self._lock:
            value = self._values.pop(key) if key in self._values else self._make()
            self._values[key] = value
            if len(self._values) > _MOST_SESSIONS:
                self._values.popitem(last=False)
            return value
