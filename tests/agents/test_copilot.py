"""Copilot CLI's reader and hooks, on invented records in the shapes that the real client writes."""

import json
import threading

import pytest
from agents.samples import copilot as sample
from agents.samples.copilot import UNATTENDED, Session
from ingest.kit import Sent, own_words
from support.shop import Shop

from soulgraph.agents import read_hook
from soulgraph.agents.copilot import AGENT
from soulgraph.core.events import Edit, TranscriptGrew
from soulgraph.core.paths import Home

CWD = "/gone/shop"
PATCH = "*** Begin Patch\n*** Update File: cart.py\n@@\n-float\n+int\n*** End Patch\n"


@pytest.fixture
def sent(scratch):
    return Sent(scratch)


def test_only_what_the_person_typed_is_theirs(sent):
    session = Session(CWD).user("add a cart", transformedContent="add a cart <system_reminder>x</system_reminder>")
    session.system().user("look around", agent="a1", source="agent-s1").reply("Nothing here.", agent="a1")
    session.add("hook.end", hookType="agentStop", output={"decision": "block", "reason": "Run the linter."})
    session.user("Run the linter.", delivery="queued").user("Keep going.", isAutopilotContinuation=True)
    session.user("Use the PDF tool.", source="skill-pdf").user("and in cents", delivery="steering")
    session.user("/tidy the imports", transformedContent='<skill-context name="tidy">Tidy up.</skill-context>')
    session.add("abort", reason="user_initiated").user("not like that")
    fields = {"properties": {"queue": {"enum": ["NATS"]}, "why": {"type": "string", "title": "Reason"}}}
    answers = {"queue": "NATS", "why": "it is small"}
    response = {"responseKind": "ask_user", "message": "Which queue?", "requestedSchema": fields, "content": answers}
    session.add("human_response.recorded", response=response)
    (session.save().parent / "plan.md").write_text("# Plan\n\nThe agent's own notes.")

    assert sent.collect(*AGENT.history_paths()).turns == [
        ("user", "prompt", "add a cart"),
        ("system", "task", "look around"),
        ("assistant", "reply", "Nothing here."),
        ("user", "queued", "and in cents"),
        ("user", "prompt", "the imports"),
        ("user", "prompt", "not like that"),
        ("user", "answer", "Which queue?\nqueue → NATS\nReason → it is small"),
    ]
    assert [one.thread for one in sent.messages[:3]] == ["", "a1", "a1"]
    assert [one.text for one in sent.messages if one.interrupted] == ["not like that"]
    assert own_words(sent.messages[-1].text, sent.messages[-1].pasted).strip() == "it is small"


def test_a_scripts_prompt_waits_for_the_record_that_gives_it_away(sent):
    session = Session(CWD).user("review the diff")
    assert sent.collect(session.save()).turns == []
    session.system(UNATTENDED).add("session.resume").user("now mend it").system()
    assert sent.collect(session.save()).turns == [
        ("system", "unattended", "review the diff"),
        ("user", "prompt", "now mend it"),
    ]


def test_calls_get_their_real_outcomes_across_reads(sent):
    session = Session(CWD).user("go").system().call("apply_patch", PATCH).call("view", {"path": "cart.py"})
    advice = '\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\nTry again.'
    session.call("bash", {"command": "make"}, f"Error: no rule\n<shellId: 0 completed with exit code 2>{advice}")
    session.call("bash", {"command": "yarn"}, None)
    session.add("tool.execution_complete", toolCallId=session.last_call, success=False, error={"code": "denied"})
    session.call("bash", {"command": "npm i"}, None)
    refusal = {"kind": "denied-interactively-by-user", "feedback": "use pnpm"}
    session.add("permission.completed", toolCallId=session.last_call, result=refusal)
    session.call("bash", {"command": "pytest", "mode": "async"}, "<command started in background with shellId: 7>")
    assert sent.collect(session.save()).actions[-1].outcome == "unknown"

    session.call("read_bash", {"shellId": "7"}, "3 passed\n<shellId: 7 completed with exit code 0>")
    assert [(one.tool, one.command or one.path, one.outcome) for one in sent.collect(session.save()).actions] == [
        ("Edit", f"{CWD}/cart.py", "ok"),
        ("Read", f"{CWD}/cart.py", "ok"),
        ("Bash", "make", "failed"),
        ("Bash", "yarn", "denied"),
        ("Bash", "npm i", "rejected"),
        ("Bash", "pytest", "ok"),
    ]
    assert (sent.actions[0].new, sent.actions[2].error) == ("int", "Error: no rule")
    assert sent.turns[-1] == ("user", "rejection", "use pnpm")
    assert list(AGENT.recent_activity(str(session.save()), [], 10**6).results.values()) == ["failed"] * 2 + ["ok"]


def test_a_rewind_abandons_what_was_cut_and_a_fork_adds_only_its_own(app):
    session = Session(CWD).user("add a cart").system().reply("Added.").user("use tabs").reply("Tabs it is.")
    app.ask("import", paths=[str(session.save())])
    del session.records[-2:]
    session.add("session.info", infoType="rewind").user("use spaces").save()
    fork = Session(CWD, "s2", at=session.at)
    fork.records += session.records[1:]
    fork.user("try it in Go").save()
    assert app.ask("import", paths=[])["episodes"] == 2
    assert [one["text"] for one in app.ask("episodes") if one.get("abandoned")] == ["use tabs", "Tabs it is."]


def test_a_transcript_of_another_version_is_counted_and_skipped(sent):
    sent.collect(Session(CWD, version=2).user("hello").reply("Hi.").save())
    assert (sent.turns, sent.report.unknown_records) == ([], {"copilot version 2": 3})


@pytest.mark.parametrize(
    ("tool", "arguments", "edit"),
    [
        ("apply_patch", PATCH, Edit("cart.py", "int", "float")),
        ("edit", json.dumps({"path": "a", "old_str": "b", "new_str": "c"}), Edit("a", "c", "b")),
        ("str_replace_editor", {"command": "create", "path": "a", "file_text": "b"}, Edit("a", "b", None)),
    ],
)
def test_every_editing_tool_gives_its_texts(tool, arguments, edit):
    _, event = read_hook("copilot:preToolUse", sample.common(CWD) | {"toolName": tool, "toolArgs": arguments})
    assert event.use.edits == (edit,)


def test_a_sub_agents_prompt_and_stop_are_not_the_sessions():
    inside = sample.common(CWD) | {"sessionId": "a1", "agentId": "a1", "parentAgentId": "today", "prompt": "look"}
    assert read_hook("copilot:userPromptSubmitted", inside)[1] is None
    _, stop = read_hook("copilot:agentStop", inside)
    assert (type(stop), stop.conversation) == (TranscriptGrew, "today/a1")


def test_the_agent_is_sent_back_until_the_transcript_shows_a_pass(app, scratch):
    def stop():  # as in the real client, the reply reaches the disk only while the hook runs
        session.reply("Done.").add("hook.start", hookType="agentStop", input={"timestamp": session.at * 1000})
        (writer := threading.Timer(0.05, session.save)).start()
        output = app.hook("copilot:agentStop", **sample.common(root) | {"timestamp": (session.at - 1) * 1000})
        writer.join()
        return output.get("reason")

    root = Shop(app, scratch / "shop").root
    app.ask("accept_guard", principle=app.ask("add_principle", text="Test first.")["id"], form="require: pytest")
    session = Session(root, "today").user("go").system().call("create", {"path": f"{root}/a.py", "file_text": "1"})
    hook, payload = sample.command(root, "pytest")
    app.hook(hook, **payload)
    assert "Test first." in (reason := stop())
    assert read_hook(*sample.prompt(root, reason))[1] is None
    session.call("create", {"path": f"{root}/b.py", "file_text": "2"}).run("pytest")
    assert stop() is None


@pytest.mark.parametrize(
    ("kind", "data"), [("session.info", {"infoType": "rewind"}), ("session.compaction_complete", {"success": True})]
)
def test_the_principles_come_again_once_after_copilot_drops_them(app, scratch, kind, data):
    app.ask("add_principle", text="Always write prices in cents.")
    hook, payload = sample.prompt(scratch, "thanks")
    session = Session(scratch, "today").user("go").add(kind, **data)
    session.save()
    assert app.hook(hook, **payload)["additionalContext"].count("prices in cents") == 1
    session.user("thanks").save()
    assert app.hook(hook, **payload) == {}


def test_a_borrowed_hook_is_copilots_and_gives_way_to_its_own():
    call = {"session_id": "s", "tool_name": "Write", "tool_input": {"path": "a", "file_text": "b"}}
    assert read_hook("PreToolUse", call)[0].name == "claude-code"
    call["timestamp"] = "2026-05-01T10:00:00.000Z"
    _, event = read_hook("PreToolUse", call)
    assert (event.agent, event.use.edits) == ("copilot", (Edit("a", "b", None),))
    AGENT.register(Home())
    assert read_hook("PreToolUse", call) == (AGENT, None)


def test_doctor_sees_hooks_turned_off():
    AGENT.register(Home())
    assert AGENT.why_hooks_do_not_run() is None
    (AGENT.folder() / "settings.json").write_text('// mine\n{"disableAllHooks": true}')
    assert "disableAllHooks" in AGENT.why_hooks_do_not_run()


def test_its_instruction_files_are_adopted(app, scratch):
    shop = Shop(app, scratch / "shop")
    shop.write("Never use yarn.", file=".github/copilot-instructions.md")
    header = '---\napplyTo: "**/*.ts"\n---\n'
    shop.write("Never use the any type.", file=".github/instructions/types.instructions.md", header=header)
    assert shop.principle("yarn") and shop.principle("any type").paths == ("**/*.ts",)
