"""The real Gemini CLI and the real Claude Code share one memory."""

import json

import pytest
from agents.test_conformance import CAUSE, PROBLEM, QUESTION
from support.clients.gemini import Gemini, tool
from support.product import eventually
from support.shop import git

RULE = "From now on, always write prices in cents."


@pytest.fixture
def gemini(scratch):
    client = Gemini(scratch)
    yield client
    client.close()


def test_rules_guards_and_memory_work_in_gemini(product, gemini, claude, scratch):
    def guard(rule, form):
        principle = product.call("add_principle", text=rule)["id"]
        return product.call("accept_guard", principle=principle, form=form)["id"]

    def logged(principle):
        return [one["event"] for one in product.call("guard_log", principle=principle) if one["event"] != "accepted"]

    def results():
        parts = (part for content in gemini.requests[-1]["contents"] for part in content["parts"])
        return [json.dumps(part["functionResponse"]["response"]) for part in parts if "functionResponse" in part]

    shop, settings = scratch / "shop", gemini.settings_file.read_bytes()
    shop.mkdir()
    git(shop, "init")
    product.run("init", "--yes", "--gemini")
    assert gemini.settings_file.read_bytes() == settings
    product.run("config", "ingest.unattended", "true")
    claude.say(RULE, cwd=shop)
    eventually(lambda: product.call("episodes", role="user"))
    product.run("reflect")

    # Without --yolo, only the tools that `init` has allowed are there.
    search = tool("mcp_soulgraph_search", query="prices in cents")
    gemini.say(PROBLEM, replies=[search, CAUSE], cwd=shop)
    assert "write prices in cents" in json.dumps(gemini.requests[0]["contents"])
    assert RULE in results()[0]

    command = guard("Never use mkfifo.", "command: mkfifo")
    edit = guard("Never leave debugger statements.", "text: debugger")
    asking = guard("Ask before making folders.", "command: mkdir\nask: true")
    commit = guard("Check before committing.", "require: sh check.sh\nbefore: git commit")
    finish = guard("Check before finishing.", "require: sh check.sh")
    product.call("add_principle", text="Before you push, say which branch it is.")
    (shop / "check.sh").write_text("test -e fixed")
    replies = [
        gemini.command("mkfifo pipe"),
        gemini.write("bad.js", "debugger;\n"),
        gemini.command("mkdir folder"),
        gemini.write("good.js", "run();\n"),
        gemini.command("sh check.sh"),
        gemini.command("git commit -m x"),
        "All done.",
        gemini.command("touch fixed"),
        gemini.command("sh check.sh"),
        gemini.command("git commit -m x"),
    ]
    gemini.say("carry on", "--yolo", replies=replies, cwd=shop)
    assert {path.name for path in shop.iterdir()} == {".git", "check.sh", "good.js", "fixed"}
    assert [logged(one) for one in (command, edit, asking, commit)] == [["denied"]] * 4
    assert logged(finish) == ["sent back"]
    assert "Never use mkfifo." in results()[0] and "say which branch" in results()[-1]

    eventually(lambda: "carry on" in json.dumps(product.call("episodes", role="user")))
    assert [one["text"] for one in product.ask("episodes", "--role", "user")] == [RULE, PROBLEM, "carry on"]
    product.run("reflect")
    claude.say(QUESTION, cwd=shop)
    assert "no index on customer_id" in claude.sent
