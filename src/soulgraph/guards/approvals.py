"""The soulgraph commands that only the person may run.

A hook imports this module when no daemon is running, so it uses only the standard library.
"""

import re

DECISIONS = (
    "principles approve|add|edit|reject|retire|delete|reset",
    "learn undo|--yes|-y",
    "model backfill",
    "guards accept|edit|lift",
    "projects merge|isolate",
    "soul tensions --settle",
    "remember|edit|mute|undo",
    "review|forget",
    "share",
)
REASON = "This changes your soulgraph principles, guards or projects. Allow it only if you asked for that."

# Without the daemon there is no shell parser, so the person is asked even if a line only mentions such a command.
# Example: guards accept
_MENTION = "|".join(r"\s+".join(f"(?:{word})" for word in decision.split()) for decision in DECISIONS)


def is_mentioned_in(command: str) -> bool:
    """Whether a command line looks as if it runs one of the commands in `DECISIONS`."""
    return bool(re.search(rf"\bsoulgraph\s+(?:{_MENTION})\b", command))
