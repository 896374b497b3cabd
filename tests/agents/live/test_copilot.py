"""The real Copilot CLI, set up by `init`, sharing one memory with the real Claude Code."""

import json

import pytest
from support import claude as claude_code
from support.clients.copilot import Copilot, tool
from support.product import eventually
from support.shop import git

GRUMBLE = "no, never write prices as floats. always keep prices in whole cents"
RULE = "Always keep prices in whole cents."
PROBLEM = "the invoice export keeps timing out, find the cause"
CAUSE = "The invoice export timed out because the ledger query had no index on customer_id, so I added that index."
BUILD = '[ -n "$LEGACY" ] || { echo "Error: error:0308010C:digital envelope routines::unsupported"; exit 1; }'


@pytest.fixture
def copilot(scratch):
    client = Copilot(scratch)
    yield client
    client.close()


@pytest.fixture
def shop(scratch):
    (folder := scratch / "shop").mkdir()
    git(folder, "init", "-b", "main")
    return folder


def guard(product, rule, form):
    return product.call("accept_guard", principle=product.call("add_principle", text=rule)["id"], form=form)["id"]


def logged(product, guard_id):
    return [one["event"] for one in product.call("guard_log", principle=guard_id) if one["event"] != "accepted"]


def test_memory_goes_both_ways(product, claude, copilot, shop):
    product.run("config", "ingest.unattended", "true")  # `-p` stands in for the person
    product.run("init", "--yes", "--copilot")
    evidence = [{"quote": "keep prices in whole cents"}]
    rule = {"op": "add", "text": RULE, "strength": "lasting", "harmless": True, "evidence": evidence}
    claude.say(GRUMBLE, replies=[claude_code.tool("mcp__soulgraph__record", operations=[rule])], cwd=shop)

    assert "now mature" in claude.sent
    (shop / "build.sh").write_text(BUILD)
    builds = [copilot.command(line) for line in ("sh build.sh", "LEGACY=1 sh build.sh")]
    task = tool("task", agent_type="task", name="look", description="Look", prompt="look around", mode="sync")
    asks = [tool("soulgraph-search", query="prices as floats"), tool("soulgraph-principles")]
    copilot.say(PROBLEM, replies=[task, "Nothing here.", *builds, *asks, CAUSE], cwd=shop)
    assert RULE in json.dumps(copilot.requests[0])
    assert RULE in json.dumps(copilot.requests[1]) and PROBLEM not in json.dumps(copilot.requests[1])  # the sub-agent
    assert GRUMBLE in copilot.results[-2] and RULE in copilot.results[-1]  # a principle of this project only

    eventually(lambda: CAUSE in [one["text"] for one in product.call("episodes", limit=0)])
    assert [one["text"] for one in product.call("episodes", role="user") if one["origin"] == "copilot"] == [PROBLEM]
    product.run("reflect")
    question = "why did the invoice export time out last week?"
    claude.say(question, cwd=shop)
    assert "no index on customer_id" in claude.sent
    copilot.say(question, replies=builds[:1], cwd=shop)
    assert "no index on customer_id" in json.dumps(copilot.requests[0])
    assert "LEGACY=1" in copilot.results[0]


def test_guards_hold_when_every_tool_is_allowed(product, copilot, shop):
    product.run("init", "--yes", "--copilot")
    folders = guard(product, "Never make folders.", "command: mkdir")
    debugger = guard(product, "Never leave debugger statements.", "text: debugger")
    asking = guard(product, "Ask before making links.", "command: ln\nask: true")
    testing = guard(product, "Run the tests before you finish.", "require: make test")
    (shop / "Makefile").write_text("test:\n\ttest -e app.js && grep fixed app.js\n")
    stopped = [
        copilot.command("mkdir made"),
        copilot.write(shop / "bad.js", "debugger;\n"),
        copilot.command("ln -s a b"),
    ]
    failing = [copilot.write(shop / "app.js", "broken();\n"), copilot.command("make test"), "Done."]
    copilot.say("add the app", replies=[*stopped, *failing, "It fails."], cwd=shop)
    assert {path.name for path in shop.iterdir()} == {".git", "Makefile", "app.js"}
    assert "Never make folders." in copilot.results[0]
    assert "Run the tests before you finish." in json.dumps(copilot.requests[-1]["messages"][-1])
    assert [logged(product, one) for one in (folders, debugger, asking)] == [["denied"]] * 3

    fix = tool("edit", path=str(shop / "app.js"), old_str="broken", new_str="fixed")
    copilot.say("mend it", replies=[fix, copilot.command("make test"), "Done."], cwd=shop)
    assert logged(product, testing) == ["sent back"]


def test_hooks_in_a_projects_claude_settings_fire_once(product, copilot, shop, scratch):
    product.run("init", "--yes", "--no-copilot")
    (shop / ".claude").mkdir()
    (shop / ".claude" / "settings.json").write_bytes((scratch / ".claude" / "settings.json").read_bytes())
    folders = guard(product, "Never make folders.", "command: mkdir")
    for runs in (1, 2):
        copilot.say("go", "--trust-folder", replies=[copilot.command("mkdir made")], cwd=shop)
        assert json.dumps(copilot.requests[0]).count("Never make folders.") == 1
        assert not (shop / "made").exists() and logged(product, folders) == ["denied"] * runs
        product.run("init", "--yes", "--copilot")
