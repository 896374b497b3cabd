"""The reader of Codex's transcripts, which Codex calls rollouts.

Messages come from the `event_msg` records, where no context is added to them. `tool_calls` says where the calls are.
"""

import glob
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from soulgraph.agents.codex import tool_calls
from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core import jsonl, limits, places
from soulgraph.core.ids import make_id
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Action, Message, Rewind
from soulgraph.core.records import BrokenRecord, Record, epoch_seconds, label, mapping, required, string, text_of

_REQUEST = "## My request for Codex:"  # an editor puts its open files and selection before this line
INIT_PROMPT = "Generate a file named AGENTS.md that serves as"  # starts what /init sends, which has no other mark
# For each type of item in an `item_completed` event, the kind of event that it is handled as.
_ITEMS = {
    "UserMessage": "user_message",
    "AgentMessage": "agent_message",
    "Plan": "plan",
    "EnteredReviewMode": "entered_review_mode",
    "ExitedReviewMode": "exited_review_mode",
} | dict.fromkeys(("CommandExecution", "FileChange", "McpToolCall"), "ended_call")
# The types of record and of item that are known to hold nothing to keep.
_SKIPPED = frozenset(
    {"compacted", "dynamic_tools_updated", "id_allocation", "inter_agent_communication", "realtime_item"}
    | {"inter_agent_communication_metadata", "security_risk_score", "session_meta", "token_usage_record", "world_state"}
    | {"CollabAgentToolCall", "ContextCompaction", "DynamicToolCall", "Extension", "FunctionCallOutput", "HookPrompt"}
    | {"ImageGeneration", "ImageView", "Reasoning", "SubAgentActivity", "WebSearch"}
)
_REPLAY_SECONDS = 1.0  # a fork writes its copy of the parent's records within this time


class CodexRollout(Reader):
    """Reads one rollout.

    Besides the session's metadata, `state` holds `replay` (when the fork began, while its copy of the parent's records
    is being skipped), `turns` (the time of each prompt that was not rolled back) and `last` (the hash and event type of
    the last message).
    """

    name = "codex"
    appends = True
    is_transcript = True

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in record

    def read(self, record: Record) -> Iterator[Entry]:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        if kind == "session_meta" and "id" not in self.state:  # a second one was copied from a fork's parent
            self._begin(record, payload)
        elif kind == "turn_context":
            self.state["cwd"] = label(payload.get("cwd")) or self.state.get("cwd")
        elif kind in ("event_msg", "response_item"):
            if "id" not in self.state:
                raise BrokenRecord("the rollout has no session_meta record before this one")
            if not self._is_replay(record, payload):
                yield from self._event(record, payload) if kind == "event_msg" else self._tool(record, payload)
        elif string(kind) not in _SKIPPED:
            self.unknown[string(kind)] += 1

    def call_of(self, action: Action) -> str:
        """The id of the call that an action was read from, as the hooks report it."""
        call = action.key.removeprefix(f"{self.state['id']}:")
        return call.rpartition(":")[0] if action.path else call

    def _begin(self, record: Record, meta: Record) -> None:
        git, source, own_id = mapping(meta.get("git")), meta.get("source"), required(meta, "id")
        is_subagent = "subagent" in mapping(source)
        spawn = mapping(mapping(mapping(source).get("subagent")).get("thread_spawn"))
        forked = label(meta.get("forked_from_id"))
        parent = label(spawn.get("parent_thread_id") or meta.get("parent_thread_id")) or forked
        self.state.update(
            session=parent if is_subagent and parent else own_id,
            thread=own_id if is_subagent else "",
            scripted=is_scripted(meta),
            start=label(meta.get("cwd")),
            cwd=label(meta.get("cwd")),
            branch=label(git.get("branch")),
            remote=places.remote_name(label(git.get("repository_url")) or ""),
            # A fork's copy of its parent is worth reading only when the parent's own file is gone.
            replay=epoch_seconds(record.get("timestamp"))
            if forked and (is_subagent or find_rollout(self.path, forked))
            else None,
            id=own_id,
        )
        if f"{own_id}_" in self.path.name and not is_subagent:
            self._revert(mapping(meta.get("history_base")), epoch_seconds(record.get("timestamp")))

    def _revert(self, base: Record, at: float) -> None:
        """Record the rewind that a revert made.

        After a revert, Codex continues in a new file, named THREAD_ROLLOUT. Its `history_base` says how many bytes of
        an earlier file are kept.
        """
        start = 0.0  # with no base, the whole session is taken back
        if base:
            earlier, kept_bytes = find_rollout(self.path, required(base, "thread_id")), base.get("end_byte_offset")
            start = _time_at(earlier, kept_bytes) if earlier and isinstance(kept_bytes, int) else at
        if start < at:
            self.rewinds.append(Rewind(self.name, self.state["session"], start, at))

    def _is_replay(self, record: Record, payload: Record) -> bool:
        """Whether a record is part of a fork's copy of its parent, which has new timestamps.

        Ids sort by time, so the ids of the fork's own turns sort after the fork's id.
        """
        if not self.state.get("replay"):
            return False
        turn = string(payload.get("turn_id")) if payload.get("type") == "task_started" else ""
        if len(turn) == len(self.state["id"]):
            self.state["has_turns"] = True
            is_own = turn > self.state["id"]
        else:  # older versions number their turns, or log none
            is_own = (
                not self.state.get("has_turns")
                and epoch_seconds(record.get("timestamp")) > self.state["replay"] + _REPLAY_SECONDS
            )
        if is_own:
            self.state["replay"] = None
        return bool(self.state["replay"])

    def _event(self, record: Record, event: Record) -> Iterator[Entry]:
        kind, text = event.get("type"), string(event.get("message"))
        if kind == "item_completed":
            item = mapping(event.get("item"))
            kind, text = _ITEMS.get(string(item.get("type"))), text_of(item.get("content") or item.get("text"))
            if kind == "ended_call":
                yield from self._ended_call(record, item, event.get("started_at_ms"))
            elif not kind and string(item.get("type")) not in _SKIPPED:
                self.unknown[string(item.get("type"))] += 1
        elif kind == "patch_apply_end":  # what the older history format has in place of a `FileChange` item
            yield from self._ended_call(record, event)
        if kind in ("user_message", "agent_message"):
            # Some versions log a message both as an event and as an item.
            last_hash, last_type = self.state.get("last") or (None, None)
            text_hash = make_id(str(kind), text)
            if text_hash == last_hash and event["type"] != last_type:
                self.state["last"] = None
                return
            self.state["last"] = [text_hash, event["type"]]
        if kind == "turn_aborted":
            self.state["interrupted"] = event.get("reason") == "interrupted"
            self.calls.clear()
        elif kind == "task_complete":
            self.calls.clear()
        elif kind == "thread_rolled_back":
            self._roll_back(event.get("num_turns"), epoch_seconds(record.get("timestamp")))
        elif kind in ("entered_review_mode", "exited_review_mode"):
            self.state["reviewing"] = kind == "entered_review_mode"
        elif kind in ("agent_message", "plan"):
            self.state["interrupted"] = False
            via = "plan" if kind == "plan" else "reply"
            yield self._message(record, "assistant", via, machine_text.without_additions(text))
        elif kind == "user_message":
            if text.startswith("# ") and _REQUEST in text:
                text = text.partition(_REQUEST)[2]
            text = machine_text.without_additions(text)
            if not machine_text.is_notice(text):  # a prompt that is only an image starts a turn too
                self.state["turns"] = [*self.state.get("turns", ()), epoch_seconds(record.get("timestamp"))]
                if text:
                    yield self._prompt(record, text)

    def _roll_back(self, count: object, at: float) -> None:
        """Record a rewind of the last `count` remaining prompts and their replies."""
        turns: list[float] = self.state.get("turns", [])
        if isinstance(count, int) and count > 0 and turns and not self.state["thread"]:
            self.rewinds.append(Rewind(self.name, self.state["session"], turns[-count:][0], at))
            self.state["turns"] = turns[:-count]

    def _prompt(self, record: Record, text: str) -> Message:
        if self.state["thread"] or self.state.get("reviewing") or text.startswith(INIT_PROMPT):
            return self._message(record, "system", "task", text)
        if self.state["scripted"] and not self.unattended:
            return self._message(record, "system", "unattended", text)
        text, pasted = pastes.split(text)
        interrupted = bool(self.state.pop("interrupted", False))
        return replace(self._message(record, "user", "prompt", text), pasted=pasted, interrupted=interrupted)

    def _message(self, record: Record, role: Role, via: str, text: str) -> Message:
        source_id = f"{self.state['id']}:{required(record, 'timestamp')}"
        self._locate()
        return Message(
            key=f"{source_id}:{make_id(text)}",  # two messages can share a millisecond
            source_id=source_id,
            session=self.state["session"],
            place=self.place,
            at=epoch_seconds(record["timestamp"]),
            role=role,
            text=text,
            origin=self.name,
            via=via,
            thread=self.state["thread"],
            branch=self.state["branch"],
            cwd=self.state["cwd"],
        )

    def _locate(self) -> None:
        self.place = places.locate(self.state["start"]) if self.state["start"] else None
        if self.place and not self.place.remotes and self.state["remote"]:
            self.place = replace(self.place, remotes=(self.state["remote"],))

    def _tool(self, record: Record, item: Record) -> Iterator[Entry]:
        kind, call = string(item.get("type")), label(item.get("call_id"))
        if call and kind.endswith("_output"):
            yield from self._result(call, text_of(item.get("output")))
        elif call and item.get("name") == "write_stdin":  # a poll, whose result is that of the running command
            if running := self.calls.pop(f"process {tool_calls.arguments(item).get('session_id')}", None):
                self.calls[call] = running
        elif call:
            template = self._template(call, record.get("timestamp"))
            if actions := list(tool_calls.actions_of_call(template, item)):
                self.calls[call] = actions
                yield from actions

    def _ended_call(self, record: Record, item: Record, started: object = None) -> Iterator[Action]:
        call = label(item.get("id") or item.get("call_id"))
        if not call or call in self.calls:  # a direct call, whose output follows
            return
        self.calls.pop(f"process {item.get('process_id')}", None)  # it ended without being polled
        if tool_calls.outcome_of_item(item) == "rejected":
            self.state["interrupted"] = True
        yield from tool_calls.actions_of_item(self._template(call, started or record.get("timestamp")), item)

    def _template(self, call: str, time: object) -> Action:
        self._locate()
        return Action(
            key=f"{self.state['id']}:{call}",
            session=self.state["session"],
            at=epoch_seconds(time),
            tool="Bash",
            thread=self.state["thread"],
            cwd=self.state["cwd"],
        )

    def _result(self, call: str, output: str) -> Iterator[Action]:
        """Yield a call's actions with their outcome. A command that is still running waits for the next poll.

        While it waits, its `error` gathers what it has printed.
        """
        waiting = self.calls.get(call, [])
        printed = "".join(action.error or "" for action in waiting) + tool_calls.printed(output)
        if waiting and (process := tool_calls.running_process(output)):
            so_far = printed[: limits.OUTPUT_CHARS]
            self.calls[f"process {process}"] = [replace(action, error=so_far) for action in self.calls.pop(call)]
            return
        outcome = tool_calls.outcome_of_output(output)
        if outcome == "rejected":
            self.state["interrupted"] = True
        yield from self.finish(call, outcome, printed)


def is_scripted(meta: Record) -> bool:
    """Whether a program writes the prompts of the session that has this `session_meta`."""
    return meta.get("source") in ("exec", "mcp") or "internal" in mapping(meta.get("source"))


def find_rollout(beside: Path, rollout: str) -> Path | None:
    """Find a rollout by its id, in the tree or the folder that holds another."""
    pattern = f"rollout-*{glob.escape(rollout.replace('/', ''))}.jsonl*"
    tree = next((folder for folder in beside.parents[:4] if folder.name == "sessions"), None)
    return next(tree.glob(f"*/*/*/{pattern}") if tree else beside.parent.glob(pattern), None)


def _time_at(rollout: Path, offset: int) -> float:
    """The time of the record that starts at this byte; infinite if the file ends before it."""
    with jsonl.opened(rollout) as file:
        for line, size, _ in jsonl.lines(file):
            if offset <= 0:
                return epoch_seconds(mapping(jsonl.parse(line)).get("timestamp"))
            offset -= size
    return math.inf
