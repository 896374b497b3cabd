"""Gemini CLI's sessions: one JSON object in older versions, JSON Lines in newer ones."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.agent import Agent
from soulgraph.agents.common.reader import Entry, Reader, finished
from soulgraph.core import places
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Action, Message, Outcome, Rewind
from soulgraph.core.records import Record, epoch_seconds, label, mapping, mappings, required, string, text_of

_TOOLS = {"run_shell_command": "Bash", "replace": "Edit", "write_file": "Write", "read_file": "Read"}
_OUTCOMES: dict[str, Outcome] = {"success": "ok", "error": "failed", "cancelled": "rejected"}
_FAILED = re.compile(r"^Exit Code: [1-9]", re.MULTILINE)
_MILLISECOND = 0.001
_ATTACHED = "--- Content from referenced files ---"
# A user message that starts with one of these was written by the CLI itself.
_CONTEXT = ("<session_context>", "<state_snapshot>", "System: ", "This is the Gemini CLI.")


class GeminiSession(Reader):
    """Reads one session. Gemini writes a message again whenever it changes, so entries come only from `rest`."""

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
        target = label(record.get("$rewindTo"))
        if target and target in self._messages:  # the target is taken back too, with every message after it
            order = list(self._messages)
            self._rewound.update(order[order.index(target) :])
        if self.claims(record) and "messages" in record:
            self.rewinds += self._gap_rewinds(record)
        nested = mappings(mapping(record.get("$set")).get("messages") or record.get("messages"))
        for message in [*nested, record]:
            if message.get("type") in ("user", "gemini"):
                self._messages[required(message, "id")] = message | {"at": epoch_seconds(message.get("timestamp"))}
        return iter(())

    def _gap_rewinds(self, whole: Record) -> Iterator[Rewind]:
        """Yield a rewind for the gap in time before each prompt, in a session that is one JSON object.

        A rewind rewrites such a file and leaves no trace. So any stored message that falls in a gap was taken back.
        """
        messages = mappings(whole["messages"])
        for before, message in pairwise([{"timestamp": whole.get("startTime")}, *messages]):
            if message.get("type") == "user" and before.get("timestamp") and whole.get("kind") != "subagent":
                start, end = epoch_seconds(before["timestamp"]) + _MILLISECOND, epoch_seconds(message.get("timestamp"))
                yield Rewind(self.name, required(whole, "sessionId"), start, end)

    def rest(self) -> Iterator[Entry]:
        cwd, own_id = self._folder(), self.state.get("sessionId") or self.path.stem
        self.place = places.locate(cwd) if cwd else None
        thread = own_id if self.state.get("kind") == "subagent" else ""
        session = self.path.parent.name if thread and self.path.parent.name != "chats" else own_id
        if keys := tuple(f"gemini:{session}:{source_id}" for source_id in sorted(self._rewound)):
            self.rewinds.append(Rewind(self.name, session, keys=keys))
        prompt_role: Role = "system" if thread else "user"  # a sub-agent's prompts are written by the agent
        interrupted = False
        for source_id, message in self._messages.items():
            text = _words(message.get("displayContent") or message.get("content"))
            role: Role = "assistant" if message["type"] == "gemini" else prompt_role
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
                    action = Action(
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
                    )
                    yield finished(action, *_result(call))

    def _folder(self) -> str | None:
        """Return the project's folder.

        Newer versions write it to `.project_root`. Older ones give only its hash, which is compared with the folders
        above each path in a tool call.
        """
        for folder in self.path.parents[:3]:
            with suppress(OSError):
                return label((folder / ".project_root").read_text(errors="replace"))
        paths = {_path(call) for message in self._messages.values() for call in mappings(message.get("toolCalls"))}
        above = {str(parent) for path in filter(None, paths) for parent in PurePosixPath(path).parents}
        wanted = self.state.get("projectHash")
        return next((one for one in above if hashlib.sha256(one.encode()).hexdigest() == wanted), None)


def _words(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    text = text_of([part for part in parts if not mapping(part).get("thought")])
    return machine_text.without_additions(text.partition(_ATTACHED)[0])


def _result(call: Record) -> tuple[Outcome, str]:
    """Return a call's outcome and its output. A command that ran is a "success" to Gemini, whatever its exit code."""
    outcome = _OUTCOMES.get(string(call.get("status")), "unknown")
    responses = (
        mapping(mapping(part.get("functionResponse")).get("response")) for part in mappings(call.get("result"))
    )
    if call.get("name") == "run_shell_command" and outcome == "ok":
        outcome = "failed" if any(_FAILED.search(string(one.get("output"))) for one in responses) else "ok"
    return outcome, string(call.get("resultDisplay"))


def _path(call: Record) -> str | None:
    given = mapping(call.get("args"))
    return label(given.get("file_path") or given.get("absolute_path"))


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    readers = (GeminiSession,)


AGENT = Gemini()
