"""OpenCode's side of the conformance suite. `test_conformance.py` says what each function is for."""

import itertools
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from soulgraph.core.events import Reply

START = 1_777_888_800_000
_TABLES = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS project (id text PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS session (
        id text PRIMARY KEY, parent_id text, directory text, permission text, revert text, time_created integer);
    CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id text, time_created integer, data text);
    CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY, message_id text, session_id text, data text);
"""
_numbers = itertools.count()


def database_file():
    return Path.home() / ".local/share/opencode/opencode.db"


def text(words, **more):
    return {"type": "text", "text": words} | more


def call(tool, given, status="completed", **state):
    state = {"status": status, "input": given} | state
    return {"type": "tool", "tool": tool, "callID": f"call_{next(_numbers)}", "state": state}


def bash(line, exit_code=0, output="", **given):
    return call("bash", {"command": line} | given, output=output, metadata={"exit": exit_code})


class Session:
    """A session in OpenCode's database, with the columns that soulgraph reads. Each message is a second later."""

    def __init__(self, cwd, name="ses_1", parent=None, permission=None, at=START):
        self.cwd, self.id, self.at, self.messages = str(cwd), name, at, []
        self.transcript = database_file() / name
        self.info = {"id": name, "parentID": parent, "directory": self.cwd, "time": {"created": at}}
        database_file().parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(database_file())) as database:
            database.executescript(_TABLES)
        self.run("INSERT INTO session VALUES (?, ?, ?, ?, NULL, ?)", name, parent, self.cwd, json.dumps(permission), at)

    def run(self, statement, *values):
        with closing(sqlite3.connect(database_file())) as database, database:
            database.execute(statement, values)

    def user(self, *parts):
        return self.add("user", parts)

    def agent(self, *parts, is_complete=True, **info):
        times = {"completed": self.at + 1500} if is_complete else {}
        return self.add("assistant", parts, times, path={"cwd": self.cwd, "root": self.cwd}, **info)

    def add(self, role, parts, times=(), **info):
        self.at += 1000
        info |= {"id": f"msg_{next(_numbers):06}", "role": role, "time": {"created": self.at} | dict(times)}
        self.messages.append({"info": info, "parts": [text(one) if isinstance(one, str) else one for one in parts]})
        return self.save(self.messages[-1])

    def save(self, message):
        info = message["info"]
        self.run(
            "REPLACE INTO message VALUES (?, ?, ?, ?)", info["id"], self.id, info["time"]["created"], json.dumps(info)
        )
        for n, part in enumerate(message["parts"]):
            self.run(
                "REPLACE INTO part VALUES (?, ?, ?, ?)",
                f"prt_{info['id']}_{n:02}",
                info["id"],
                self.id,
                json.dumps(part),
            )
        return self


def write_session(cwd, prompt, command, error, reply, *, with_unknown_record=False):
    unknown = [{"type": "from-the-future"}] if with_unknown_record else []
    Session(cwd).user(prompt).agent({"type": "step-start"}, bash(command, 1, error), *unknown).agent(reply)
    return database_file()


def start(cwd):
    return "opencode:SessionStart", common(cwd) | {"source": "startup"}


def prompt(cwd, words):
    return "opencode:UserPromptSubmit", common(cwd) | {"parts": [text(words)]}


def command(cwd, line):
    return "opencode:PreToolUse", common(cwd) | {"tool": "bash", "call": "call_1", "args": {"command": line}}


def write_file(cwd, path, content):
    given = {"filePath": str(path), "content": content}
    return "opencode:PreToolUse", common(cwd) | {"tool": "write", "call": "call_1", "args": given}


def understood(hook, output):
    decision = "deny" if "deny" in output else None
    return Reply(context=output.get("context", ""), decision=decision, reason=output.get("deny", ""))


def common(cwd, session="ses_today"):
    return {"session": session, "directory": str(cwd), "database": str(database_file()), "is_script": False}
