"""Which soulgraph commands are the person's to run. Standard library only: a hook with no daemon imports this."""

import re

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


def is_mentioned_in(command: str) -> bool:
    """Whether a command line looks as if it runs one of these."""
    return bool(re.search(rf"\bsoulgraph\s+(?:{_MENTION})\b", command))
