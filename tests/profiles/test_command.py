import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
from profiles.known import history, write_transcripts
from support.claude import tool
from support.product import COMMAND

from soulgraph.mcp_server.server import build
from soulgraph.profile import github
from soulgraph.profile.authority import MEMORY_TOOLS

SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def comment(body, **more):
    return {"body": body, "url": "https://git.example/shop/pull/1", "createdAt": "2026-03-01T20:00:00Z"} | more


REVIEW = comment("", comments={"nodes": [comment(f"nit: is {SECRET} meant to be here?"), None]})
VIEWER = {
    "issueComments": {
        "nodes": [comment("Thanks, this needs a test.", pullRequest={"id": "1"}), comment("An issue", pullRequest=None)]
    },
    "contributionsCollection": {"pullRequestReviewContributions": {"nodes": [{"pullRequestReview": REVIEW}, None]}},
}


@pytest.fixture
def gh(scratch, monkeypatch):
    """Puts a stand-in for gh first on PATH. The file that it returns appears when that is run."""

    def install(stdout, stderr="", status=0):
        script, calls = scratch / "bin/gh", scratch / "gh-calls"
        script.parent.mkdir(exist_ok=True)
        script.write_text(
            f"#!{sys.executable}\nimport sys\nopen({str(calls)!r}, 'a').write(' '.join(sys.argv[1:]))\n"
            f"print({stdout!r})\nprint({stderr!r}, file=sys.stderr)\nsys.exit({status})\n"
        )
        script.chmod(0o755)
        monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")
        return calls

    return install


def test_a_missing_or_failing_gh_gives_a_note(gh, scratch, monkeypatch):
    monkeypatch.setenv("PATH", str(scratch))
    assert "gh is not installed" in github.comments()[1]
    gh("", "To get started, run gh auth login", 4)
    assert "run gh auth login" in github.comments()[1]
    gh(json.dumps({"data": {"viewer": VIEWER}, "errors": [{}]}), "One organisation refused", 1)
    assert len(github.comments()[0]) == 2


def test_the_twins_memory_tools_exist_and_only_read():
    tools = {one.name: one for one in asyncio.run(build(None).list_tools())}
    assert all(tools[name].annotations.read_only_hint for name in MEMORY_TOOLS)


def test_the_command_takes_its_time_zone_and_gh_from_the_caller(product, gh, monkeypatch):
    write_transcripts(history()[:1])
    product.run("import")
    calls = gh(json.dumps({"data": {"viewer": VIEWER}}))
    assert "No profile yet" in product.run("profile", "status").stdout
    for zone in ("Asia/Tokyo", "JST-9"):
        monkeypatch.setenv("TZ", zone)
        assert "too little" in product.run("profile", "--out", "me").stdout
        assert "| 06 | 6 |" in (product.scratch / "me/numbers.md").read_text()
    assert not calls.exists()

    page = Path(product.ask("profile", "--github")["folder"], "PROFILE.md").read_text()
    assert calls.read_text().startswith("api graphql")
    assert "2 comments" in page
    assert "this needs a test.” (2026-03-02" in page
    assert "meant to be here" in page
    assert SECRET not in page
    assert product.ask("profile", "status")["new_prompts"] == 0
    assert "not a JSON object" in product.run("profile", "answer", "-", stdin="hello", check=False).stderr


def test_the_real_client_lists_and_runs_the_installed_twin(product, claude):
    write_transcripts(history())
    product.run("import")
    (product.scratch / "notes.md").write_text("A private aside")
    product.call("add_principle", text=f"Spell it colour, as @{product.scratch}/notes.md does")
    product.run("profile", "--install")
    claude.run("mcp", "add", "-s", "user", "soulgraph", "--", COMMAND, "mcp")
    claude.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"  # so that the mock's replies are taken in order
    replies = [
        tool("Agent", subagent_type="twin", description="Ask the twin", prompt="May I clean up?"),
        tool("Bash", command="touch trespass"),
        tool("mcp__soulgraph__search", query="courier carrier"),
        "ASK THE PERSON, says the twin.",
    ]
    claude.say("ask my twin", "--allowedTools", "Bash", "mcp__soulgraph", replies=replies)

    first, twin, _, searched, last = (json.dumps(request) for request in claude.requests)
    assert "twin: Stands in for the person" in first
    assert "Spell it colour" in first  # the rule files load,
    assert "A private aside" not in first  # and a path in them imports nothing
    assert "Never yours to decide" in json.dumps(claude.requests[1]["system"])
    assert "May I clean up?" in twin
    assert not {"Bash", "Edit", "Write", "Agent"} & {one["name"] for one in claude.requests[1]["tools"]}
    assert not (product.scratch / "trespass").exists()
    assert "rename the courier field to carrier" in json.dumps(json.loads(searched)["messages"][-2:])
    assert "ASK THE PERSON, says the twin." in last
