"""Claude Code's transcripts, of sessions and of sub-agents."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from soulgraph.agents.claude_code import paths, tool_calls
from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core import places
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Action, Message, Place, Rewind
from soulgraph.core.records import Record, label, mapping, mappings, moment, required, string, text_of

# A session that was opened and left has records of these types only.
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "permission-mode", "last-prompt", "mode")
_LINE_NUMBER = re.compile(r"^ {0,8}\d{1,8}[\t→]", re.MULTILINE)
_PROGRAM_OPENINGS = ("You are a", "You are the", "Your task", "<", "{", "#")
_PLAN_START = "Implement the following plan:"
_PLAN_END = "If you need specific details from before exiting plan mode"
_PLAN_FEEDBACK = "User feedback on this plan:"


class ClaudeTranscript(Reader):
    name = "claude-code"
    appends = True
    is_transcript = True

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") in _BOOKKEEPING or ("type" in record and "sessionId" in record)

    def read(self, record: Record) -> Iterator[Entry]:
        kind, attachment = record.get("type"), mapping(record.get("attachment"))
        content = mapping(record.get("message")).get("content")
        results = [block for block in mappings(content) if block.get("type") == "tool_result"]
        if "parentUuid" in record and not record.get("isSidechain"):
            self._follow_tree(record, is_prompt=kind == "user" and not results)
        if kind == "assistant":
            yield from self._assistant(record, content)
        elif kind == "attachment" and attachment.get("type") == "queued_command":
            if attachment.get("commandMode", "prompt") == "prompt":
                yield from self._prompt(
                    record | attachment | _identity(record), text_of(attachment.get("prompt")), "queued"
                )
        elif kind == "attachment" and attachment.get("type") == "edited_text_file":  # changed, and not by the agent
            blank, now = self._blank(record, "user", "prompt"), _LINE_NUMBER.sub("", string(attachment.get("snippet")))
            edit = _action(blank, blank.key, "UserEdit")
            yield replace(edit, path=label(attachment.get("filename")), new=now or None, outcome="ok")
        elif kind == "user":
            if results:
                yield from self._results(record, results, text_of(content))
            else:
                yield from self._prompt(record, text_of(content), "prompt")

    def _follow_tree(self, record: Record, *, is_prompt: bool) -> None:
        """Note a rewind: a prompt with the same parent as an earlier one replaces that one and all that followed it.

        Parallel tool calls, hooks and compaction also branch the tree, but never into two prompts.
        """
        parent = label(record["parentUuid"]) or ""
        turns: dict[str, float] = self.state.get("turns", {})  # for each prompt that stands: its parent, and its time
        meta: list[str] = self.state.get("meta", [])  # older versions hang unrelated commands on one such record
        if is_prompt and record.get("isMeta"):
            self.state["meta"] = [*meta, label(record.get("uuid"))]
        if not parent and (not is_prompt or record.get("isMeta")):  # a new root, as after compaction or /clear
            self.state["turns"] = {key: at for key, at in turns.items() if key}
        elif is_prompt and parent not in meta and not record.get("isCompactSummary"):
            at, session = moment(record.get("timestamp")), label(record.get("sessionId")) or self.path.stem
            if (start := turns.get(parent, at)) < at:  # some clients write a prompt twice, with one time
                self.rewinds.append(Rewind(self.name, session, start, at))
                turns = {key: began for key, began in turns.items() if began < start}
            self.state["turns"] = turns | {parent: at}

    def _assistant(self, record: Record, content: object) -> Iterator[Entry]:
        if record.get("isApiErrorMessage") or mapping(record.get("message")).get("model") == "<synthetic>":
            return
        blank = self._blank(record, "assistant", "reply")
        if not blank.thread:
            self.state.pop("interrupted", None)
        if (text := machine_text.without_additions(text_of(content))) and self.state.get("warmup") != blank.thread:
            yield replace(blank, text=text)
        for block in mappings(content):
            tool, given = label(block.get("name")), mapping(block.get("input"))
            if block.get("type") != "tool_use" or not tool or tool in tool_calls.UNRECORDED:
                continue
            call = required(block, "id")
            action = replace(_action(blank, f"{blank.key}:{call}", tool), **tool_calls.details(tool, given))  # type: ignore[arg-type]
            self.calls[call] = [action]
            yield action
            if tool == "AskUserQuestion":
                yield replace(blank, key=action.key, via="question", text=tool_calls.questions(given))
            elif tool == "ExitPlanMode":
                yield replace(blank, key=action.key, via="plan", text=string(given.get("plan")))

    def _results(self, record: Record, results: list[Record], beside: str) -> Iterator[Entry]:
        extra = mapping(record.get("toolUseResult"))
        for result in results:
            outcome = tool_calls.outcome(record, result)
            finished = self.finish(string(result.get("tool_use_id")), outcome)
            yield from finished
            call = finished[0] if finished else None
            if outcome == "rejected":
                self.state["interrupted"] = True
                if words := tool_calls.feedback(record, result):
                    yield self._typed(self._blank(record, "user", "rejection"), words)
            elif call and call.tool == "AskUserQuestion" and extra.get("answers"):
                text, pasted = tool_calls.answers(extra)
                yield replace(self._blank(record, "user", "answer"), text=text, pasted=pasted)
            elif call and call.tool == "ExitPlanMode" and extra.get("plan"):  # some versions give the plan only here
                plan = self._blank(record, "assistant", "plan")
                yield replace(plan, key=call.key, at=call.at, text=string(extra.get("plan")))
        if beside.startswith("[Request interrupted by user"):
            self.state["interrupted"] = True

    def _prompt(self, record: Record, text: str, via: str) -> Iterator[Entry]:
        # A compaction summary is left out: it repeats the session, private and forgotten parts included.
        if record.get("isMeta") or record.get("isCompactSummary") or record.get("isVisibleInTranscriptOnly"):
            return
        if mapping(record.get("origin")).get("kind", "human") != "human" or record.get("promptSource") == "system":
            return
        if text.startswith("[Request interrupted by user"):
            self.state["interrupted"] = True
            text = text.partition("]")[2]
        if text.startswith("<bash-input>") and not record.get("isSidechain"):
            blank = self._blank(record, "user", via)
            yield replace(
                _action(blank, blank.key, "UserShell"), command=machine_text.inside("bash-input", text), outcome="ok"
            )
        if not (text := machine_text.without_additions(text)) or machine_text.is_notice(text):
            return
        blank = self._blank(record, "user", via)
        if blank.thread:
            if text == "Warmup":  # the client's way of filling its cache
                self.state["warmup"] = blank.thread
            else:
                yield replace(blank, role="system", via="task", text=text)
            return
        if via == "prompt":
            self.calls.clear()  # a new turn: whatever has no result by now will get none
        if text.startswith(_PLAN_START):
            yield from self._approved_plan(blank, text)
            return
        if text.startswith(("<command-message>", "<command-name>")):
            name = machine_text.inside("command-name", text)
            yield replace(_action(blank, blank.key, "UserCommand"), command=name, outcome="ok")
            blank, text = (
                replace(blank, via="command"),
                machine_text.command_words(name, machine_text.inside("command-args", text)),
            )
        elif text.startswith("<user-memory-input>"):
            text = machine_text.inside("user-memory-input", text)
        if "is_helper" not in self.state:
            self.state["is_helper"] = _opens_helper_session(blank, text)
        if _is_scripted(record, text, in_helper=self.state["is_helper"]) and not self.unattended:
            yield replace(blank, role="system", via="unattended", text=text)
        elif text:
            yield self._typed(blank, text)

    def _approved_plan(self, blank: Message, text: str) -> Iterator[Entry]:
        """Approving a plan with a cleared context starts a session whose first prompt is the agent's plan."""
        plan, _, rest = text.removeprefix(_PLAN_START).partition(_PLAN_END)
        yield replace(blank, role="assistant", via="plan", text=plan.strip())
        yield replace(_action(blank, blank.key, "ExitPlanMode"), outcome="ok")
        if words := rest.partition(_PLAN_FEEDBACK)[2].strip():
            yield self._typed(replace(blank, key=f"{blank.key}:feedback"), words)

    def _typed(self, blank: Message, words: str) -> Message:
        text, pasted = pastes.split(words)
        return replace(blank, text=text, pasted=pasted, interrupted=bool(self.state.pop("interrupted", False)))

    def _blank(self, record: Record, role: Role, via: str) -> Message:
        """A message with all but its text. A fork copies records under their uuids, so the uuid alone is the key."""
        uuid, cwd, branch = required(record, "uuid"), label(record.get("cwd")), label(record.get("gitBranch"))
        self.place = self._locate(cwd) if cwd else self.place
        return Message(
            key=uuid,
            source_id=uuid,
            session=label(record.get("sessionId")) or self.path.stem,
            place=self.place,
            at=moment(record.get("timestamp")),
            role=role,
            text="",
            origin=self.name,
            via=via,
            thread=(label(record.get("agentId")) or "sidechain") if record.get("isSidechain") else "",
            branch=None if branch == "HEAD" else branch,
            cwd=cwd,
        )

    def _locate(self, cwd: str) -> Place:
        """The agent moves about. Outside any repository, it is still at work on the project where it started."""
        if "start" not in self.state:
            folders = {parent.name for parent in self.path.parents[:3]}  # one is named after where the session began
            self.state["start"] = paths.named_above(cwd, folders) or self._parents_start() or cwd
        here = places.locate(cwd)
        return here if here.is_root else places.locate(self.state["start"])

    def _parents_start(self) -> str | None:
        """A sub-agent's transcript is SESSION/subagents/…, and it may start far from where its session did."""
        folder = next((folder for folder in self.path.parents[:3] if folder.name == "subagents"), None)
        return paths.opening_field(Path(f"{folder.parent}.jsonl"), "cwd") if folder else None


def _identity(record: Record) -> Record:
    return {field: record.get(field) for field in ("uuid", "timestamp")}


def _action(blank: Message, key: str, tool: str) -> Action:
    return Action(key=key, session=blank.session or "", at=blank.at, tool=tool, thread=blank.thread, cwd=blank.cwd)


def _opens_helper_session(first: Message, text: str) -> bool:
    """Whether a first prompt looks like another tool's: a filled-in template, or sent from a tool's own folder."""
    in_repository = first.branch or (first.place and first.place.is_root)
    return (machine_text.is_hidden_folder(first.cwd) and not in_repository) or machine_text.has_template_field(text)


def _is_scripted(record: Record, text: str, *, in_helper: bool) -> bool:
    if mapping(record.get("origin")).get("kind") == "human":
        return False
    entrypoint = string(record.get("entrypoint"))
    if entrypoint == "sdk-ts":  # editors and desktop front ends pass on typed prompts this way, and so do programs
        return in_helper or text.startswith(_PROGRAM_OPENINGS)
    return (
        entrypoint.startswith("sdk")
        or "github-action" in entrypoint
        or (record.get("promptSource") == "sdk" and not entrypoint)
    )
