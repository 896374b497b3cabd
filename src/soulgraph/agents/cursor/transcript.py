"""The reader of Cursor's transcripts, whose records have no ids, no times and no results.

An id is made from the prompt of its turn, so it stays the same when Cursor rewrites the file. Times are estimates.
Recent versions put the minute in each prompt, and the rest of a turn is dated just after it. Without that, messages are
dated just before the file's last change.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.actions import actions_of
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.agents.cursor import activity, paths
from soulgraph.core import places
from soulgraph.core.events import ToolUse
from soulgraph.core.ids import make_id
from soulgraph.core.messages import Action, Message, Rewind
from soulgraph.core.records import Record, epoch_seconds, mapping, string

_STEP = 0.01  # seconds between two records, which keeps them in order
_MINUTE = 60
# <timestamp>Friday, Jul 31, 2026, 5:10 PM (UTC-5)</timestamp>, or (UTC), or (UTC+5:30)
_TIMESTAMP = re.compile(r"<timestamp>\w+, ([^(<]{10,40}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)</timestamp>")
_QUERY = re.compile(r"^<user_query>", re.MULTILINE)


@dataclass
class _Turn:
    prompt: str = ""
    minute: float | None = None  # when the prompt was sent
    replies: list[tuple[str, list[ToolUse]]] = field(default_factory=list)
    was_aborted: bool = False


class CursorTranscript(Reader):
    """Reads one conversation. Its folder and its times depend on later records, so entries come only from `rest`."""

    name = "cursor"
    is_transcript = True

    @staticmethod
    def claims(record: Record) -> bool:
        return record.keys() == {"role", "message"} and "content" in mapping(record["message"])

    @cached_property
    def _turns(self) -> list[_Turn]:
        return [_Turn()]  # for any replies before the first prompt

    @cached_property
    def _session_and_thread(self) -> tuple[str, str]:
        is_subagent = self.path.parent.name == "subagents"
        return (self.path.parent.parent.name, self.path.stem) if is_subagent else (self.path.stem, "")

    def read(self, record: Record) -> Iterator[Entry]:
        match kind := string(record.get("role") or record.get("type")):
            case "user":
                self._turns.append(_opened_by(activity.text_in(record)))
            case "assistant":
                self._turns[-1].replies.append((activity.reply_in(record), list(activity.calls_in(record))))
            case "turn_ended":
                self._turns[-1].was_aborted = record.get("status") == "aborted"
            case _ if kind not in ("metadata", "tool"):
                self.unknown[kind] += 1
        return iter(())

    def rest(self) -> Iterator[Entry]:
        turns, changed = self._turns, self.path.stat().st_mtime
        uses = [use for turn in turns for _, calls in turn.replies for use in calls]
        used = (path for use in uses for path in (use.opens, *(edit.path for edit in use.edits)))
        self.state["start"] = cwd = paths.workspace_of(self.path, used)
        self.place = places.locate(cwd) if cwd else None
        minutes = [turn.minute for turn in turns if turn.minute]
        is_dated = all(turn.minute for turn in turns if turn.prompt)
        # The first prompt that has a minute moves the clock to it.
        at = min(minutes, default=changed) - _STEP * sum(2 + len(turn.replies) for turn in turns)
        earliest, seen = 0.0, Counter[str]()
        for n, turn in enumerate(turns):
            if turn.minute:
                if is_dated:
                    self._note_gap(at if earliest else 0, turn.minute)
                at, earliest = max(at, turn.minute), turn.minute
            at += _STEP
            digest = make_id(str(turn.minute), turn.prompt)
            seen[digest] += 1
            turn_id = f"{self.path.stem}:{digest}:{seen[digest]}"
            latest = next((later.minute + _MINUTE for later in turns[n + 1 :] if later.minute), changed)
            self.time_range = earliest, turn.minute + _MINUTE if turn.minute else latest
            if turn.prompt:
                yield self._prompt(turn_id, at, turn.prompt, interrupted=turns[n - 1].was_aborted)
            self.time_range = earliest, max(earliest, latest)
            for number, (text, calls) in enumerate(turn.replies):
                at += _STEP
                yield from self._reply(f"{turn_id}:{number}", at, text, calls)

    def _note_gap(self, last: float, minute: float) -> None:
        """Editing an earlier prompt leaves no trace in the file, so a stored message between two turns was rewound."""
        session, thread = self._session_and_thread
        if last + _STEP < minute and not thread:
            self.rewinds.append(Rewind(self.name, session, last + _STEP / 2, minute))

    def _prompt(self, source_id: str, at: float, text: str, *, interrupted: bool) -> Message:
        message = self._message(source_id, at, text)
        if message.thread:
            return replace(message, role="system", via="task")
        text, pasted = pastes.split(text)
        return replace(message, role="user", via="prompt", text=text, pasted=pasted, interrupted=interrupted)

    def _reply(self, position: str, at: float, text: str, calls: list[ToolUse]) -> Iterator[Entry]:
        # A reply that is generated again takes the same position, so its text is part of its id.
        message = self._message(f"{position}:{make_id(text)}", at, text)
        if text:
            yield message
        session, thread = self._session_and_thread
        for number, use in enumerate(calls):
            yield from actions_of(use, Action(f"{message.key}:{number}", session, at, use.tool, thread, message.cwd))

    def _message(self, source_id: str, at: float, text: str) -> Message:
        session, thread = self._session_and_thread
        return Message(
            key=f"{self.name}:{source_id}",
            source_id=source_id,
            session=session,
            place=self.place,
            at=at,
            role="assistant",
            text=text,
            origin=self.name,
            via="reply",
            thread=thread,
            cwd=self.state["start"],
        )


def _opened_by(text: str) -> _Turn:
    """The turn that a user record opens. What the person typed is in <user_query>, after all that Cursor attached."""
    *before, query = _QUERY.split(text)
    if before:
        query = query.rpartition("</user_query>")[0]
    elif text.startswith("<"):  # context alone
        query = ""
    query = machine_text.without_additions(query)
    return _Turn("" if machine_text.is_notice(query) else query, _minute("".join(before)))


def _minute(text: str) -> float | None:
    if found := _TIMESTAMP.search(text):
        local, sign, hours, minutes = found.groups("0")
        offset = timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if sign == "-" else 1)
        with suppress(ValueError, OverflowError):
            at = datetime.strptime(local, "%b %d, %Y, %I:%M %p").replace(tzinfo=UTC) - offset
            return epoch_seconds(at.isoformat())
    return None
