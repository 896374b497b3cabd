"""The data exports of ChatGPT and claude.ai. A record is a whole conversation."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from soulgraph.agents.common import pastes
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Message, Rewind
from soulgraph.core.records import (
    BrokenRecord,
    Record,
    epoch_seconds,
    label,
    mapping,
    mappings,
    required,
    string,
    text_of,
)
from soulgraph.core.spans import merged

_CITATION = re.compile("\ue200[^\ue200\ue201]{0,500}\ue201")  # ChatGPT's citation markup: \ue200cite…\ue201
_PARENT = "parent_message_uuid"
_ROLES: dict[str, Role] = {"user": "user", "human": "user", "assistant": "assistant"}


class ChatGPT(Reader):
    name = "chatgpt"

    @staticmethod
    def claims(record: Record) -> bool:
        return isinstance(record.get("mapping"), dict) and "create_time" in record

    def read(self, record: Record) -> Iterator[Entry]:
        session = label(record.get("conversation_id")) or required(record, "id")
        at = record.get("create_time")
        nodes = {key: mapping(node) for key, node in mapping(record.get("mapping")).items()}
        shown, others = _branch(nodes, "parent", string(record.get("current_node")), _chatgpt_time)
        self.rewinds += _rewinds(self.name, session, (mapping(node.get("message")).get("id") for node in others))
        for message in (mapping(node.get("message")) for node in shown):
            at = message.get("create_time") or at
            content = mapping(message.get("content"))
            role = _ROLES.get(string(mapping(message.get("author")).get("role")))
            is_hidden = mapping(message.get("metadata")).get("is_visually_hidden_from_conversation")
            if role and not is_hidden and message.get("recipient") in ("all", None):  # otherwise it is a tool call
                text = _CITATION.sub("", text_of(content.get("parts")))
                yield _message(self.name, required(message, "id"), session, epoch_seconds(at), role, text)


class ClaudeAI(Reader):
    name = "claude.ai"

    @staticmethod
    def claims(record: Record) -> bool:
        return "chat_messages" in record and "uuid" in record

    def read(self, record: Record) -> Iterator[Entry]:
        session = required(record, "uuid")
        shown = mappings(record.get("chat_messages"))
        if any(message.get(_PARENT) for message in shown):  # older exports do not say which message follows which
            ids = [string(message.get("uuid")) for message in shown]
            # A message that names no parent follows the one before it in the list.
            nodes = {key: {_PARENT: before} | one for before, key, one in zip(["", *ids], ids, shown, strict=False)}
            leaf = string(record.get("current_leaf_message_uuid"))
            shown, others = _branch(nodes, _PARENT, leaf, lambda message: message.get("created_at"))
            self.rewinds += _rewinds(self.name, session, (message.get("uuid") for message in others))
        for message in shown:
            if role := _ROLES.get(string(message.get("sender"))):
                # Its `text` also holds the model's thinking and notes of tool use, so the blocks come first.
                blocks = mappings(message.get("content"))
                text_blocks = [block for block in blocks if block.get("type") == "text"]
                text = text_of(text_blocks if blocks else message.get("text"))
                at = epoch_seconds(message.get("created_at") or record.get("created_at"))
                said = _message(self.name, required(message, "uuid"), session, at, role, text)
                yield _with_attachments(said, mappings(message.get("attachments")))


def _with_attachments(message: Message, attachments: list[Record]) -> Message:
    """Append the attachments' text to the message, marked as pasted. claude.ai makes a long paste an attachment."""
    contents = (string(attachment.get("extracted_content")).strip() for attachment in attachments)
    if not (attached := "\n\n".join(filter(None, contents))):
        return message
    text = f"{message.text}\n\n{attached}" if message.text else attached
    return replace(message, text=text, pasted=tuple(merged([*message.pasted, (len(message.text), len(text))])))


def _chatgpt_time(node: Record) -> object:
    return mapping(node.get("message")).get("create_time")


def _branch(
    nodes: dict[str, Record], parent: str, leaf: str, time_of: Callable[[Record], object]
) -> tuple[list[Record], list[Record]]:
    """Split a tree of edits and retries into the branch that the person last saw, oldest first, and the other nodes.

    Where the export does not name the end of that branch, it is the newest message that nothing follows.
    """
    others, branch = dict(nodes), []
    parents = {string(node.get(parent)) for node in nodes.values()}
    ends = [key for key in reversed(nodes) if key not in parents]
    current = leaf if leaf in nodes else max(ends, key=lambda key: _seconds(time_of(nodes[key])), default="")
    while node := others.pop(current, None):
        branch.append(node)
        current = string(node.get(parent))
    return branch[::-1], list(others.values())


def _seconds(time: object) -> float:
    try:
        return epoch_seconds(time)
    except BrokenRecord:
        return 0


def _rewinds(origin: str, session: str, ids: Iterable[object]) -> list[Rewind]:
    """Return a rewind of the messages on other branches, which an earlier export may have shown and imported."""
    keys = tuple(f"{origin}:{source_id}" for source_id in map(label, ids) if source_id)
    return [Rewind(origin, session, keys=keys)] if keys else []


def _message(origin: str, source_id: str, session: str, at: float, role: Role, text: str) -> Message:
    text, pasted = pastes.split(text) if role == "user" else (text, ())
    via = "prompt" if role == "user" else "reply"
    return Message(f"{origin}:{source_id}", source_id, session, None, at, role, text, origin, via, pasted=pasted)
