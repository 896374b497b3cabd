"""The real OpenCode, set up by `init`, sharing one memory with the real Claude Code."""

import json
import sys
from pathlib import Path

import pytest
from support import claude as claude_code
from support.clients.opencode import OpenCode, tool
from support.product import eventually
from support.reader import add
from support.shop import git

GRUMBLE = "380 lines changed for what, one if statement? put the rest back how it was"
RULE = "Do not reformat lines that the task does not touch."
DECISION = "We decided to use Decimal instead of float for sizes in web/build.sh."
FACT = "We moved the thumbnail worker from Sharp to libvips-cli because Sharp leaked memory on animated GIFs."
BUILD = '[ -n "$LEGACY" ] || { echo "Error: error:0308010C:digital envelope routines::unsupported"; exit 1; }'


@pytest.fixture
def opencode(scratch):
    client = OpenCode(scratch)
    yield client
    client.close()
    assert client.outside == []


@pytest.fixture
def shop(scratch):
    (folder := scratch / "shop" / "web").mkdir(parents=True)
    (folder / "build.sh").write_text(BUILD)
    for command in ("init -b main", "add -A", "commit -m Start"):
        git(folder.parent, *command.split())
    return folder.parent


def results(opencode):
    """What the model was told of each tool call in this turn."""
    return [request["messages"][-1]["content"] for request in opencode.requests[1:]]


def test_memory_goes_both_ways(product, claude, opencode, shop):
    def said(role):
        return [one["text"] for one in product.call("episodes", limit=0, role=role) if one["origin"] == "opencode"]

    product.run("config", "ingest.unattended", "true")  # `claude -p` stands in for the person
    product.run("init", "--yes", "--opencode")
    rule = add(RULE, "put the rest back", keywords=["fix", "formatting"])
    claude.say(GRUMBLE, replies=[claude_code.tool("mcp__soulgraph__record", operations=[rule])], cwd=shop)
    assert "now mature" in claude.sent
    product.run("config", "ingest.unattended", "false")
    product.run("status")

    builds = [opencode.command(line, workdir="web") for line in ("sh build.sh", "LEGACY=1 sh build.sh")]
    task = tool("task", description="Look", prompt="look around", subagent_type="general")
    opencode.say(FACT, replies=[*builds, task, "Nothing here."], cwd=shop)
    assert RULE in json.dumps(opencode.requests[0]["messages"])
    assert RULE in json.dumps(opencode.requests[3]["messages"]) and FACT not in json.dumps(opencode.requests[3])
    opencode.post(f"/session/{opencode.session}/command", command="init", arguments="keep it short")
    undone = opencode.say("use tabs everywhere")["info"]["parentID"]
    eventually(lambda: "use tabs everywhere" in said("user"))
    opencode.post(f"/session/{opencode.session}/revert", messageID=undone)
    opencode.say("go on")
    assert RULE in json.dumps(opencode.requests[0]["messages"][-1])  # again, after an undo
    opencode.post(f"/session/{opencode.session}/summarize", providerID="mock", modelID="plain")
    opencode.say("thanks")
    assert RULE in json.dumps(opencode.requests[0]["messages"][-1])  # and after a compaction
    eventually(lambda: [one for one in product.call("episodes", limit=0) if one.get("abandoned")])

    opencode.session = opencode.post(f"/session/{opencode.session}/fork")["id"]
    product.run("pause")
    opencode.say("this is between us")
    product.run("resume")
    opencode.say(DECISION)
    opencode.env["PWD"] = str(shop)
    opencode.run("run", "--session", opencode.session, "scripted", cwd=shop)
    eventually(lambda: "scripted" in said("system"))
    assert said("user") == [FACT, "keep it short", "use tabs everywhere", "go on", "thanks", DECISION]
    assert said("system") == ["look around", "scripted"]
    assert product.ask("import")["episodes"] == 0

    product.call("reflect")
    replies = [tool("soulgraph_search", query="thumbnail worker"), tool("soulgraph_save", text="Ship on Fridays.")]
    replies += [tool("read", filePath="web/build.sh"), builds[0]]
    opencode.say("hello", replies=replies, cwd=shop, is_new=True)
    assert "animated GIFs" in results(opencode)[0]
    assert "Decimal instead of float" in results(opencode)[2] and "LEGACY=1 sh build.sh" in results(opencode)[3]
    assert "Ship on Fridays." in [one["text"] for one in product.call("episodes", project="shop", limit=0)]
    opencode.say("why did the thumbnail worker stop using Sharp?", cwd=shop, is_new=True)
    assert "animated GIFs" in opencode.sent
    claude.say("why did the thumbnail worker stop using Sharp?", cwd=shop)
    assert "animated GIFs" in claude.sent


def test_guards_hold_and_a_broken_hook_stops_nothing(product, opencode, shop, scratch):
    def guard(rule, form):
        principle = product.call("add_principle", text=rule)["id"]
        return product.call("accept_guard", principle=principle, form=form)["id"]

    def logged(principle):
        return [one["event"] for one in product.call("guard_log", principle=principle) if one["event"] != "accepted"]

    product.run("init", "--yes", "--opencode")
    touching = guard("Never use touch.", "command: touch")
    debugging = guard("Never leave debugger statements.", "text: debugger")
    asking = guard("Never make folders without asking.", "command: mkdir\nask: true")
    guard("Never edit web/out.txt.", "path: web/out.txt")
    testing = guard("Run the checks before committing.", "require: sh build.sh\nbefore: git commit")

    commit = "git -c user.name=t -c user.email=t@example.com commit --allow-empty -m one"
    calls = [
        opencode.command("touch touched"),
        opencode.command("mkdir made"),
        opencode.command("echo x > out.txt", workdir="web"),
        opencode.write(shop / "bad.js", "debugger;\n"),
        opencode.write(shop / "app.js", "run();\n"),
        tool("edit", filePath="app.js", oldString="run();", newString="debugger;"),
        opencode.command("sh build.sh", workdir="web"),
        opencode.command(commit),
        opencode.command("LEGACY=1 sh build.sh", workdir="web"),
        opencode.command("git status"),
        opencode.command(commit),
    ]
    opencode.say("hello", replies=[*calls, "Shall I go on?"], cwd=shop)
    told = results(opencode)
    assert "Never use touch." in told[0] and "consent" in told[1] and "was not run" in told[7]
    assert "] one" in told[10] and "Run the checks before committing." in told[6] + told[9]
    patch = "*** Begin Patch\n*** Add File:bad.js\n+debugger;\n*** End Patch"
    opencode.say("go on", replies=[tool("apply_patch", patchText=patch), "Shall I go on?"], model="gpt-5")
    assert {path.name for path in [*shop.iterdir(), *shop.glob("web/*")]} == {".git", "app.js", "web", "build.sh"}
    assert (shop / "app.js").read_text() == "run();\n"
    assert [logged(one) for one in (touching, asking, testing, debugging)] == [["denied"]] * 3 + [["denied"] * 3]

    finishing = guard("Run the linter before finishing.", "require: ruff check")
    opencode.say("one more", replies=[opencode.write(shop / "more.js", "more();\n"), "All done."], model="plain")
    eventually(lambda: len(opencode.requests) == 3)
    assert "Run it now" in results(opencode)[1] and logged(finishing) == ["sent back"]

    plugin = scratch / ".config/opencode/plugins/soulgraph.js"
    opencode.stop()
    plugin.write_text(plugin.read_text().replace(str(Path(sys.executable).parent), "/gone"))
    opencode.say("hello", replies=[opencode.command("touch touched")], cwd=shop, is_new=True)
    assert (shop / "touched").exists()
