"""Messages files: the plain format for bringing in any conversation."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property

from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core.ids import make_id
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Message, Place
from soulgraph.core.records import BrokenRecord, Record, epoch_seconds, label

_ROLES: dict[str, Role] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "system": "system",
    "tool": "system",
}
_VIA = {"user": "prompt", "assistant": "reply", "system": "unattended"}


class Messages(Reader):
    name = "messages"
    names_projects = True

    @staticmethod
    def claims(record: Record) -> bool:
        return len(_fields(record).keys() & {"id", "session", "project", "time", "role", "text"}) >= 3

    @cached_property
    def _seen(self) -> dict[int, int]:
        """The hash of each message that was read, by the hash of its key. A large file has very many."""
        return {}

    def read(self, record: Record) -> Iterator[Entry]:
        record = _fields(record)
        text, given_role = record.get("text"), label(record.get("role")) or ""
        if not isinstance(text, str):
            raise BrokenRecord('"text" is missing or is not a string')
        if not (role := _ROLES.get(given_role.lower())):
            raise BrokenRecord(f'"role" is {given_role[:40]!r}; it must be user, assistant or system')
        at, session = epoch_seconds(record.get("time")), label(record.get("session"))
        project = unicodedata.normalize("NFC", label(record.get("project")) or "")
        content_hash = make_id(str(at), role, text)
        source_id = label(record.get("id")) or content_hash
        key = "messages:" + make_id(project, session or "", source_id)
        if self._seen.setdefault(hash(key), hash(content_hash)) != hash(content_hash):
            raise BrokenRecord(f"the id {source_id[:40]!r} was already given to another message of this session")
        text, pasted = pastes.split(machine_text.without_additions(text)) if role == "user" else (text, ())
        if role == "user" and machine_text.is_notice(text):
            role = "system"
        self.place = Place(project) if project else None
        speaker = label(record.get("speaker"))
        yield Message(
            key, source_id, session, self.place, at, role, text, self.name, _VIA[role], speaker=speaker, pasted=pasted
        )


def _fields(record: Record) -> Record:
    return {name.strip().lower(): value for name, value in record.items()}
