"""A new agent is one module. It is added here to a copy of the package, and nothing else changes."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import soulgraph

QUESTION = "why did the invoice export time out last week?"
CAUSE = "The invoice export timed out because the ledger query had no index on customer_id, so I added that index."


@pytest.fixture
def package(scratch, monkeypatch):
    copy = scratch / "installed" / "soulgraph"
    shutil.copytree(Path(soulgraph.__file__).parent, copy)
    shutil.copy(Path(__file__).with_name("example_agent.py"), copy / "agents" / "example.py")
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    return copy


def test_its_history_is_imported_and_its_sessions_get_recall_and_guards(package, product, scratch):
    def hook(name, words):
        command = [sys.executable, "-S", "-I", package / "hooks" / "client.py", f"example:{name}"]
        payload = json.dumps({"chat": "today", "folder": str(shop), "words": words})
        return json.loads(subprocess.run(command, input=payload, capture_output=True, text=True).stdout or "{}")

    (shop := scratch / "shop" / ".git").mkdir(parents=True)
    shop = shop.parent
    (shop / "EXAMPLE.md").write_text("- Never use yarn.\n")
    turns = [("me", "the invoice export keeps timing out, find the cause"), ("agent", CAUSE)]
    lines = [
        {"chat": "c1", "turn": str(n), "folder": str(shop), "when": f"2026-05-04T10:0{n}:00Z", "by": by, "words": words}
        for n, (by, words) in enumerate(turns)
    ]
    (log := scratch / "chat.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))

    assert product.ask("import", str(log))["episodes"] == 2
    assert "no index on customer_id" in hook("asked", QUESTION)["hint"]

    [rule] = product.ask("guards")
    product.run("guards", "accept", rule["id"], "--yes")
    assert "Never use yarn" in hook("running", "yarn add zod")["refuse"]
    assert "refuse" not in hook("running", "pnpm add zod")

    product.stop()  # the hook now loads the module by itself, with no libraries
    assert "Never use yarn" in hook("running", "yarn add zod")["refuse"]
