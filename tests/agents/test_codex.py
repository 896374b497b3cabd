"""Codex's hooks, on invented calls. tests/ingest/test_codex.py has its reader, and tests/servers/ its set-up."""

import pytest
from agents.samples import claude_code
from agents.samples import codex as sample
from ingest.kit import Codex, write
from support.shop import Shop

from soulgraph.agents import read_hook
from soulgraph.agents.codex import AGENT


@pytest.fixture
def root(app, scratch):
    return Shop(app, scratch / "shop").root


@pytest.fixture
def ask(app):
    return lambda sent: sample.understood(sent[0], app.hook(sent[0], **sent[1]))


def guard(app, rule, form):
    return app.ask("accept_guard", principle=app.ask("add_principle", text=rule)["id"], form=form)["id"]


def save(rollout, thread="today"):
    write(sample.rollout_path(thread), rollout.records)


def test_every_kind_of_patch_is_judged_as_a_tool_and_in_the_shell(app, root, ask):
    guard(app, "Never edit generated/.", "path: generated/")
    guard(app, "Leave no debugger in scripts.", "text: debugger\nfiles: '*.js'")
    decisions = {
        "*** Add File: generated/a.ts\n+made": "deny",
        "  *** Add File: generated/$id.ts\r\n+made": "deny",
        "*** Add File: ok.ts\n+made\n*** Delete File: generated/a.ts": "deny",
        "*** Update File: generated/a.ts\n*** Move to: a.ts\n@@\n-a\n+b": "deny",
        "*** Update File: a.ts\n*** Move to: generated/a.ts\n@@\n-a\n+b": "deny",
        "*** Update File: a.js\n@@\n run()\n+debugger": "deny",
        "*** Update File: a.txt\n*** Move to: a.js\n@@\n+debugger": "deny",
        "*** Update File: a.js\n@@\n debugger\n-debugger\n+run()": None,
        "*** Update File: a.md\n@@\n *** Delete File: generated/a.ts\n+*** Delete File: generated/b.ts": None,
    }
    for body, decision in decisions.items():
        assert ask(sample.patch(root, body)).decision == decision, body
        patch = f"*** Begin Patch\n{body}\n*** End Patch"
        for line in ("apply_patch <<'EOF'\n%s\nEOF", "cd . && applypatch <<EOF\n%s\nEOF", "ls; apply_patch '%s'"):
            assert ask(sample.command(root, line % patch)).decision == decision, line % patch


def test_a_shells_patch_which_codex_reports_twice_needs_one_lift(app, root, ask):
    app.ask("lift_guard", principle=guard(app, "Never edit generated/.", "path: generated/"), once=True)
    body = "*** Delete File: generated/a.ts"
    in_shell = sample.command(root, f"apply_patch <<EOF\n*** Begin Patch\n{body}\n*** End Patch\nEOF")
    assert ask(in_shell).decision is None
    assert ask(sample.patch(root, body, parent_tool_use_id="exec-1")).decision is None
    assert ask(in_shell).decision == "deny"


@pytest.mark.parametrize(("code", "decision"), [(0, None), (1, "deny"), ("running", "deny")])
@pytest.mark.parametrize("thread", ["today", "helper"])
def test_a_test_counts_only_once_the_rollout_says_that_it_passed(app, root, ask, code, decision, thread):
    guard(app, "Run the tests before committing.", "require: <tests>\nbefore: git commit")
    rollout = Codex(thread, cwd=str(root))
    ask(sample.write_file(root, "a.py", "x = 1"))
    hook, payload = sample.command(root, "pytest", "exec-9")
    ask((hook, payload | ({"agent_id": thread} if thread == "helper" else {})))
    save(rollout if code == "running" else rollout.ran("exec-9", "pytest", code), thread)
    assert ask(sample.command(root, "git commit -m cart")).decision == decision


def test_an_edit_that_only_the_rollout_shows_sends_the_agent_back(app, root):
    guard(app, "Run the tests before finishing.", "require: <tests>")
    changes = {f"{root}/{name}": {"type": "add", "content": "x\n"} for name in ("a.py", "notes.md")}
    rollout = Codex("today", cwd=str(root)).ran("1", "pytest", 0)
    save(rollout.item("FileChange", id="tool:2", changes=changes, status="completed"))
    hook, payload = sample.hook("Stop", root, last_assistant_message="Done.", stop_hook_active=False)
    assert "since the last edit (a.py)" in app.hook(hook, **payload)["reason"]


def test_a_failed_command_brings_the_fix_that_worked_before(app, root, ask):
    error, fix = "Error: error:0308010C:digital envelope routines::unsupported", "NODE_OPTIONS=--legacy npm run build"
    earlier = Codex(cwd=str(root)).user("build it").ran("1", "npm run build", 1, error).ran("2", fix, 0)
    save(earlier.reply("Node 17 dropped the digital envelope that webpack needs."), "019d-5")
    app.ask("import", paths=[])
    save(
        Codex("today", cwd=str(root)).ran("passed", "npm run build", 0, error).ran("failed", "npm run build", 1, error)
    )
    call = {"tool_name": "Bash", "tool_input": {"command": "npm run build"}, "tool_response": error}
    assert ask(sample.hook("PostToolUse", root, tool_use_id="passed", **call)).context == ""
    assert fix in ask(sample.hook("PostToolUse", root, tool_use_id="failed", **call)).context


def test_context_over_the_cap_loses_whole_lines_and_is_not_logged(open_app, scratch):
    app = open_app({"cognition.context_tokens": 8000})
    subjects = ["価格", "在庫", "配送", "返品", "請求", "会員", "検索", "画像", "通知", "権限", "翻訳", "決済"]
    for number, subject in enumerate(subjects):
        app.ask("add_principle", text=f"{number} " + f"{subject}の変更は記録する。" * 30)
    hook, payload = claude_code.start(scratch)
    whole = app.context(hook, **payload | {"session_id": "claude"})
    hook, payload = sample.start(scratch)
    *lines, closing = app.context(hook, **payload).split("\n")
    assert 8000 < len("\n".join([*lines, closing]).encode()) <= 10_000 < len(whole.encode())
    assert lines == whole.split("\n")[: len(lines)] and closing == lines[0].replace("<", "</")
    assert {entry["session"] for entry in app.ask("log") if entry["event"] == "injected"} == {"claude"}


@pytest.mark.parametrize("fields", [{}, {"transcript_path": None}], ids=["saved", "ephemeral"])
def test_a_hook_that_names_no_agent_is_safe_too(app, root, ask, fields):
    pushing = guard(app, "Never push without asking.", "command: git push\nask: true")
    guard(app, "Never leave debugger statements.", "text: debugger")
    for _, payload in (sample.command(root, "git push"), sample.write_file(root, "a.js", "debugger")):
        assert ask(("PreToolUse", payload | fields)).decision == "deny"
    assert {one["event"] for one in app.ask("guard_log", principle=pushing)} == {"accepted", "denied"}
    assert not AGENT.is_sender({"transcript_path": "/a/rollout-tool/1.jsonl", "turn_id": "1", "model": "opus"})


def test_what_the_hooks_leave_out_comes_from_the_rollouts_start(scratch):
    hook, payload = sample.prompt(scratch, "no, use pnpm")
    for source, is_interactive in (("cli", True), ("exec", False)):
        save(Codex("today", source=source))
        assert read_hook(hook, payload)[1].interactive == is_interactive
    assert AGENT.first_folder(sample.rollout_path("today")) == "/gone/dev/shop"
    assert read_hook(hook, payload | {"agent_id": "helper"})[1] is None
