"""Which soulgraph commands are the person's to run. Standard library only: a hook with no daemon imports this."""

import re
from typing import Any

DECISIONS = (
    "principles approve|add|edit|reject|retire|delete|reset",
    "learn undo|--yes|-y",
    "model backfill",
    "guards accept|edit|lift",
    "projects merge|isolate",
    "review|forget",
)
REASON = "This changes your soulgraph principles, guards or projects. Allow it only if you asked for that."

# Without the daemon there is no shell parser, so a mere mention is asked about too.
_MENTION = "|".join(r"\s+".join(f"(?:{word})" for word in decision.split()) for decision in DECISIONS)


def ask_unparsed(payload: dict[str, Any]) -> dict[str, Any] | None:
    """PreToolUse's output for a command that looks like one of these."""
    given = payload.get("tool_input")
    if not isinstance(given, dict) or not re.search(rf"\bsoulgraph\s+(?:{_MENTION})\b", str(given.get("command"))):
        return None
    answer = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": REASON}
    return {"hookSpecificOutput": answer}
