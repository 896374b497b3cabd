"""The plugin, in the real Claude Code client."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.claude import tool
from support.history import session, write_messages

from soulgraph import __version__
from soulgraph.agents.claude_code.hooks import PLUGIN_TOOLS
from soulgraph.agents.common import hook_settings

ROOT = Path(__file__).parents[2]
FACT = "We moved the invoice queue from RabbitMQ to NATS JetStream because redelivery kept duplicating invoices."
QUESTION = "why did the invoice queue leave RabbitMQ?"
SEARCH = "mcp__plugin_soulgraph_soulgraph__search"


@pytest.fixture
def marketplace(scratch):
    for name in (".claude-plugin", "plugin"):
        shutil.copytree(ROOT / name, scratch / "marketplace" / name)
    return scratch / "marketplace"


def test_it_has_the_version_and_the_events_of_the_package():
    assert json.loads((ROOT / "plugin/.claude-plugin/plugin.json").read_text())["version"] == __version__
    hooks = json.loads((ROOT / "plugin/hooks/hooks.json").read_text())["hooks"]
    expected = hook_settings.EVENTS | {"PreToolUse": "|".join([hook_settings.EVENTS["PreToolUse"], *PLUGIN_TOOLS])}
    assert {event: group.get("matcher") for event, (group,) in hooks.items()} == expected
    assert all(f'/scripts/hook" {event} ' in group["hooks"][0]["command"] for event, (group,) in hooks.items())


def test_it_validates_installs_and_recalls_once_with_or_without_init(claude, product, marketplace, scratch):
    for folder in (marketplace, marketplace / "plugin"):
        claude.run("plugin", "validate", "--strict", folder)
    claude.run("plugin", "marketplace", "add", marketplace)
    claude.run("plugin", "install", "soulgraph@soulgraph")
    product.run("import", write_messages(scratch / "messages.jsonl", session("s", FACT)))
    (shop := scratch / "shop").mkdir()

    claude.say(QUESTION, "--allowedTools", SEARCH, replies=[tool(SEARCH, query="RabbitMQ")], cwd=shop)
    first, second = (json.dumps(request["messages"]) for request in claude.requests)
    assert (first.count("JetStream"), second.count("JetStream")) == (1, 2)
    assert "soulgraph:remembering" in json.dumps(claude.requests)
    claude.say("/soulgraph:memory delete abc123", cwd=shop)
    assert "delete abc123" in claude.sent and "plugin/scripts/soulgraph" in claude.sent.replace(
        f"{__version__}/", "plugin/"
    )

    product.run("init", "--yes")
    claude.say(QUESTION, cwd=shop)
    assert claude.sent.count("hook additional context") == claude.sent.count("JetStream") == 1
    assert SEARCH not in json.dumps(claude.requests)


def test_without_soulgraph_the_hooks_say_so_once_and_block_nothing(marketplace):
    def fire(event):
        command, env = [marketplace / "plugin/scripts/hook", event], os.environ | {"PATH": "/usr/bin:/bin"}
        done = subprocess.run(command, input="{}", env=env, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr

    assert "/soulgraph:init" in json.loads(fire("SessionStart"))["systemMessage"]
    assert fire("UserPromptSubmit") == ""
