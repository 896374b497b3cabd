"""Records in each agent's own shape, and a collector whose batches are kept for inspection."""

import json
from itertools import count
from pathlib import Path

from soulgraph.config.sections import IngestSettings
from soulgraph.core.items import Episode
from soulgraph.core.paths import Home
from soulgraph.core.times import iso
from soulgraph.ingest.collector import Collector
from soulgraph.protocol.calls import Call

START = 1772355600
REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class Sent:
    """The receiving end of a collector."""

    def __init__(self, folder, **settings):
        self.home = Home(folder / "home")
        self.home.create()
        self.collector = Collector(self.home, IngestSettings(**settings), Call(self.call))
        self.by_key, self.calls, self.batches, self.restored = {}, {}, [], []
        self.store_id, self.rewinds = "one", []

    def call(self, op, messages=(), actions=(), records=(), versions=(), taken_back=()):
        if op == "store_id":
            return self.store_id
        if op == "add_attachments":
            return None
        before = len(self.by_key)
        self.restored += records
        self.rewinds += taken_back
        self.batches.append(list(messages))
        for message in messages:
            self.by_key.setdefault(message.key, message)
        for action in actions:
            if action.outcome != "unknown" or action.key not in self.calls:
                self.calls[action.key] = action
        return {"episodes": len(self.by_key) - before, "actions": 0, "complete": True}

    def collect(self, *paths, **options):
        self.report = self.collector.collect(paths, **options)
        return self

    @property
    def messages(self):
        return list(self.by_key.values())

    @property
    def actions(self):
        return list(self.calls.values())

    @property
    def texts(self):
        return [message.text for message in self.messages]

    @property
    def turns(self):
        return [(message.role, message.via, message.text) for message in self.messages]


def own_words(text, pasted):
    return Episode(id="", group="raw", at=0, role="user", text=text, pasted=pasted).own_words


def write(path: Path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def row(key, text, **fields):
    return {"id": key, "session": "s", "project": "shop", "time": iso(START), "role": "user", "text": text} | fields


class Claude:
    """Builds a Claude Code transcript."""

    def __init__(self, session="s1", cwd="/gone/dev/shop", start=START, **common):
        self.records, self._numbers, self._start = [], count(), start
        self._common = {"sessionId": session, "cwd": cwd, "gitBranch": "main", "isSidechain": False} | common

    def add(self, kind, content=None, **fields):
        n = next(self._numbers)
        uuid = f"{self._common['sessionId']}{self._common.get('agentId', '')}-{n}"
        own = {"type": kind, "uuid": uuid, "timestamp": iso(self._start + n), "message": {"content": content}}
        self.records.append(self._common | own | fields)
        return self

    def user(self, content, **fields):
        return self.add("user", content, **fields)

    def reply(self, text):
        return self.add("assistant", [{"type": "text", "text": text}])

    def call(self, call, tool, **given):
        return self.add("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}])

    def result(self, call, content="done", is_error=False, **fields):
        return self.user(
            [{"type": "tool_result", "tool_use_id": call, "content": content, "is_error": is_error}], **fields
        )

    def queued(self, prompt, mode="prompt"):
        return self.add("attachment", attachment={"type": "queued_command", "prompt": prompt, "commandMode": mode})


class Codex:
    """Builds a Codex rollout."""

    def __init__(self, session="019d-5", start=START, **meta):
        self.records, self._at = [], start
        git = {"branch": "main", "repository_url": "git@git.example:team/shop.git"}
        self.add("session_meta", **{"id": session, "cwd": "/gone/dev/shop", "source": "cli", "git": git} | meta)

    def add(self, kind, after=2.0, **payload):
        self._at += after
        self.records.append({"timestamp": iso(self._at), "type": kind, "payload": payload})
        return self

    def event(self, kind, **payload):
        return self.add("event_msg", type=kind, **payload)

    def user(self, text, **options):
        self.add("response_item", type="message", role="user", content=[{"text": text}], **options)
        return self.event("user_message", message=text, **options)

    def reply(self, text, **options):
        return self.event("agent_message", message=text, **options)

    def shell(self, call, command):
        arguments = json.dumps({"cmd": command})
        return self.add("response_item", type="function_call", name="exec_command", call_id=call, arguments=arguments)

    def output(self, call, text):
        return self.add("response_item", type="function_call_output", call_id=call, output=text)

    def item(self, kind, started=None, **fields):
        times = {"started_at_ms": int(started * 1000)} if started else {}
        return self.event("item_completed", item={"type": kind} | fields, **times)

    def ran(self, call, command, code, output="", **fields):
        """The item that a command leaves when it has ended."""
        usual = {"cwd": f"file://{self.records[0]['payload']['cwd']}", "status": "failed" if code else "completed"}
        given = {"id": call, "command": ["/bin/bash", "-lc", command], "exit_code": code, "aggregated_output": output}
        return self.item("CommandExecution", **usual | given | fields)


def busy_claude():
    question = {"question": "Which queue?", "options": [{"label": "NATS", "description": "small"}, {"label": "Kafka"}]}
    return (
        Claude()
        .user("add a cart")
        .call("a", "Bash", command="npm test")
        .call("b", "Edit", file_path="/gone/dev/shop/cart.py", old_string="float", new_string="int")
        .queued("and keep prices in cents")
        .result("b")
        .result("a", f"{REFUSAL} To tell you how to proceed, the user said:\nuse pnpm", True)
        .call("c", "AskUserQuestion", questions=[question])
        .result("c", toolUseResult={"questions": [question], "answers": {"Which queue?": "NATS"}})
        .reply("Working on it")
        .user("[Request interrupted by user]")
        .user("not that file")
        .call("d", "ExitPlanMode", plan="# Split the cart")
        .result("d")
    )


def busy_codex():
    return (
        Codex()
        .user("add a cart")
        .shell("a", "npm test")
        .output("a", "Process exited with code 1\nOutput:\nbulk")
        .reply("The tests fail")
        .event("turn_aborted", reason="interrupted")
        .user("<turn_aborted>\nThe user interrupted.\n</turn_aborted>")
        .user("use pnpm")
    )
