"""The reader of Copilot CLI's transcripts, `session-state/ID/events.jsonl`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.actions import actions_of
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.agents.copilot import activity, tool_calls
from soulgraph.core import places
from soulgraph.core.ids import make_id
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Action, Message, Rewind
from soulgraph.core.records import BrokenRecord, Record, epoch_seconds, label, mapping, required, string
from soulgraph.core.tools import SHELL_TOOLS

_VERSION = 1
_MILLISECOND = 0.001
# Copilot has about a hundred types of record, named as in `session.shutdown`. These families hold nothing else to keep.
_KNOWN_FAMILIES = frozenset(
    {"assistant", "external_tool", "hook", "human_response", "mcp", "model", "permission", "session", "skill"}
    | {"subagent", "system", "tool", "tool_search"}
)
_SKILL_CALL = re.compile(r"\A/\S+\s*")  # /tidy the imports
_HELD = "prompt"  # a key of `calls`, which keeps the saved offset before a prompt that is held back


class CopilotTranscript(Reader):
    """Reads one session. A fork copies its parent's records with their ids, so the keys leave the session out.

    Besides the session's metadata, `state` holds `scripted` (whether it runs under `copilot -p`), `last` (the time of
    the last message) and `sent_back` (the hash of the text with which a hook has just sent the agent back).
    """

    name = "copilot"
    appends = True
    is_transcript = True
    _held: Record | None = None  # the first prompt after a start, until the system prompt tells who sent it

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") == "session.start" and "sessionId" in mapping(record.get("data"))

    def read(self, record: Record) -> Iterator[Entry]:
        kind, data = string(record.get("type")), mapping(record.get("data"))
        if kind == "session.start":
            self.state.update(session=required(data, "sessionId"), version=label(data.get("version", _VERSION)))
        if "session" not in self.state:
            raise BrokenRecord("the transcript has no session.start record before this one")
        if self.state["version"] != str(_VERSION):
            self.unknown[f"version {self.state['version']}"] += 1
            return
        if kind == "system.message" and not record.get("agentId"):
            self.state["scripted"] = activity.says_unattended(data)
        if kind in ("system.message", "user.message", "assistant.message", "abort", "session.shutdown"):
            yield from self._release()
        yield from self._entries(kind, record, data)

    def _entries(self, kind: str, record: Record, data: Record) -> Iterator[Entry]:
        call = string(data.get("toolCallId"))
        match kind:
            case "session.start" | "session.resume":
                self._move_to(mapping(data.get("context")))
                self.state["has_just_started"] = True
                self.calls.clear()
            case "session.context_changed":
                self._move_to(data)
            case "session.info" if data.get("infoType") == "rewind":  # the turns are cut out of the file before it
                start, end = self.state.get("last", 0) + _MILLISECOND, epoch_seconds(record.get("timestamp"))
                self.rewinds.append(Rewind(self.name, self.state["session"], start, end))
            case "hook.end" if mapping(data.get("output")).get("decision") == "block":
                self.state["sent_back"] = make_id(string(data["output"].get("reason")).strip())
            case "user.message" if self.state.pop("has_just_started", False):
                self._held, self.calls[_HELD] = record, []
            case "user.message":
                yield from self._prompt(record)
            case "assistant.message" | "session.task_complete":
                if text := machine_text.without_additions(string(data.get("content") or data.get("summary"))):
                    self.state["interrupted"] = False
                    yield self._message(record, "assistant", "reply", text)
            case "tool.execution_start":
                yield from self._call(record, data)
            case "tool.execution_complete":
                yield from self._result(call, data)
            case "permission.completed":
                yield from self._permission(record, call, mapping(data.get("result")))
            case "human_response.recorded":
                yield from self._answer(record, mapping(data.get("response")))
            case "abort" if not record.get("agentId"):
                self.state["interrupted"] = string(data.get("reason")).startswith("user")
                self.calls.clear()
            case _ if kind != "abort" and kind.partition(".")[0] not in _KNOWN_FAMILIES:
                self.unknown[kind] += 1

    def _move_to(self, context: Record) -> None:
        if cwd := label(context.get("cwd")):
            self.state.update(cwd=cwd, branch=label(context.get("branch")), start=self.state.get("start") or cwd)

    def _release(self) -> Iterator[Entry]:
        held, self._held = self._held, None
        if held:
            self.calls.pop(_HELD, None)
            yield from self._prompt(held)

    def _prompt(self, record: Record) -> Iterator[Entry]:
        data = mapping(record.get("data"))
        text, source = string(data.get("content")).strip(), data.get("source") or "user"
        if make_id(text) == self.state.get("sent_back") or data.get("isAutopilotContinuation"):
            return
        if "</skill-context>" in string(data.get("transformedContent")):
            text = _SKILL_CALL.sub("", text)
        text = machine_text.without_additions(text)
        if not text or machine_text.is_notice(text):
            return
        if record.get("agentId"):
            yield self._message(record, "system", "task", text)
        elif source != "user":  # a skill, a schedule or another agent
            return
        elif self.state.get("scripted") and not self.unattended:
            yield self._message(record, "system", "unattended", text)
        else:
            self.calls = {key: actions for key, actions in self.calls.items() if not key.startswith("shell ")}
            yield self._typed(record, "queued" if data.get("delivery") in ("queued", "steering") else "prompt", text)

    def _typed(self, record: Record, via: str, text: str) -> Message:
        text, pasted = pastes.split(text)
        interrupted = bool(self.state.pop("interrupted", False))
        return replace(self._message(record, "user", via, text), pasted=pasted, interrupted=interrupted)

    def _answer(self, record: Record, response: Record) -> Iterator[Entry]:
        """Yield the person's answers in a form. The question and a chosen option are the agent's words."""
        if response.get("responseKind") != "ask_user":
            return
        fields, parts = mapping(mapping(response.get("requestedSchema")).get("properties")), []
        for name, answer in mapping(response.get("content")).items():
            field = mapping(fields.get(name))
            is_chosen = not isinstance(answer, str) or "enum" in field or "oneOf" in field
            parts += [(f"\n{string(field.get('title')) or name} → ", True), (str(answer), is_chosen)]
        if parts:
            text, pasted = pastes.joined([(string(response.get("message")).strip(), True), *parts])
            yield replace(self._message(record, "user", "answer", text), pasted=pasted)

    def _permission(self, record: Record, call: str, result: Record) -> Iterator[Entry]:
        if result.get("kind") == "denied-interactively-by-user":
            self.state["interrupted"] = True
            yield from self.finish(call, "rejected")
            if feedback := string(result.get("feedback")).strip():
                yield self._typed(record, "rejection", feedback)

    def _message(self, record: Record, role: Role, via: str, text: str) -> Message:
        source_id, at = required(record, "id"), epoch_seconds(record.get("timestamp"))
        self.state["last"] = at
        self._locate()
        return Message(
            key=f"{self.name}:{source_id}",
            source_id=source_id,
            session=self.state["session"],
            place=self.place,
            at=at,
            role=role,
            text=text,
            origin=self.name,
            via=via,
            thread=_thread(record),
            branch=self.state.get("branch"),
            cwd=self.state.get("cwd"),
        )

    def _locate(self) -> None:
        self.place = places.locate(cwd) if (cwd := self.state.get("cwd")) else None

    def _call(self, record: Record, data: Record) -> Iterator[Entry]:
        call, tool = required(data, "toolCallId"), string(data.get("toolName"))
        if tool in tool_calls.POLLS:
            if running := self.calls.pop(f"shell {mapping(data.get('arguments')).get('shellId')}", None):
                self.calls[call] = running
            return
        use = tool_calls.tool_use(tool, data.get("arguments"))
        template = Action(
            key=f"{self.name}:{required(record, 'id')}",
            session=self.state["session"],
            at=epoch_seconds(record.get("timestamp")),
            tool=use.tool,
            thread=_thread(record),
            cwd=self.state.get("cwd"),
        )
        if actions := actions_of(use, template):
            self._locate()
            self.calls[call] = actions
            yield from actions

    def _result(self, call: str, data: Record) -> Iterator[Entry]:
        if call not in self.calls:
            return
        self._locate()
        if not data.get("success"):
            yield from self.finish(call, "denied" if mapping(data.get("error")).get("code") == "denied" else "failed")
        elif self.calls[call][0].tool not in SHELL_TOOLS:
            yield from self.finish(call, "ok")
        else:
            ended = tool_calls.shell_result(string(mapping(data.get("result")).get("content")))
            if ended.result == "unknown" and ended.shell:  # it waits for a poll, until the person's next prompt
                self.calls[f"shell {ended.shell}"] = self.calls.pop(call)
            yield from self.finish(call, ended.result, ended.printed)


def _thread(record: Record) -> str:
    """The sub-agent that a record comes from. Earlier versions name only the call that started it."""
    return label(record.get("agentId") or mapping(record.get("data")).get("parentToolCallId")) or ""
