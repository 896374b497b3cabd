"""Gemini CLI's sessions: one JSON object in older versions, JSON Lines in newer ones."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

from soulgraph.agents.common import pastes
from soulgraph.agents.common.actions import actions_of
from soulgraph.agents.common.reader import Entry, Reader, finished
from soulgraph.agents.gemini import prompts, session_files, tool_calls
from soulgraph.core import places
from soulgraph.core.messages import Action, Message, Rewind
from soulgraph.core.records import Record, epoch_seconds, label, mapping, mappings, required, string

_MILLISECOND = 0.001
_COPY_SECONDS = 0.5  # the copies of a conversation follow each other faster than this
_INTERRUPTED = "[The previous response was interrupted before it completed.]"
_NOTICE_TYPES = ("info", "warning", "error")
_UPDATES = frozenset({"$set", "$patch", "$rewindTo"})


class GeminiSession(Reader):
    """Reads one session.

    Gemini writes a reply again, whole, whenever its tool calls move on. After a compression or `/chat resume` it also
    writes copies of earlier messages, with new ids and times. A copied reply can be told by its form. A copied prompt
    can be told only by the copied reply next to it, so each prompt waits for the next message.
    """

    name = "gemini"
    appends = True
    is_transcript = True

    _waiting: Message | None = None  # the last prompt, while it may be a copy
    _has_rewind = False

    @staticmethod
    def claims(record: Record) -> bool:
        return "projectHash" in record and "sessionId" in record

    @cached_property
    def _replies(self) -> set[str]:
        """The ids of the replies whose text this pass has yielded."""
        return set()

    def read(self, record: Record) -> Iterator[Entry]:
        if self.claims(record):
            self.state = {field: label(record.get(field)) for field in ("sessionId", "projectHash", "kind")}
            self.state["cwd"] = session_files.project_root(self.path) or self._folder_by_hash(record)
            if "messages" in record:
                self.rewinds += self._gap_rewinds(record)
        elif "type" not in record and _UPDATES.isdisjoint(record):
            self.unknown[next(iter(record), "empty")] += 1
        if not self.place and self.state.get("cwd"):
            self.place = places.locate(self.state["cwd"])
        self._has_rewind |= "$rewindTo" in record
        if "$patch" in record:  # it removes the originals, and so ends the copies
            self.state.pop("copied_at", None)
        for message in session_files.messages_in(record):
            if message.get("type") == "user":
                yield from self._prompt(message)
            elif message.get("type") == "gemini":
                yield from self._reply(message)
            elif message.get("type") not in _NOTICE_TYPES:
                self.unknown[str(message.get("type"))] += 1
            elif message.get("content") == "Request cancelled.":
                self.state["interrupted"] = True

    def rest(self) -> Iterator[Entry]:
        if self._has_rewind:
            keys = tuple(f"gemini:{self._session}:{source_id}" for source_id in self._rewound())
            self.rewinds.append(Rewind(self.name, self._session, keys=keys))
        return self._release()

    def _prompt(self, record: Record) -> Iterator[Entry]:
        text, via = prompts.typed(record)
        if not text:
            return
        message = self._message(record)
        if self._is_near_a_copy(message):
            return
        yield from self._release()
        if message.thread:  # a sub-agent's prompts are written by the agent
            self._waiting = replace(message, role="system", via="task", text=text)
        else:
            text, pasted = pastes.split(text)
            interrupted = self.state.pop("interrupted", False)
            self._waiting = replace(message, role="user", via=via, text=text, pasted=pasted, interrupted=interrupted)

    def _reply(self, record: Record) -> Iterator[Entry]:
        message = replace(self._message(record), text=prompts.words(record.get("content")))
        if message.text == _INTERRUPTED:
            return
        if isinstance(record.get("content"), list) and "model" not in record and "toolCalls" not in record:
            self.state["copied_at"] = message.at
            if self._waiting and self._is_near_a_copy(self._waiting):
                self._waiting = None
            return
        yield from self._release()
        if message.text and message.source_id not in self._replies:
            self._replies.add(message.source_id)
            yield message
        calls = mappings(record.get("toolCalls"))
        self.state["interrupted"] = any(call.get("status") == "cancelled" for call in calls)
        for n, call in enumerate(calls):
            if (name := string(call.get("name"))) in tool_calls.TOOLS:
                use = tool_calls.tool_use(name, mapping(call.get("args")))
                template = Action(f"{message.key}:{n}", self._session, message.at, use.tool, self._thread, message.cwd)
                for action in actions_of(use, template):  # at most one, so the call's own key is enough
                    yield finished(replace(action, key=template.key), *tool_calls.outcome(call))
            elif call.get("name") == "ask_user" and (answer := prompts.answers(call))[0]:
                said = replace(message, key=f"{message.key}:{n}", source_id=f"{message.source_id}:{n}", via="answer")
                at = epoch_seconds(call.get("timestamp") or message.at)
                yield replace(said, at=at, role="user", text=answer[0], pasted=answer[1])

    def _is_near_a_copy(self, message: Message) -> bool:
        return "copied_at" in self.state and abs(message.at - self.state["copied_at"]) < _COPY_SECONDS

    def _release(self) -> Iterator[Entry]:
        waiting, self._waiting = self._waiting, None
        return iter([waiting] if waiting else [])

    @property
    def _thread(self) -> str:
        return self._own_id if self.state.get("kind") == "subagent" else ""

    @property
    def _own_id(self) -> str:
        return self.state.get("sessionId") or self.path.stem

    @property
    def _session(self) -> str:
        return self.path.parent.name if self._thread and self.path.parent.name != "chats" else self._own_id

    def _message(self, record: Record) -> Message:
        """A reply without its text."""
        source_id = required(record, "id")
        return Message(
            key=f"gemini:{self._session}:{source_id}",
            source_id=source_id,
            session=self._session,
            place=self.place,
            at=epoch_seconds(record.get("timestamp")),
            role="assistant",
            text="",
            origin=self.name,
            via="reply",
            thread=self._thread,
            cwd=self.state.get("cwd"),
        )

    def _rewound(self) -> list[str]:
        """Return the ids of each rewind's target and of the messages after it. Only this reads the whole file again."""
        kept: dict[str, None] = {}
        rewound: list[str] = []
        for record in session_files.records(self.path):
            target = string(record.get("$rewindTo"))
            while target and target in kept:
                rewound.append(kept.popitem()[0])
            kept |= dict.fromkeys(str(message.get("id")) for message in session_files.messages_in(record))
        return rewound

    def _gap_rewinds(self, whole: Record) -> Iterator[Rewind]:
        """Yield a rewind for the gap in time before each prompt, in a session that is one JSON object.

        A rewind rewrites such a file and leaves no trace. So any stored message that falls in a gap was taken back.
        """
        messages = mappings(whole["messages"])
        for before, message in pairwise([{"timestamp": whole.get("startTime")}, *messages]):
            if message.get("type") == "user" and before.get("timestamp") and whole.get("kind") != "subagent":
                start, end = epoch_seconds(before["timestamp"]) + _MILLISECOND, epoch_seconds(message.get("timestamp"))
                yield Rewind(self.name, required(whole, "sessionId"), start, end)

    def _folder_by_hash(self, header: Record) -> str | None:
        """Older versions give only a hash of the project's folder. Compare it with those above each call's path."""
        records: Iterable[Record] = [header] if "messages" in header else session_files.records(self.path)
        messages = (message for record in records for message in session_files.messages_in(record))
        paths = set()
        for call in (call for message in messages for call in mappings(message.get("toolCalls"))):
            edited = string(mapping(call.get("resultDisplay")).get("filePath"))  # absolute, unlike many arguments
            paths.add(edited or tool_calls.path_in(mapping(call.get("args"))))
        above = {str(parent) for path in paths for parent in PurePosixPath(path).parents}
        hashes = {hashlib.sha256(one.encode(errors="replace")).hexdigest(): one for one in above}
        return label(hashes.get(string(header.get("projectHash"))))
