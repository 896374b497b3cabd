"""OpenCode's sessions: in its database, in a file from `opencode export`, or in its older storage folder."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile
from operator import ne
from typing import TYPE_CHECKING

from soulgraph.agents.claude_code.tool_calls import answers, questions
from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.actions import actions_of
from soulgraph.agents.common.database import DatabaseReader
from soulgraph.agents.common.reader import Entry, finished
from soulgraph.agents.opencode import prompts, storage, tool_calls
from soulgraph.core import places
from soulgraph.core.ids import make_id
from soulgraph.core.messages import Action, Message, Rewind
from soulgraph.core.records import BrokenRecord, Record, epoch_seconds, label, mapping, mappings, required, string

if TYPE_CHECKING:
    from sqlite3 import Connection

_KNOWN_PARTS = (
    *("text", "tool", "reasoning", "file", "agent", "subtask", "compaction"),
    *("step-start", "step-finish", "snapshot", "patch", "retry"),
)
_OWN_COMMAND = "The following tool was executed by the user"  # OpenCode's prompt for a line that starts with `!`


class OpenCodeSessions(DatabaseReader):
    """Reads records of a session's `info` and some or all of its `messages`.

    `state` holds `start` (the folder where the current session began) and, for a database, `sessions`. That has for
    each session `since` (the time of the message to go on from), `settled` (the id of the last message, if that was
    complete) and `prompts` (the times of those read, to notice when one is undone).
    """

    name = "opencode"
    is_transcript = True
    tables = frozenset({"project", "session", "message", "part"})
    file_patterns = ("opencode*.db", "ses_*.json")

    # What the messages so far say about the next one of the same session.
    _session = ""
    _interrupted = False
    _is_own_command = False

    @staticmethod
    def claims(record: Record) -> bool:
        session = mapping(record.get("info")) if "messages" in record else record
        return string(session.get("id")).startswith("ses_") and "created" in mapping(session.get("time"))

    def rows(self, database: "Connection", session: str | None) -> Iterator[Record]:
        earlier, self.state["sessions"] = self.state.get("sessions", {}), {}
        for info in storage.sessions(database, session):
            progress = self.state["sessions"][info["id"]] = earlier.get(info["id"], {"since": 0, "prompts": []})
            times = storage.message_times(database, info["id"])
            if not times and storage.has_newer_messages(database, info["id"]):
                self.unknown["session_message"] += 1
            self._note_rewinds(info, progress, set(times.values()))
            kept = list(takewhile(partial(ne, mapping(info["revert"]).get("messageID")), times))
            if kept and kept[-1] != progress.get("settled"):
                self.state["start"] = storage.first_folder(database, info["parentID"] or info["id"])
                for message_id in [one for one in kept if times[one] >= progress["since"]]:
                    message = storage.message(database, message_id)
                    _advance(progress, message["info"], times[message_id])
                    yield {"info": info, "messages": [message]}

    def _note_rewinds(self, info: Record, progress: Record, times: set[int]) -> None:
        """Note the prompts that are gone. OpenCode deletes undone turns at the next prompt, when redo ends."""
        for gone in set(progress["prompts"]) - times:
            progress["prompts"].remove(gone)
            end = min((at / 1000 for at in times if at > gone), default=time.time())
            self.rewinds.append(Rewind(self.name, info["id"], gone / 1000, end))

    def read(self, record: Record) -> Iterator[Entry]:
        if "messages" in record:
            session, messages = mapping(record.get("info")), mappings(record["messages"])
        else:
            session, messages = record, list(storage.messages_beside(self.path))
        if (session_id := required(session, "id")) != self._session:
            self._session, self._interrupted, self._is_own_command = session_id, False, False
        if "sessions" not in self.state:
            folders = (storage.folder_of(mapping(message.get("info"))) for message in messages)
            self.state["start"] = next(filter(None, folders), None)
        undone_from = mapping(session.get("revert")).get("messageID")
        for message in messages:
            info = mapping(message.get("info"))
            if undone_from and info.get("id") == undone_from:
                break
            try:
                yield from self._message(session, info, mappings(message.get("parts")))
            except BrokenRecord:  # an export is a single record, and its other messages are still good
                self.unknown["broken message"] += 1

    def _message(self, session: Record, info: Record, parts: list[Record]) -> Iterator[Entry]:
        cwd, parent = label(storage.folder_of(info) or session.get("directory")), label(session.get("parentID"))
        self.place = places.locate(cwd) if cwd else None
        at = epoch_seconds(mapping(info.get("time")).get("created"))
        template = Message(
            key=f"{self.name}:{at:.3f}",
            source_id=required(info, "id"),
            session=parent or self._session,
            place=self.place,
            at=at,
            role="user",
            text="",
            origin=self.name,
            thread=self._session if parent else "",
            cwd=cwd,
        )
        self.unknown.update(
            f"part {string(part.get('type'))}" for part in parts if part.get("type") not in _KNOWN_PARTS
        )
        if info.get("role") == "user":
            yield from self._prompt(template, parts, prompts.forbids_questions(session.get("permission")))
        elif info.get("role") != "assistant":
            self.unknown[f"message {string(info.get('role'))}"] += 1
        elif not info.get("summary"):  # a compaction summary repeats the session, private and forgotten parts included
            yield from self._assistant(replace(template, role="assistant", via="reply"), info, parts)

    def _prompt(self, template: Message, parts: list[Record], is_scripted: bool) -> Iterator[Entry]:
        self._is_own_command = any(part.get("synthetic") and part.get("text") == _OWN_COMMAND for part in parts)
        if not (typed := prompts.typed_parts(parts)):
            return
        template, marks = _keyed(template, string(typed[0].get("text"))), prompts.marks(typed[0])
        if command := label(marks.get("command")):
            yield replace(_action(template, "UserCommand"), command=f"/{command}", outcome="ok")
            template = replace(template, via="command")
        if not (text := prompts.typed_text(parts)):
            return
        if template.thread:
            yield replace(template, role="system", via="task", text=text)
        elif (is_scripted or marks.get("is_script")) and not self.unattended:
            yield replace(template, role="system", via="unattended", text=text)
        else:
            yield self._typed_message(template, text)

    def _typed_message(self, template: Message, words: str) -> Message:
        text, pasted = pastes.split(words)
        interrupted, self._interrupted = self._interrupted, False
        return replace(template, role="user", text=text, pasted=pasted, interrupted=interrupted)

    def _assistant(self, template: Message, info: Record, parts: list[Record]) -> Iterator[Entry]:
        self._interrupted = mapping(info.get("error")).get("name") == "MessageAbortedError"
        for part in parts:
            if part.get("type") == "tool" and part.get("tool") not in tool_calls.UNRECORDED:
                yield from self._call(template, part)
            elif part.get("type") == "text" and not part.get("synthetic"):
                span = mapping(part.get("time"))
                is_whole = span.get("end") or _is_complete(info)
                if is_whole and (text := machine_text.without_additions(string(part.get("text")))):
                    yield replace(_keyed(template, text), text=text, at=_time(span, "start", template.at))

    def _call(self, template: Message, part: Record) -> Iterator[Entry]:
        state = mapping(part.get("state"))
        if state.get("status") == "pending":  # the model is still writing the arguments
            return
        given, span, outcome = mapping(state.get("input")), mapping(state.get("time")), tool_calls.outcome(part)
        template = replace(_keyed(template, string(part.get("callID"))), at=_time(span, "start", template.at))
        use = tool_calls.tool_use(string(part.get("tool")), given)
        action = _action(template, "UserShell" if self._is_own_command else use.tool)
        output = tool_calls.printed(string(state.get("output")))
        yield from (finished(one, outcome, output) for one in actions_of(use, action) or [action])

        reaction = replace(template, key=f"{template.key}:reaction", at=_time(span, "end", template.at))
        if use.tool == "AskUserQuestion":
            yield replace(template, via="question", text=questions(given))
            text, pasted = answers(given | {"answers": _answers_by_question(given, state)})
            if text:
                yield replace(reaction, role="user", via="answer", text=text, pasted=pasted)
        if outcome == "rejected":
            self._interrupted = True
            if words := tool_calls.feedback(state):
                yield self._typed_message(replace(reaction, via="rejection"), words)


def _advance(progress: Record, info: Record, created: int) -> None:
    """Move a session's place past a message. Only the agent's latest can change, so the next pass starts there."""
    progress["settled"] = info["id"] if _is_complete(info) else None
    if info.get("role") == "assistant":
        progress["since"] = created
    elif created not in progress["prompts"]:
        progress["prompts"].append(created)


def _is_complete(info: Record) -> bool:
    return bool(mapping(info.get("time")).get("completed"))


def _keyed(template: Message, content: str) -> Message:
    """A fork copies messages under new ids but keeps their times, so a key is made of the time and the content."""
    return replace(template, key=f"{template.key}:{make_id(content)}")


def _action(template: Message, tool: str) -> Action:
    return Action(template.key, template.session or "", template.at, tool, template.thread, template.cwd)


def _time(span: Record, field: str, default: float) -> float:
    return epoch_seconds(span[field]) if span.get(field) else default


def _answers_by_question(given: Record, state: Record) -> Record:
    chosen = mapping(state.get("metadata")).get("answers")
    pairs = zip(mappings(given.get("questions")), chosen if isinstance(chosen, list) else [], strict=False)
    return {string(question.get("question")): answer for question, answer in pairs if answer}
