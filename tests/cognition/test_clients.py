"""Through the real command, daemon and Claude Code client."""

import click
import pytest
from support.claude import tool
from support.history import session, write_messages
from support.product import eventually

from soulgraph.config.settings import save_settings
from soulgraph.install.context import Setup
from soulgraph.install.extras import soul
from soulgraph.protocol.calls import Call


def test_an_unattended_agent_learns_resumes_meditates_and_is_kept_from_generated_files(product, claude, scratch):
    save_settings(product.home, {"ingest.unattended": True})
    product.run("init", "--yes", "--starter")
    shop = scratch / "shop"
    shop.mkdir()
    claude.say("From now on, always use pnpm instead of npm.", cwd=shop)
    reply = "Added the CSV export. Next step: escape the semicolons in addresses."
    claude.say("Add a CSV export of customer addresses", replies=[reply], cwd=shop)
    eventually(lambda: product.call("status")["episodes"] >= 4)
    product.call("reflect")
    assert any("pnpm" in one["text"] and one["status"] == "mature" for one in product.call("principles"))

    state = product.home.root / "soul" / "STATE.md"
    calls = [tool("Bash", command=f"echo mine > {state}"), tool("mcp__soulgraph__reflect", task="meditate")]
    claude.say("where was I?", "--allowedTools", "Bash,mcp__soulgraph__reflect", replies=calls, cwd=shop)
    for part in (
        "always use pnpm",
        "(unproven)",
        "Next step: escape",
        "soulgraph generates STATE.md",
        "Write a meditation",
    ):
        assert part.casefold() in claude.sent.casefold()
    assert "mine" not in state.read_text()


def test_the_commands(product, scratch):
    said = session("s1", "Add retries to the payment webhook handler", "Added exponential backoff to the handler.")
    product.run("import", write_messages(scratch / "m.jsonl", said))
    assert product.ask("meditate", "--day", "2001-01-01") is None
    assert product.run("daydream").stdout == ""
    shown = {
        ("meditate", "--day", "2026-05-04"): "exponential backoff",
        ("soul",): "Latest meditation",
        ("soul", "journal", "--day", "2026-05-04"): "goal:    Add retries",
        ("soul", "handoff", "shop"): "Last result",
        ("soul", "frameworks", "--add", "Plan before a rewrite."): "hypothesis, unproven",
        ("soul", "tensions"): "No tensions.",
        ("reflect", "--tier", "meta"): "The pace stays.",
    }
    for command, part in shown.items():
        assert part in product.run(*command).stdout
    assert "is generated" in product.run("soul", "edit", "STATE", check=False).stderr


@pytest.mark.parametrize(
    ("yes", "options", "asked"), [(False, {}, 2), (True, {}, 0), (False, {"skip_identity": True}, 0)]
)
def test_init_asks_who_the_person_is_once(app, monkeypatch, yes, options, asked):
    answers = ["Ada", "compilers"]
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr(click, "prompt", lambda *_, **__: answers.pop(0))
    for _ in range(2):
        soul.configure(Setup(app.store.home, Call(app.send), yes, options))
    assert len(answers) == 2 - asked and app.ask("frameworks") == []
    assert ("Name: Ada\nContext: compilers" in app.context("SessionStart", source="startup")) == bool(asked)
