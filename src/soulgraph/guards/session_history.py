"""What the agent has lately done and said in a session, on this device."""

import threading
from collections import OrderedDict, deque
from dataclasses import dataclass, field, replace

from soulgraph.agents import agent_named
from soulgraph.core.events import CallResult, Edit, ToolCall, ToolStep, ToolUse

_MOST_SESSIONS = 64
_MOST_STEPS = 200


def _latest[T]() -> deque[T]:
    return deque(maxlen=_MOST_STEPS)


@dataclass
class SessionHistory:
    """What hooks have reported. The transcript holds more, but it lags."""

    steps: deque[ToolStep] = field(default_factory=_latest)
    results: deque[tuple[str, CallResult]] = field(default_factory=_latest)  # each with its call's id
    background_results: deque[tuple[str, CallResult]] = field(default_factory=_latest)
    last_words: str = ""  # the agent's
    sent_back: dict[str, str] = field(default_factory=dict)  # by guard: the last edit when it sent the agent back

    def add(self, event: ToolCall, at: float) -> None:
        """Only which files a call edits is kept, and not how."""
        edits = tuple(Edit(edit.path) for edit in event.use.edits)
        use = replace(event.use, edits=edits, id=event.use.id or str(at))
        self.steps.append(ToolStep(use, at, event.cwd, event.subagent))

    def recent(self, agent: str, transcript: str, size: int) -> tuple[list[ToolStep], str]:
        """The steps in the last `size` bytes of the transcript and those reported since; and the agent's last words."""
        reported = {step.use.id: step for step in list(self.steps)}
        subagents = sorted({step.subagent for step in reported.values() if step.subagent})
        seen = agent_named(agent).recent_activity(transcript, subagents, size)
        results = dict(self.results.copy()) | seen.results
        background_results = dict(self.background_results.copy()) | seen.background_results

        def result(use: ToolUse) -> CallResult:
            # A call that only the hook has seen comes from a client that reports nothing but failures.
            found = results.get(use.id, "unknown" if use.id in seen.steps else "ok")
            return background_results.get(use.id, "unknown" if use.in_background and found == "ok" else found)

        ordered = sorted((seen.steps | reported).values(), key=lambda step: step.at)
        return [replace(step, result=result(step.use)) for step in ordered], self.last_words or seen.last_words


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
