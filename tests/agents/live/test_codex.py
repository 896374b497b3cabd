"""The real Codex and the real Claude Code, sharing one memory."""

import json
from contextlib import closing

import pytest
from support.claude import tool
from support.clients.codex import CODE_MODE, DIRECT, Codex, function, script
from support.product import eventually
from support.reader import add
from support.shop import git

from soulgraph.agents.codex import AGENT

RULE = "Always write prices in cents."
OTHER_RULE = "Never log card numbers."
PROBLEM = "the invoice export keeps timing out, find the cause. And never log card numbers"
CAUSE = "The invoice export timed out because the ledger query had no index on customer_id, so I added that index."
GUARDS = {
    "Never make lock files by hand.": "command: touch *.lock",
    "Never leave debugger statements.": "text: debugger",
    "Never tag without asking.": "command: git tag\nask: true",
    "Run the check before releasing.": "require: sh check.sh\nbefore: mkdir release",
}


@pytest.fixture
def codex(scratch):
    with closing(Codex(scratch)) as client:
        yield client


@pytest.fixture
def shop(scratch):
    shop = scratch / "shop"
    (shop / "web").mkdir(parents=True)
    git(shop, "init", "-b", "main")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    return shop


def test_codex_and_claude_code_share_one_memory(product, claude, codex, shop):
    product.run("config", "ingest.unattended", "true")  # `claude -p` stands in for the person
    product.run("init", "--yes", "--codex")
    assert "until you trust them" in product.run("upgrade").stdout
    codex.trust_hooks()
    assert AGENT.why_hooks_do_not_run() is None
    taught = tool("mcp__soulgraph__record", operations=[add(RULE, "always write prices in cents")])
    claude.say("from now on always write prices in cents", replies=[taught], cwd=shop)

    search = script("text(await tools.mcp__soulgraph__search({query: 'prices in cents'}))")
    operations = [add(OTHER_RULE, "never log card numbers")]
    record = script(f"text(await tools.mcp__soulgraph__record({json.dumps({'operations': operations})}))")
    spawn = function("spawn_agent", "collaboration", task_name="look", message="Look.", fork_turns="none")
    wait = function("wait_agent", "collaboration", timeout_ms=60_000)
    # Codex would otherwise ask the model before the server has listed its tools.
    waiting = ("-c", "mcp_servers.soulgraph.required=true", "-c", "mcp_servers.soulgraph.startup_timeout_sec=120")
    codex.say(PROBLEM, *waiting, replies=[search, record, codex.command("ls missing"), spawn, wait, CAUSE], cwd=shop)
    assert RULE in json.dumps(codex.requests[0]) and RULE in json.dumps(codex.subagent_requests)
    assert "from now on always write prices in cents" in json.dumps(codex.requests[1]["input"][-1])
    assert {run["status"] for run in codex.hook_runs} == {"completed"}

    def stored():
        return [(one["role"], one["text"]) for one in product.call("episodes", project="shop")]

    eventually(lambda: ("assistant", CAUSE) in stored() and ("assistant", codex.SUBAGENTS_REPLY) in stored())
    assert [text for role, text in stored() if role == "user"][1:] == [PROBLEM]
    product.run("reflect")
    claude.say("why did the invoice export time out last week?", cwd=shop)
    assert "no index on customer_id" in claude.sent and OTHER_RULE in claude.sent
    assert {one["project"] for one in product.call("principles") if one["text"] == OTHER_RULE} == {"shop"}


def test_guards_hold_in_code_mode_and_for_direct_calls(product, codex, shop):
    product.run("init", "--yes", "--codex")
    codex.trust_hooks()
    for rule, form in GUARDS.items():
        product.call("accept_guard", principle=product.call("add_principle", text=rule)["id"], form=form)
    in_shell = "cd web && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: b.js\n+debugger\n*** End Patch\nEOF"
    for codex.model in (CODE_MODE, DIRECT):
        release = f"mkdir release {codex.model}"
        replies = [
            codex.command("touch a.lock"),
            codex.write("a.js", "debugger"),
            codex.command(in_shell),
            codex.command("git tag v1"),
            codex.write("check.sh", "exit 1"),
            codex.command("sh check.sh"),
            codex.command("mkdir release failed"),
            codex.write("check.sh", "read line"),
            codex.command("sh check.sh", tty=True, yield_time_ms=250),
            codex.command("mkdir release running"),
            codex.write("check.sh", "exit 0"),
            codex.command("sh check.sh"),
            codex.command(release),
        ]
        codex.say("tidy up", replies=replies, cwd=shop)
        assert "It needs the user's consent" in codex.sent
    made = {path.name for path in shop.iterdir()} - {".git", "web"}
    assert made == {"check.sh", "release", CODE_MODE, DIRECT}
    assert not [*(shop / "web").iterdir(), *(shop / ".git/refs/tags").iterdir()]
    assert [one["event"] for one in product.call("guard_log") if one["event"] != "accepted"] == ["denied"] * 12
