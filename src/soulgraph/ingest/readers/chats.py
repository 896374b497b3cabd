"""The data exports of ChatGPT and claude.ai. A record is a whole conversation."""

import re
from collections.abc import Iterator

from soulgraph.graph.model import Message, Role
from soulgraph.ingest import pastes
from soulgraph.ingest.readers.base import (
    Entry,
    Reader,
    Record,
    label,
    mapping,
    mappings,
    moment,
    required,
    string,
    text_of,
)

_CITATION = re.compile("\ue200[^\ue200\ue201]{0,500}\ue201")  # ChatGPT's marks for its own page to draw
_ROLES: dict[str, Role] = {"user": "user", "human": "user", "assistant": "assistant"}


class ChatGPT(Reader):
    name = "chatgpt"

    @staticmethod
    def claims(record: Record) -> bool:
        return isinstance(record.get("mapping"), dict) and "create_time" in record

    def read(self, record: Record) -> Iterator[Entry]:
        session = label(record.get("conversation_id")) or required(record, "id")
        at = record.get("create_time")
        for message in _shown(record):
            at = message.get("create_time") or at
            content, role = (
                mapping(message.get("content")),
                _ROLES.get(string(mapping(message.get("author")).get("role"))),
            )
            is_hidden = mapping(message.get("metadata")).get("is_visually_hidden_from_conversation")
            if role and not is_hidden and message.get("recipient") in ("all", None):  # otherwise it is a tool call
                text = _CITATION.sub("", text_of(content.get("parts")))
                yield _message(self.name, required(message, "id"), session, moment(at), role, text)


class ClaudeAI(Reader):
    name = "claude.ai"

    @staticmethod
    def claims(record: Record) -> bool:
        return "chat_messages" in record and "uuid" in record

    def read(self, record: Record) -> Iterator[Entry]:
        session = required(record, "uuid")
        for message in mappings(record.get("chat_messages")):
            if role := _ROLES.get(string(message.get("sender"))):
                # Its `text` also holds the model's thinking and notes of tool use, so the blocks come first.
                blocks = mappings(message.get("content"))
                text = text_of(
                    [block for block in blocks if block.get("type") == "text"] if blocks else message.get("text")
                )
                at = moment(message.get("created_at") or record.get("created_at"))
                yield _message(self.name, required(message, "uuid"), session, at, role, text)


def _shown(conversation: Record) -> list[Record]:
    """Edits and retries make a tree. This is the branch that the person last saw, oldest first."""
    nodes = dict(mapping(conversation.get("mapping")))
    current, branch = string(conversation.get("current_node")) or next(reversed(nodes), ""), []
    while node := mapping(nodes.pop(current, None)):
        branch.append(mapping(node.get("message")))
        current = string(node.get("parent"))
    return branch[::-1]


def _message(origin: str, source_id: str, session: str, at: float, role: Role, text: str) -> Message:
    text, pasted = pastes.split(text) if role == "user" else (text, ())
    via = "prompt" if role == "user" else "reply"
    return Message(f"{origin}:{source_id}", source_id, session, None, at, role, text, origin, via, pasted=pasted)
