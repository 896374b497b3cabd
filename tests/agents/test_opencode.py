"""OpenCode's database, its other files and its hooks, on invented sessions."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from agents.samples.opencode import START, Session, bash, call, common, database_file, text
from ingest.kit import Sent, own_words
from support.shop import Shop

from soulgraph.agents import read_hook
from soulgraph.agents.common import hook_settings
from soulgraph.agents.opencode import AGENT, storage
from soulgraph.core.paths import Home
from soulgraph.ingest import pauses

SHOP = "/gone/dev/shop"
NO_QUESTIONS = [{"permission": "question", "pattern": "*", "action": "deny"}]


@pytest.fixture
def sent(tmp_path):
    return Sent(tmp_path)


def test_only_what_the_person_typed_is_theirs(sent):
    session = Session(SHOP).user(
        "fix @a.py", text("print(1)", synthetic=True), {"type": "file"}, text("x", ignored=True)
    )
    session.agent({"type": "reasoning", "text": "Hm."}, "Fixed.")
    session.user(
        text("Review it. Never skip tests. be brief", metadata={"soulgraph": {"command": "r", "typed": "be brief"}})
    )
    session.user({"type": "compaction"}).agent("All that was said.", summary=True)
    session.user(text("Run it now.", synthetic=True))
    session.user(text("from cron", metadata={"soulgraph": {"is_script": True}}))
    Session(SHOP, "ses_2", parent="ses_1", at=START + 60_000).user("look around")
    Session(SHOP, "ses_3", parent="ses_2", at=START + 70_000).user("look deeper").agent("Nothing.")
    Session(SHOP, "ses_4", permission=NO_QUESTIONS, at=START + 80_000).user("from a script")
    assert [
        (one.session, one.thread, one.role, one.via, one.text) for one in sent.collect(database_file()).messages
    ] == [
        ("ses_1", "", "user", "prompt", "fix @a.py"),
        ("ses_1", "", "assistant", "reply", "Fixed."),
        ("ses_1", "", "user", "command", "be brief"),
        ("ses_1", "", "system", "unattended", "from cron"),
        ("ses_1", "ses_2", "system", "task", "look around"),
        ("ses_1", "ses_3", "system", "task", "look deeper"),
        ("ses_1", "ses_3", "assistant", "reply", "Nothing."),
        ("ses_4", "", "system", "unattended", "from a script"),
    ]
    assert not sent.report.unknown_records


def test_calls_keep_their_folder_their_texts_and_their_real_outcome(sent):
    patch = "*** Begin Patch\n*** Add File: new.py\n+one\n*** Update File: old.py\n@@\n-two\n+three\n*** End Patch"
    Session(SHOP).agent(
        bash("make", 2, "Error: no rule\n\n<soulgraph-notes>\nError: an old one\n</soulgraph-notes>", workdir="web"),
        bash("sleep 999", None),
        call("bash", {"command": "yarn"}, "error", error="soulgraph: The user's rule is…"),
        call("edit", {"filePath": "a.py", "oldString": "a", "newString": "b"}, "error", error="Not found"),
        call("write", {"filePath": f"{SHOP}/.env", "content": "PIN=1234"}),
        call("apply_patch", {"patchText": patch}),
        call("read", {"filePath": f"{SHOP}/a.py"}),
        call("grep", {"pattern": "a"}),
    ).user(text("The following tool was executed by the user", synthetic=True)).agent(call("bash", {"command": "ls"}))
    failed, *others = sent.collect(database_file()).actions
    assert (failed.cwd, failed.outcome, failed.error) == (f"{SHOP}/web", "failed", "Error: no rule")
    assert [(one.tool, one.command or one.path, one.old, one.new, one.outcome) for one in others] == [
        ("Bash", "sleep 999", None, None, "unknown"),
        ("Bash", "yarn", None, None, "denied"),
        ("Edit", f"{SHOP}/a.py", "a", "b", "failed"),
        ("Write", f"{SHOP}/.env", None, None, "ok"),
        ("Write", f"{SHOP}/new.py", None, "one", "ok"),
        ("Edit", f"{SHOP}/old.py", "two", "three", "ok"),
        ("Read", f"{SHOP}/a.py", None, None, "ok"),
        ("UserShell", "ls", None, None, "unknown"),
    ]


def test_answers_feedback_and_interrupts(sent):
    asked = [{"question": one, "options": [{"label": "Redis", "description": "Fast"}]} for one in ("Cache?", "Queue?")]
    refusal = "The user rejected permission to use this specific tool call with the following feedback: use pnpm"
    session = Session(SHOP).agent(call("question", {"questions": asked}, metadata={"answers": [["Redis"], ["none"]]}))
    session.agent(call("bash", {"command": "npm i"}, "error", error=refusal)).agent("Fine.").user("go on")
    session.agent("I will", error={"name": "MessageAbortedError"})
    sent.collect(session.transcript)
    answer, *rest = [one for one in sent.collect(session.user("stop").transcript).messages if one.role == "user"]
    assert (answer.text, own_words(answer.text, answer.pasted).strip()) == ("Cache? → Redis\nQueue? → none", "none")
    assert [(one.text, one.interrupted) for one in rest] == [("use pnpm", True), ("go on", False), ("stop", True)]


@pytest.mark.parametrize("is_live", [True, False])
def test_a_pass_reads_only_what_may_have_changed(sent, monkeypatch, is_live):
    def read():
        loaded.clear()
        sent.collect(session.transcript if is_live else database_file(), live=is_live)
        return len(loaded)

    loaded, load = [], storage.message
    monkeypatch.setattr(storage, "message", lambda *given: loaded.append(given) or load(*given))
    Session(SHOP, "ses_other", at=START - 60_000).user("elsewhere").agent("Yes.")
    session = Session(SHOP).user("one").agent("First.").user("two")
    streaming, running = text("Sec", time={"start": session.at + 1001}), call("bash", {"command": "make"}, "running")
    with closing(sqlite3.connect(database_file())) as agent:  # while it is open, new rows stay in the write-ahead log
        agent.execute("SELECT * FROM session").fetchall()
        session.agent(streaming, running, is_complete=False)
        assert (read(), read()) == (4 if is_live else 6, 0)
        streaming["text"], running["state"] = "Second.", bash("make")["state"]
        session.messages[-1]["info"]["time"]["completed"] = session.at + 500
        session.save(session.messages[-1])
        agent.execute("DELETE FROM part")  # a write that is under way neither blocks the reader nor shows
        assert read() == 1
    assert sent.texts == ["elsewhere", "Yes."] * (not is_live) + ["one", "First.", "two", "Second."]
    assert [one.outcome for one in sent.actions] == ["ok"]


def test_an_undone_turn_is_left_out_or_marked_and_a_fork_counts_once(app):
    def kept():
        app.ask("import", paths=[])
        return [(one["text"], bool(one.get("abandoned"))) for one in app.ask("episodes", limit=0)]

    session = Session(SHOP).user("one").agent("First.").user("two").agent("Second.")
    kept()
    session.user("three")
    undone = session.messages[2]["info"]["id"]
    session.run("UPDATE session SET revert = ?", json.dumps({"messageID": undone}))
    assert kept() == [("one", False), ("First.", False), ("two", False), ("Second.", False)]  # it can be redone
    session.run("DELETE FROM message WHERE id >= ?", undone)
    session.run("UPDATE session SET revert = NULL")
    session.user("four")
    Session(SHOP, "ses_fork").user("one").agent("First.")
    assert kept() == [("one", False), ("First.", False), ("two", True), ("Second.", True), ("four", False)]


def test_a_pause_holds_and_so_does_an_exclusion_after_the_session_is_moved(tmp_path):
    sent = Sent(tmp_path, exclude=["/gone/secret"])
    session = Session(SHOP).user("before")
    pauses.pause(sent.home, session.at / 1000 + 0.5)
    session.user("during").agent("During.")
    pauses.resume(sent.home, session.at / 1000 + 0.5)
    session.user("after")
    moved = Session("/gone/secret", "ses_2", at=START + 60_000).user("hidden").agent("Hidden.")
    moved.cwd = SHOP
    moved.user("moved").agent("Moved.").run("UPDATE session SET directory = ?", SHOP)
    assert sent.collect(database_file()).texts == ["before", "after"]
    assert AGENT.first_folder(moved.transcript) == "/gone/secret"


def test_an_export_and_the_older_folder_give_the_same_messages_as_the_database(sent, tmp_path):
    session = Session(SHOP).user("one").agent(bash("make"), "First.")
    (export := tmp_path / "any.json").write_text(
        json.dumps({"info": session.info, "messages": session.messages}, indent=2)
    )
    files = {"session/global/ses_1": session.info}
    for message in session.messages:
        files[f"message/ses_1/{message['info']['id']}"] = message["info"]
        files |= {f"part/{message['info']['id']}/prt_{n}": part for n, part in enumerate(message["parts"])}
    for name, content in files.items():
        (file := database_file().parent / "storage" / f"{name}.json").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(content, indent=2))
    sent.collect(database_file())
    for n, path in enumerate([export, AGENT.history_paths()[-1]]):
        other = Sent(tmp_path / str(n)).collect(path)
        assert (other.texts, other.messages, other.actions) == (["one", "First."], sent.messages, sent.actions)


def test_damage_costs_only_what_is_damaged(sent, tmp_path):
    session = Session(SHOP).user("one").user("two").user("three").agent({"type": "tool", "state": 7}, "Fourth.")
    session.run("UPDATE message SET data = x'ff7b' WHERE id = ?", session.messages[0]["info"]["id"])
    session.run(
        "UPDATE message SET data = replace(data, 'user', 'oracle') WHERE id = ?", session.messages[1]["info"]["id"]
    )
    Session(SHOP, "ses_2").run("CREATE TABLE session_message AS SELECT 'ses_2' AS session_id, 'user' AS type")
    assert sent.collect(database_file()).texts == ["three", "Fourth."]
    kinds = ("broken message", "message oracle", "session_message")
    assert sent.report.unknown_records == {f"opencode {kind}": 1 for kind in kinds}

    (cut := tmp_path / "opencode.db").write_bytes(database_file().read_bytes()[:200])
    session.run("DROP TABLE part")
    first, second = sorted(sent.collect(cut, database_file()).report.errors, key=lambda error: str(cut) in error)
    assert "in no format that soulgraph knows" in first and "cannot be read as a database" in second


def test_a_required_command_counts_only_if_the_database_shows_that_it_passed(app, scratch):
    def commit():
        given = {"tool": "bash", "call": "now", "args": {"command": "git commit -m x"}}
        return app.hook("opencode:PreToolUse", **common(shop.root, session.id) | given).get("deny")

    shop = Shop(app, scratch / "shop")
    shop.guard("Run `pytest` before committing.")
    session = Session(shop.root).agent(call("write", {"filePath": "a.py", "content": "a = 1"}))
    for exit_code in (1, None):
        session.agent(bash("pytest", exit_code))
        assert "pytest" in commit()
    session.agent(bash("pytest", 0))
    assert commit() is None


def test_a_script_is_neither_sent_back_nor_shown_notices():
    for fields, is_accepted in ({}, True), ({"is_script": True}, False), ({"permission": NO_QUESTIONS}, False):
        accepts = read_hook("opencode:Stop", common(SHOP) | fields)[1].accepts
        assert (accepts.sending_back, accepts.notice, accepts.question) == (is_accepted, is_accepted, False)


@pytest.mark.skipif(not shutil.which("node"), reason="it needs Node")
@pytest.mark.parametrize("hook", ["import time; time.sleep(600)", "print('not JSON')", "print('null')"])
def test_the_plugin_outlasts_a_hook_that_hangs_or_talks_nonsense(hook, scratch, monkeypatch):
    (scratch / "client.py").write_text(hook)
    monkeypatch.setattr(hook_settings, "CLIENT", scratch / "client.py")
    monkeypatch.setattr(hook_settings, "TIMEOUT", 0.5)
    (scratch / "plugin.mjs").write_text(AGENT.additions(Home())[0].text)
    script = """
        const client = { session: { get: async () => ({ data: {} }) } }
        const hooks = await (await import("./plugin.mjs")).Soulgraph({ client, directory: "/" })
        const parts = [{ id: "prt_1", type: "text", text: "x".repeat(1e6) }]
        await hooks["chat.message"]({ sessionID: "s" }, { message: {}, parts })
        await hooks["tool.execute.before"]({ tool: "bash", sessionID: "s" }, { args: {} })
        console.log(parts.length)
    """
    done = subprocess.run(["node", "--input-type=module", "-e", script], cwd=scratch, capture_output=True, timeout=120)
    assert (done.stdout, done.stderr) == (b"1\n", b"")
