"""What a hook tells the daemon, and what features answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from soulgraph.core.messages import Place

LONGEST_CONTEXT = 10_000  # beyond this, Claude Code shows the model a short preview instead
AT_HAND = "soulgraph_at_hand"  # the payload's key for what the device saw coming


@dataclass(frozen=True, slots=True)
class HookEvent:
    name: str
    session: str | None = None
    cwd: str | None = None
    place: Place | None = None
    branch: str | None = None
    interactive: bool = True  # false under `claude -p`
    late: bool = False  # replayed from the spool: only device hooks see it, and nobody hears the answer
    payload: dict[str, Any] = field(default_factory=dict)  # the client's JSON, redacted

    def text(self, key: str) -> str:
        """A text field of the payload; empty when it is missing or is not text."""
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    @property
    def prompt(self) -> str:
        return self.text("prompt")


@dataclass(frozen=True, slots=True)
class Reply:
    context: str = ""  # for the model
    notice: str = ""  # for the person
    decision: Literal["deny", "ask", "allow", "block"] | None = None  # block on Stop; the others on PreToolUse
    reason: str = ""
    final: bool = False  # no later handler is asked


def compose(event: str, replies: Iterable[Reply]) -> dict[str, Any]:
    """Claude Code's hook output for all the replies to one event. A context that would pass the cap is left out."""
    context, notices, decisions = "", [], []
    for reply in replies:
        joined = f"{context}\n\n{reply.context}".strip()
        if len(joined.encode("utf-16-le", "replace")) // 2 <= LONGEST_CONTEXT:  # the client counts UTF-16 units
            context = joined
        notices += [reply.notice] * bool(reply.notice)
        decisions += [reply] * bool(reply.decision)
    output: dict[str, Any] = {"systemMessage": " ".join(notices)} if notices else {}
    specific: dict[str, Any] = {"additionalContext": context} if context else {}
    if decisions and event == "PreToolUse":
        strictest = min(decisions, key=lambda reply: (reply.decision != "deny", reply.decision != "ask"))
        specific |= {"permissionDecision": strictest.decision, "permissionDecisionReason": strictest.reason}
    elif decisions and event in ("Stop", "SubagentStop"):
        output |= {"decision": "block", "reason": "\n\n".join(reply.reason for reply in decisions)}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": event, **specific}
    return output
