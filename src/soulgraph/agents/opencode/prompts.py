"""Tells what a person typed from the rest of a user message. `plugin.js` leaves marks on the parts for this."""

from soulgraph.agents.common import machine_text
from soulgraph.core.records import Record, mapping, mappings, string


def typed_parts(parts: list[Record]) -> list[Record]:
    """Leave out attached files, and what OpenCode and its plugins added for the model or for the screen."""
    return [part for part in parts if part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))]


def marks(part: Record) -> Record:
    """`command` and `typed` on an expanded command, and `is_script` on a prompt from `opencode run`."""
    return mapping(mapping(part.get("metadata")).get("soulgraph"))


def typed_text(parts: list[Record]) -> str:
    texts = (string(marks(part).get("typed", part.get("text"))) for part in typed_parts(parts))
    text = machine_text.without_additions("\n".join(texts))
    return "" if machine_text.is_notice(text) else text


def forbids_questions(permission: object) -> bool:
    """Whether a session's permissions show that nobody is there, as those of `opencode run` and its GitHub agent do."""
    return any((rule.get("permission"), rule.get("action")) == ("question", "deny") for rule in mappings(permission))
