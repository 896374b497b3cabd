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
from soulgraph.core.records import Record, epoch_seconds, label, mapping, mappings, required, string, text_of

# A session that was opened and left has records of these types only.
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "permission-mode", "last-prompt", "mode")
_WITHOUT_CONVERSATION = (
    *_BOOKKEEPING,
    *("attachment", "progress", "system", "ai-title", "custom-title", "agent-name", "pr-link", "bridge-session"),
    *("cost-state", "api-request-route", "api-request-blob", "atis-latch", "tools-used", "call-started"),
    *("declined-call", "api-request", "api-request-shape"),
)
_LINE_NUMBER = re.compile(r"^ {0,8}\d{1,8}[\t→]", re.MULTILINE)  # the `  12→` before a line of a snippet
# How prompts tend to start when a program wrote them.
_PROGRAM_OPENINGS = ("You are a", "You are the", "Your task", "<", "{", "#")
_PLAN_START = "Implement the following plan:"
_PLAN_END = "If you need specific details from before exiting plan mode"
_PLAN_FEEDBACK = "User feedback on this plan:"


class ClaudeTranscript(Reader):
    """Reads one transcript.

    `state` holds `start` (the folder where the session began), `turns` and `meta` (see `_note_rewind`), `interrupted`
    (the next prompt follows an interrupt), `warmup` (a sub-agent whose replies are skipped) and `is_helper` (the
    session looks like another tool's).
    """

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
            self._note_rewind(record, is_prompt=kind == "user" and not results)
        if kind == "assistant":
            yield from self._assistant(record, content)
        elif kind == "attachment" and attachment.get("type") == "queued_command":
            if attachment.get("commandMode", "prompt") == "prompt":
                queued = record | attachment | _uuid_and_time(record)
                yield from self._prompt(queued, text_of(attachment.get("prompt")), "queued")
        elif kind == "attachment" and attachment.get("type") == "edited_text_file":  # changed, and not by the agent
            template = self._template(record, "user", "prompt")
            snippet = _LINE_NUMBER.sub("", string(attachment.get("snippet")))
            edit = _action(template, template.key, "UserEdit")
            yield replace(edit, path=label(attachment.get("filename")), new=snippet or None, outcome="ok")
        elif kind == "user":
            if results:
                yield from self._results(record, results, text_of(content))
            else:
                yield from self._prompt(record, text_of(content), "prompt")
        elif kind not in _WITHOUT_CONVERSATION:
            self.unknown[string(kind)] += 1

    def _note_rewind(self, record: Record, *, is_prompt: bool) -> None:
        """Note a rewind: a prompt with the same parent as an earlier one replaces that one and all that followed it.

        Parallel tool calls, hooks and compaction also branch the tree, but never into two prompts.
        """
        parent = label(record["parentUuid"]) or ""
        turns: dict[str, float] = self.state.get("turns", {})  # the time of each prompt not rewound, by its parent's id
        # The ids of `isMeta` records. Older versions give unrelated commands one of these as their common parent.
        meta: list[str] = self.state.get("meta", [])
        if is_prompt and record.get("isMeta"):
            self.state["meta"] = [*meta, label(record.get("uuid"))]
        if not parent and (not is_prompt or record.get("isMeta")):  # a new root, as after compaction or /clear
            self.state["turns"] = {key: at for key, at in turns.items() if key}
        elif is_prompt and parent not in meta and not record.get("isCompactSummary"):
            at, session = epoch_seconds(record.get("timestamp")), label(record.get("sessionId")) or self.path.stem
            if (start := turns.get(parent, at)) < at:  # some clients write a prompt twice, with one time
                self.rewinds.append(Rewind(self.name, session, start, at))
                turns = {key: began for key, began in turns.items() if began < start}
            self.state["turns"] = turns | {parent: at}

    def _assistant(self, record: Record, content: object) -> Iterator[Entry]:
        if record.get("isApiErrorMessage") or mapping(record.get("message")).get("model") == "<synthetic>":
            return
        template = self._template(record, "assistant", "reply")
        if not template.thread:
            self.state.pop("interrupted", None)
        if (text := machine_text.without_additions(text_of(content))) and self.state.get("warmup") != template.thread:
            yield replace(template, text=text)
        for block in mappings(content):
            tool, tool_input = label(block.get("name")), mapping(block.get("input"))
            if block.get("type") != "tool_use" or not tool or tool in tool_calls.UNRECORDED:
                continue
            call = required(block, "id")
            action = replace(_action(template, f"{template.key}:{call}", tool), **tool_calls.details(tool, tool_input))  # type: ignore[arg-type]
            self.calls[call] = [action]
            yield action
            if tool == "AskUserQuestion":
                yield replace(template, key=action.key, via="question", text=tool_calls.questions(tool_input))
            elif tool == "ExitPlanMode":
                yield replace(template, key=action.key, via="plan", text=string(tool_input.get("plan")))

    def _results(self, record: Record, results: list[Record], message_text: str) -> Iterator[Entry]:
        extra = mapping(record.get("toolUseResult"))
        for result in results:
            outcome = tool_calls.outcome(record, result)
            output = tool_calls.printed(text_of(result.get("content"))) if outcome == "failed" else ""
            finished = self.finish(string(result.get("tool_use_id")), outcome, output)
            yield from finished
            call = finished[0] if finished else None
            if outcome == "rejected":
                self.state["interrupted"] = True
                if words := tool_calls.feedback(record, result):
                    yield self._typed_message(self._template(record, "user", "rejection"), words)
            elif call and call.tool == "AskUserQuestion" and extra.get("answers"):
                text, pasted = tool_calls.answers(extra)
                yield replace(self._template(record, "user", "answer"), text=text, pasted=pasted)
            elif call and call.tool == "ExitPlanMode" and extra.get("plan"):  # some versions give the plan only here
                plan = self._template(record, "assistant", "plan")
                yield replace(plan, key=call.key, at=call.at, text=string(extra.get("plan")))
        if message_text.startswith("[Request interrupted by user"):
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
            template = self._template(record, "user", via)
            command = machine_text.inside("bash-input", text)
            yield replace(_action(template, template.key, "UserShell"), command=command, outcome="ok")
        if not (text := machine_text.without_additions(text)) or machine_text.is_notice(text):
            return
        template = self._template(record, "user", via)
        if template.thread:
            if text == "Warmup":  # the client's way of filling its cache
                self.state["warmup"] = template.thread
            else:
                yield replace(template, role="system", via="task", text=text)
            return
        if via == "prompt":
            self.calls.clear()  # a new turn: whatever has no result by now will get none
        if text.startswith(_PLAN_START):
            yield from self._approved_plan(template, text)
            return
        if text.startswith(("<command-message>", "<command-name>")):
            name = machine_text.inside("command-name", text)
            yield replace(_action(template, template.key, "UserCommand"), command=name, outcome="ok")
            template = replace(template, via="command")
            text = machine_text.command_words(name, machine_text.inside("command-args", text))
        elif text.startswith("<user-memory-input>"):
            text = machine_text.inside("user-memory-input", text)
        if "is_helper" not in self.state:
            self.state["is_helper"] = _opens_helper_session(template, text)
        if _is_scripted(record, text, in_helper=self.state["is_helper"]) and not self.unattended:
            yield replace(template, role="system", via="unattended", text=text)
        elif text:
            yield self._typed_message(template, text)

    def _approved_plan(self, template: Message, text: str) -> Iterator[Entry]:
        """Yield the plan, its approval and any feedback from a prompt that holds an approved plan.

        Approving a plan with a cleared context starts a session whose first prompt is the agent's plan.
        """
        plan, _, rest = text.removeprefix(_PLAN_START).partition(_PLAN_END)
        yield replace(template, role="assistant", via="plan", text=plan.strip())
        yield replace(_action(template, template.key, "ExitPlanMode"), outcome="ok")
        if words := rest.partition(_PLAN_FEEDBACK)[2].strip():
            yield self._typed_message(replace(template, key=f"{template.key}:feedback"), words)

    def _typed_message(self, template: Message, words: str) -> Message:
        text, pasted = pastes.split(words)
        return replace(template, text=text, pasted=pasted, interrupted=bool(self.state.pop("interrupted", False)))

    def _template(self, record: Record, role: Role, via: str) -> Message:
        """Build a record's message with empty text. A fork copies records with their uuids, so the uuid is the key."""
        uuid, cwd, branch = required(record, "uuid"), label(record.get("cwd")), label(record.get("gitBranch"))
        self.place = self._locate(cwd) if cwd else self.place
        return Message(
            key=uuid,
            source_id=uuid,
            session=label(record.get("sessionId")) or self.path.stem,
            place=self.place,
            at=epoch_seconds(record.get("timestamp")),
            role=role,
            text="",
            origin=self.name,
            via=via,
            thread=(label(record.get("agentId")) or "sidechain") if record.get("isSidechain") else "",
            branch=None if branch == "HEAD" else branch,
            cwd=cwd,
        )

    def _locate(self, cwd: str) -> Place:
        """Return the project of cwd or, outside any repository, the project in which the session started."""
        if "start" not in self.state:
            folders = {parent.name for parent in self.path.parents[:3]}  # one is named after where the session began
            self.state["start"] = paths.folder_encoded_as(cwd, folders) or self._parent_session_start() or cwd
        here = places.locate(cwd)
        return here if here.is_root else places.locate(self.state["start"])

    def _parent_session_start(self) -> str | None:
        """For a sub-agent's transcript (SESSION/subagents/…), return the folder in which its session started."""
        folder = next((folder for folder in self.path.parents[:3] if folder.name == "subagents"), None)
        return paths.opening_field(Path(f"{folder.parent}.jsonl"), "cwd") if folder else None


def _uuid_and_time(record: Record) -> Record:
    return {field: record.get(field) for field in ("uuid", "timestamp")}


def _action(template: Message, key: str, tool: str) -> Action:
    return Action(
        key=key, session=template.session or "", at=template.at, tool=tool, thread=template.thread, cwd=template.cwd
    )


def _opens_helper_session(first: Message, text: str) -> bool:
    """Whether a first prompt looks like another tool's: a filled-in template, or sent from a tool's own folder."""
    in_repository = first.branch or (first.place and first.place.is_root)
    return (machine_text.is_hidden_folder(first.cwd) and not in_repository) or machine_text.has_template_field(text)


def _is_scripted(record: Record, text: str, *, in_helper: bool) -> bool:
    """Whether a program sent this prompt, as with `claude -p` or the SDK."""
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
