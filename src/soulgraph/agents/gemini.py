"""Gemini CLI's sessions: one JSON object in older versions, JSON Lines in newer ones."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.agent import Agent
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core import places
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Action, Message, Outcome, Rewind
from soulgraph.core.records import Record, label, mapping, mappings, moment, required, string, text_of

_TOOLS = {"run_shell_command": "Bash", "replace": "Edit", "write_file": "Write", "read_file": "Read"}
_OUTCOMES: dict[str, Outcome] = {"success": "ok", "error": "failed", "cancelled": "rejected"}
_MILLISECOND = 0.001
_ATTACHED = "--- Content from referenced files ---"
_CONTEXT = ("<session_context>", "<state_snapshot>", "System: ", "This is the Gemini CLI.")


class GeminiSession(Reader):
    """A message is written again whenever it changes, so nothing is given out before the end of the file."""

    name = "gemini"
    is_transcript = True

    @staticmethod
    def claims(record: Record) -> bool:
        return "projectHash" in record and "sessionId" in record

    @cached_property
    def _messages(self) -> dict[str, Record]:
        return {}

    @cached_property
    def _rewound(self) -> set[str]:
        return set()

    def read(self, record: Record) -> Iterator[Entry]:
        if self.claims(record):
            self.state = {field: label(record.get(field)) for field in ("sessionId", "projectHash", "kind")}
        if (target := label(record.get("$rewindTo"))) and target in self._messages:  # it goes too, with all after it
            order = list(self._messages)
            self._rewound.update(order[order.index(target) :])
        if self.claims(record) and "messages" in record:
            self.rewinds += self._cut_out(record)
        held = mappings(mapping(record.get("$set")).get("messages") or record.get("messages"))
        for message in [*held, record]:
            if message.get("type") in ("user", "gemini"):
                self._messages[required(message, "id")] = message | {"at": moment(message.get("timestamp"))}
        return iter(())

    def _cut_out(self, whole: Record) -> Iterator[Rewind]:
        """The older form is rewritten by a rewind, so whatever was stored from just before a prompt is now gone."""
        messages = mappings(whole["messages"])
        for before, message in pairwise([{"timestamp": whole.get("startTime")}, *messages]):
            if message.get("type") == "user" and before.get("timestamp") and whole.get("kind") != "subagent":
                start, end = moment(before["timestamp"]) + _MILLISECOND, moment(message.get("timestamp"))
                yield Rewind(self.name, required(whole, "sessionId"), start, end)

    def rest(self) -> Iterator[Entry]:
        cwd, own = self._folder(), self.state.get("sessionId") or self.path.stem
        self.place = places.locate(cwd) if cwd else None
        thread = own if self.state.get("kind") == "subagent" else ""
        session = self.path.parent.name if thread and self.path.parent.name != "chats" else own
        if keys := tuple(f"gemini:{session}:{source_id}" for source_id in sorted(self._rewound)):
            self.rewinds.append(Rewind(self.name, session, keys=keys))
        interrupted = False
        for source_id, message in self._messages.items():
            text = _words(message.get("displayContent") or message.get("content"))
            role: Role = "assistant" if message["type"] == "gemini" else "system" if thread else "user"
            if role != "assistant" and (not text or text.startswith(_CONTEXT) or machine_text.is_notice(text)):
                continue
            text, pasted = pastes.split(text) if role == "user" else (text, ())
            yield Message(
                key=f"gemini:{session}:{source_id}",
                source_id=source_id,
                session=session,
                place=self.place,
                at=message["at"],
                role=role,
                text=text,
                origin=self.name,
                via={"user": "prompt", "assistant": "reply", "system": "task"}[role],
                thread=thread,
                cwd=cwd,
                interrupted=interrupted and role == "user",
                pasted=pasted,
            )
            calls = mappings(message.get("toolCalls"))
            interrupted = any(call.get("status") == "cancelled" for call in calls)
            for n, call in enumerate(calls):
                if tool := _TOOLS.get(string(call.get("name"))):
                    given = mapping(call.get("args"))
                    yield Action(
                        key=f"gemini:{session}:{source_id}:{n}",
                        session=session,
                        at=message["at"],
                        tool=tool,
                        thread=thread,
                        cwd=cwd,
                        command=string(given.get("command")) or None,
                        path=_path(call),
                        old=string(given.get("old_string")) or None,
                        new=string(given.get("new_string") or given.get("content")) or None,
                        outcome=_OUTCOMES.get(string(call.get("status")), "unknown"),
                    )

    def _folder(self) -> str | None:
        """Newer versions note the project's folder. Older ones give its hash, which a path in a tool call can match."""
        for folder in self.path.parents[:3]:
            with suppress(OSError):
                return label((folder / ".project_root").read_text(errors="replace"))
        paths = {_path(call) for message in self._messages.values() for call in mappings(message.get("toolCalls"))}
        above = {str(parent) for path in paths if path for parent in PurePosixPath(path).parents}
        wanted = self.state.get("projectHash")
        return next((one for one in above if hashlib.sha256(one.encode()).hexdigest() == wanted), None)


def _words(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    text = text_of([part for part in parts if not mapping(part).get("thought")])
    return machine_text.without_additions(text.partition(_ATTACHED)[0])


def _path(call: Record) -> str | None:
    given = mapping(call.get("args"))
    return label(given.get("file_path") or given.get("absolute_path"))


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    readers = (GeminiSession,)


AGENT = Gemini()
