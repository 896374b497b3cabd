"""What an agent's hooks report, and what soulgraph replies, in terms that are the same for every agent.

Each agent's module translates its own JSON to and from these. Standard library only, because hooks import this.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Literal, Self

from soulgraph.core.messages import Place

LONGEST_CONTEXT = 10_000  # UTF-16 units. Beyond this, Claude Code shows the model a short preview instead
CANNOT_ASK = (
    "This call was not run: it needs the user's consent, and soulgraph cannot ask for that here. Do not try another "
    "way. The user can run it themselves, and would have been told:"
)
_BLOCK_TAG = re.compile(r"^<(/?)(soulgraph[\w-]{0,30})", re.MULTILINE)  # </soulgraph-memory>
_CLOSING_TAG_BYTES = 50

type CallResult = Literal["unknown", "ok", "failed"]
type TextChange = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Edit:
    """One change that an editing tool makes to a file."""

    path: str
    new: str = ""
    old: str | None = ""  # None when the whole file is replaced


@dataclass(frozen=True, slots=True)
class ToolUse:
    """One call of a tool."""

    tool: str  # see `core.tools`
    command: str = ""  # of a shell tool
    edits: tuple[Edit, ...] = ()  # of an editing tool. A path may be relative to the working folder
    id: str = ""
    in_background: bool = False
    opens: str = ""  # the path that a reading tool opens
    folder: str = ""  # where a command runs, if the call says so. It may be relative to the working folder

    def with_texts(self, change: TextChange) -> "ToolUse":
        """Return a copy with `change` applied to the command, and to the path and texts of each edit."""
        edits = tuple(Edit(change(one.path), change(one.new), one.old and change(one.old)) for one in self.edits)
        command, opens, folder = change(self.command), change(self.opens), change(self.folder)
        return replace(self, command=command, edits=edits, opens=opens, folder=folder)


@dataclass(frozen=True, slots=True)
class ToolStep:
    """A tool call in a session's history."""

    use: ToolUse
    at: float
    cwd: str | None
    subagent: str = ""
    result: CallResult = "unknown"


@dataclass
class Activity:
    """The tool calls, results and last reply at the end of a live transcript. Dictionaries are keyed by call id."""

    steps: dict[str, ToolStep] = field(default_factory=dict)
    results: dict[str, CallResult] = field(default_factory=dict)
    background_results: dict[str, CallResult] = field(default_factory=dict)  # announced when the command ended
    last_words: str = ""  # the text of the agent's last message
    result_if_missing: CallResult = "ok"  # of a call that only a hook reported. Some clients report only failures


@dataclass(frozen=True, slots=True)
class Observed:
    """Facts about an event that only the device can work out, and that the store needs in order to answer it."""

    triggers: tuple[str, ...] = ()  # what the agent is about to do, from `Triggers.to_json`
    folder: str = ""  # the agent's working folder, relative to the project's root
    asks_before_recording: bool = False  # see `Agent.asks_before_recording`
    files: tuple[str, ...] = ()  # those that a call opens or edits, by their paths in the repository


@dataclass(frozen=True, slots=True)
class Accepts:
    """Which parts of a `Reply` an agent acts on at one hook. Every agent can deny a tool call."""

    context: bool = True
    notice: bool = True
    question: bool = True  # the decision "ask"
    sending_back: bool = True  # the decision "block"
    context_bytes: int | None = None  # the most context that reaches the model whole, in UTF-8


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """Base class of the events that hooks report."""

    agent: str
    hook: str  # the agent's own name for the event, such as "UserPromptSubmit"
    session: str | None = None
    subagent: str = ""  # the id of the sub-agent that it comes from
    cwd: str | None = None
    transcript: str = ""  # a path
    interactive: bool = True  # false if no person is there, as under `claude -p`
    # The rest is not for an agent's module to fill in.
    accepts: Accepts = Accepts()
    place: Place | None = None
    branch: str | None = None
    late: bool = False  # replayed from the spool, so the store is not asked and the reply is discarded
    observed: Observed = Observed()

    @property
    def conversation(self) -> str:
        """Names the context that a reply goes into. A sub-agent has nothing of what its session was given."""
        return f"{self.session}/{self.subagent}" if self.subagent else self.session or ""

    def with_texts(self, change: TextChange) -> Self:
        """Return a copy with `change`, such as redaction, applied to each text that may hold someone's words."""
        return self


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionStarted(Event):
    kind: Literal["session_started"] = "session_started"
    source: str = ""  # startup, resume, fork, clear or compact


@dataclass(frozen=True, slots=True, kw_only=True)
class PromptSubmitted(Event):
    kind: Literal["prompt_submitted"] = "prompt_submitted"
    prompt: str
    background_results: tuple[tuple[str, CallResult], ...] = ()  # (call id, result) of background calls that ended

    def with_texts(self, change: TextChange) -> Self:
        return replace(self, prompt=change(self.prompt))


@dataclass(frozen=True, slots=True, kw_only=True)
class SubagentStarted(Event):
    kind: Literal["subagent_started"] = "subagent_started"


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolCall(Event):
    """The agent is about to call a tool."""

    kind: Literal["tool_call"] = "tool_call"
    use: ToolUse
    is_plugin_tool: bool = False  # it is one of soulgraph's that need no permission, and soulgraph is a plugin

    def with_texts(self, change: TextChange) -> Self:
        return replace(self, use=self.use.with_texts(change))


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolFinished(Event):
    kind: Literal["tool_finished"] = "tool_finished"
    call_id: str
    result: CallResult
    command: str = ""
    error: str = ""  # what a failed command printed

    def with_texts(self, change: TextChange) -> Self:
        return replace(self, command=change(self.command), error=change(self.error))


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnEnded(Event):
    kind: Literal["turn_ended"] = "turn_ended"
    last_words: str = ""  # the text of the agent's last message
    was_sent_back: bool = False  # a hook has already blocked the end of this turn once
    has_background_work: bool = False

    def with_texts(self, change: TextChange) -> Self:
        return replace(self, last_words=change(self.last_words))


@dataclass(frozen=True, slots=True, kw_only=True)
class TranscriptGrew(Event):
    """Any other moment at which there is something new to capture."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionEnded(Event):
    kind: Literal["session_ended"] = "session_ended"


def is_an_end(event: Event) -> bool:
    """Whether the event comes after the agent's work, when no request to the model follows that could carry context."""
    return isinstance(event, TurnEnded | TranscriptGrew | SessionEnded)


def start_before(prompt: PromptSubmitted, source: str) -> SessionStarted:
    """Return the start of a prompt's session, for an agent that can be given the start's context only with a prompt."""
    return SessionStarted(**{one.name: getattr(prompt, one.name) for one in fields(Event)}, source=source)


# The events that are sent to the store. Their `kind` tells them apart in JSON.
type StoreEvent = (
    SessionStarted | PromptSubmitted | SubagentStarted | ToolCall | ToolFinished | TurnEnded | SessionEnded
)


@dataclass(frozen=True, slots=True)
class Reply:
    """soulgraph's answer to an event."""

    context: str = ""  # for the model
    notice: str = ""  # for the person
    # "block" answers a `TurnEnded`. The other three answer a `ToolCall`.
    decision: Literal["deny", "ask", "allow", "block"] | None = None
    reason: str = ""
    final: bool = False  # the later steps of the pipeline are skipped


def fitted(reply: Reply, accepts: Accepts) -> Reply:
    """Turn what the agent would ignore into the safest thing that it acts on."""
    if reply.decision == "ask" and not accepts.question:
        reply = replace(reply, decision="deny", reason=f'{CANNOT_ASK} "{reply.reason}"')
    if reply.decision == "block" and not accepts.sending_back:
        reply = replace(reply, decision=None, reason="")
    if reply.notice and not accepts.notice:
        reply = combined([replace(reply, notice=""), Reply(f"Pass this on to the user: {reply.notice}")])
    if accepts.context_bytes and len(reply.context.encode(errors="replace")) > accepts.context_bytes:
        reply = replace(reply, context=_first_lines(reply.context, accepts.context_bytes))
    return reply


def _first_lines(context: str, size: int) -> str:
    """Return the whole lines that fit in so many bytes, and close the block that they end in."""
    kept = context.encode(errors="replace")[: size - _CLOSING_TAG_BYTES].rpartition(b"\n")[0].decode().rstrip()
    slash, name = [("/", ""), *_BLOCK_TAG.findall(kept)][-1]
    return kept if slash else f"{kept}\n</{name}>"


def combined(replies: Iterable[Reply]) -> Reply:
    """Merge the replies to one event. The strictest decision wins, and a context that does not fit is left out."""
    replies, context = list(replies), ""
    for reply in replies:
        joined = f"{context}\n\n{reply.context}".strip()
        if len(joined.encode("utf-16-le", "replace")) // 2 <= LONGEST_CONTEXT:
            context = joined
    notice = " ".join(reply.notice for reply in replies if reply.notice)
    if blocking := [reply.reason for reply in replies if reply.decision == "block"]:
        return Reply(context, notice, "block", "\n\n".join(blocking))
    by_strictness = (reply for decision in ("deny", "ask", "allow") for reply in replies if reply.decision == decision)
    strictest = next(by_strictness, Reply())
    return Reply(context, notice, strictest.decision, strictest.reason)
