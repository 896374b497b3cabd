import pytest
from support.history import START, session
from support.servers import ToolFailed, Tools

from soulgraph.mcp_server.server import build

ARGUMENTS = {
    "soul_context": "mode",
    "soul_activate": "message",
    "soul_framework": "name",
    "soul_signal": "signals",
    "soul_read": "file",
    "soul_write": "file content",
    "soul_status": "",
    "soul_reflect": "tier",
    "soul_self_evaluate": "summary",
    "memory_search": "query category project topK",
    "memory_save": "content category project",
    "memory_journal": "query days",
    "memory_recent": "days project",
    "memory_stats": "",
    "recall": "query",
}


@pytest.fixture
def tools(app):
    app.store.clock = lambda: START + 3600
    return Tools(build(app.ask, ["claude-soul"]))


def test_the_names_and_arguments_are_claude_souls_and_all_sets_fit_together(tools, open_app):
    assert {name: " ".join(one.input_schema.get("properties", ())) for name, one in tools.listed().items()} == ARGUMENTS
    app = open_app({"mcp.tools": ["soulgraph", "graphiti", "claude-soul"]})
    assert len(Tools(build(app.ask)).listed()) == len(Tools(build(app.ask, ["soulgraph"])).listed()) + 13 + 15


def test_memories_are_saved_and_found_by_category(tools, app):
    app.store.add(session("s", "Please make the export of invoices faster.", "The export now takes two seconds."))
    tools.memory_save(content="Invoices are shown in euros.", category="preference", project="shop")
    tools.memory_save(content="Invoices are kept for ten years.", category="fact")
    assert len(tools.memory_search(query="invoices", topK=2).splitlines()) == 2
    for category, word in (("preference", "euros"), ("fact", "ten years")):
        (line,) = tools.memory_search(query="invoices", category=category).splitlines()
        assert word in line
    assert "faster" in tools.memory_search(query="invoices", category="episode")
    assert "euros" in tools.recall(query="currency of invoices")
    assert len(tools.memory_recent().splitlines()) == 2
    assert "Goal: Please make the export" in tools.memory_journal(query="export")
    assert "Episodes: 4" in tools.memory_stats()


def test_soul_files_frameworks_and_reflection(tools, app):
    tools.soul_write(file="BONDS.md", content="We pair on Fridays.")
    assert "We pair on Fridays." in tools.soul_read(file="BONDS.md")
    with pytest.raises(ToolFailed, match="generated"):
        tools.soul_write(file="STATE.md", content="x")
    app.ask("add_principle", text="Use pnpm, never npm.")
    assert "pnpm" in tools.soul_context() and "pnpm" in tools.soul_activate(message="npm install the lodash package")

    app.ask("add_framework", text="Reproduce a bug with a failing test before fixing it.")
    before = tools.soul_framework(name="failing test")
    tools.soul_signal(
        signals=[{"type": "success", "evidence": "Reproducing the bug with a failing test first worked."}]
    )
    assert tools.soul_framework(name="failing test") != before
    assert tools.soul_self_evaluate(summary="It went well.") and tools.soul_reflect(tier="quick")
    assert "failing test" in tools.soul_status()
