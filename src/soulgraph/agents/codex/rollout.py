"""Codex rollouts. Words come from the event log, where nothing is added to them; tool calls from the model's log."""

import glob
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core import jsonl, places
from soulgraph.core.ids import make_id
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Action, Message, Outcome, Rewind
from soulgraph.core.records import BrokenRecord, Record, label, mapping, moment, required, string, text_of
from soulgraph.core.secret_paths import is_secret_file

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_REQUEST = "## My request for Codex:"  # an editor puts its open files and selection before this line
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$", re.MULTILINE)
_MOVED_TO = re.compile(r"^\*\*\* Move to: (.*\S)", re.MULTILINE)
_EXIT_CODE = re.compile(r'(?:Process exited with code |Exit code: |"exit_code": ?)(-?\d+)')
_ITEMS = {"UserMessage": "user_message", "AgentMessage": "agent_message", "Plan": "plan"}
_REPLAY_SECONDS = 1.0  # a fork's copy of its parent is written at once


class CodexRollout(Reader):
    name = "codex"
    appends = True
    is_transcript = True

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in record

    def read(self, record: Record) -> Iterator[Entry]:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        if kind == "session_meta" and "id" not in self.state:  # a second one is the copy of a parent's
            self._begin(record, payload)
        elif kind == "turn_context":
            self.state["cwd"] = label(payload.get("cwd")) or self.state.get("cwd")
        elif kind in ("event_msg", "response_item"):
            if "id" not in self.state:
                raise BrokenRecord("the rollout has no session_meta record before this one")
            if not self._is_replay(record, payload):
                yield from self._event(record, payload) if kind == "event_msg" else self._tool(record, payload)

    def _begin(self, record: Record, meta: Record) -> None:
        git, source, own = mapping(meta.get("git")), meta.get("source"), required(meta, "id")
        is_subagent = "subagent" in mapping(source)
        spawn = mapping(mapping(mapping(source).get("subagent")).get("thread_spawn"))
        forked = label(meta.get("forked_from_id"))
        parent = label(spawn.get("parent_thread_id") or meta.get("parent_thread_id")) or forked
        self.state.update(
            session=parent if is_subagent and parent else own,
            thread=own if is_subagent else "",
            scripted=source in ("exec", "mcp") or "internal" in mapping(source),
            start=label(meta.get("cwd")),
            cwd=label(meta.get("cwd")),
            branch=label(git.get("branch")),
            remote=places.remote_name(label(git.get("repository_url")) or ""),
            # A fork's copy of its parent is worth reading only when the parent's own file is gone.
            replay=moment(record.get("timestamp")) if forked and (is_subagent or self._rollout(forked)) else None,
            id=own,
        )
        if f"{own}_" in self.path.name and not is_subagent:
            self._revert(mapping(meta.get("history_base")), moment(record.get("timestamp")))

    def _revert(self, base: Record, at: float) -> None:
        """A revert goes on in a new file, named THREAD_ROLLOUT. It says how much of an earlier file still stands."""
        start = 0.0  # with no base, nothing does
        if base:
            earlier, kept_bytes = self._rollout(required(base, "thread_id")), base.get("end_byte_offset")
            start = _time_at(earlier, kept_bytes) if earlier and isinstance(kept_bytes, int) else at
        if start < at:
            self.rewinds.append(Rewind(self.name, self.state["session"], start, at))

    def _rollout(self, rollout: str) -> Path | None:
        pattern = f"rollout-*{glob.escape(rollout.replace('/', ''))}.jsonl*"
        tree = next((folder for folder in self.path.parents[:4] if folder.name == "sessions"), None)
        return next(tree.glob(f"*/*/*/{pattern}") if tree else self.path.parent.glob(pattern), None)

    def _is_replay(self, record: Record, payload: Record) -> bool:
        """A fork starts with its parent's records under new times. Ids sort by time, so its own turns sort after it."""
        if not self.state.get("replay"):
            return False
        turn = string(payload.get("turn_id")) if payload.get("type") == "task_started" else ""
        if len(turn) == len(self.state["id"]):
            self.state["has_turns"] = True
            is_own = turn > self.state["id"]
        else:  # older versions number their turns, or log none
            is_own = (
                not self.state.get("has_turns")
                and moment(record.get("timestamp")) > self.state["replay"] + _REPLAY_SECONDS
            )
        if is_own:
            self.state["replay"] = None
        return bool(self.state["replay"])

    def _event(self, record: Record, event: Record) -> Iterator[Entry]:
        kind, text = event.get("type"), string(event.get("message"))
        if kind == "item_completed":
            item = mapping(event.get("item"))
            kind, text = _ITEMS.get(string(item.get("type"))), text_of(item.get("content") or item.get("text"))
        if kind in ("user_message", "agent_message"):
            # Some versions log a message both as an event and as an item.
            last, self.state["last"] = self.state.get("last"), [make_id(str(kind), text), event["type"]]
            if last and last[0] == self.state["last"][0] and last[1] != event["type"]:
                self.state["last"] = None
                return
        if kind == "turn_aborted":
            self.state["interrupted"] = event.get("reason") == "interrupted"
            self.calls.clear()
        elif kind == "task_complete":
            self.calls.clear()
        elif kind == "thread_rolled_back":
            self._roll_back(event.get("num_turns"), moment(record.get("timestamp")))
        elif kind in ("entered_review_mode", "exited_review_mode"):
            self.state["reviewing"] = kind == "entered_review_mode"
        elif kind in ("agent_message", "plan"):
            self.state["interrupted"] = False
            yield self._message(
                record, "assistant", "plan" if kind == "plan" else "reply", machine_text.without_additions(text)
            )
        elif kind == "user_message":
            text = machine_text.without_additions(
                text.partition(_REQUEST)[2] if text.startswith("# ") and _REQUEST in text else text
            )
            if not machine_text.is_notice(text):  # a prompt that is only an image starts a turn too
                self.state["turns"] = [*self.state.get("turns", ()), moment(record.get("timestamp"))]
                if text:
                    yield self._prompt(record, text)

    def _roll_back(self, count: object, at: float) -> None:
        """The last `count` prompts that stand are taken back, with their replies."""
        turns: list[float] = self.state.get("turns", [])
        if isinstance(count, int) and count > 0 and turns and not self.state["thread"]:
            self.rewinds.append(Rewind(self.name, self.state["session"], turns[-count:][0], at))
            self.state["turns"] = turns[:-count]

    def _prompt(self, record: Record, text: str) -> Message:
        if self.state["thread"] or self.state.get("reviewing"):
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
            at=moment(record["timestamp"]),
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
            outcome = _outcome(text_of(item.get("output")))
            if outcome == "rejected":
                self.state["interrupted"] = True
            yield from self.finish(call, outcome)
        elif call:
            self._locate()
            blank = Action(
                key=f"{self.state['id']}:{call}",
                session=self.state["session"],
                at=moment(record.get("timestamp")),
                tool="Bash",
                thread=self.state["thread"],
                cwd=self.state["cwd"],
            )
            if actions := list(_actions(blank, item)):
                self.calls[call] = actions
                yield from actions


def _time_at(rollout: Path, offset: int) -> float:
    """The time of the record that starts at this byte; infinite if the file ends before it."""
    with jsonl.opened(rollout) as file:
        for line, size, _ in jsonl.lines(file):
            if offset <= 0:
                return moment(mapping(jsonl.parse(line)).get("timestamp"))
            offset -= size
    return math.inf


def _actions(blank: Action, item: Record) -> Iterator[Action]:
    name, given = item.get("name"), mapping(item.get("action"))
    with suppress(ValueError, RecursionError):  # a model can write arguments that do not parse
        given = given or mapping(json.loads(string(item.get("arguments"))))
    if name == "apply_patch":
        yield from _edits(blank, string(item.get("input") or given.get("input")))
    elif name == "spawn_agent":
        yield replace(blank, tool="Agent")
    elif name in _SHELLS or item.get("type") == "local_shell_call":
        command = _command(given.get("cmd") or given.get("command"))
        if command.startswith("apply_patch"):
            yield from _edits(blank, command)
        elif command:
            yield replace(blank, command=command, cwd=label(given.get("workdir")) or blank.cwd)


def _command(given: Any) -> str:
    if not isinstance(given, list):
        return string(given)
    return string(given[2]) if len(given) == 3 and given[1] in ("-c", "-lc") else " ".join(map(string, given))


def _edits(blank: Action, patch: str) -> Iterator[Action]:
    pieces = _PATCHED_FILE.split(patch)[1:]
    for n, (change, path, body) in enumerate(zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)):
        old, new = ("\n".join(line[1:] for line in body.split("\n") if line.startswith(sign)) for sign in "-+")
        if any(map(is_secret_file, _MOVED_TO.findall(body))):
            old = new = ""
        path = path.strip() if path.startswith("/") or not blank.cwd else f"{blank.cwd}/{path.strip()}"
        tool = "Write" if change == "Add" else "Edit"
        yield replace(blank, key=f"{blank.key}:{n}", tool=tool, path=label(path), old=old or None, new=new or None)


def _outcome(output: str) -> Outcome:
    opening = output[:100]
    if opening.startswith("aborted by user") or "rejected by user" in opening.partition("\n")[0]:
        return "rejected"
    if code := _EXIT_CODE.search(output):
        return "ok" if code[1] == "0" else "failed"
    if "Process running with session ID" in output or opening.startswith("Command: "):
        return "unknown"
    return "failed" if "failed" in opening.partition("\n")[0] else "ok"
