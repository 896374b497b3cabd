import json
import tomllib

import pytest

from soulgraph.agents.codex import AGENT, installer
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home

CONFIG = '# mine\nmodel = "big"\n\n[mcp_servers.other]\ncommand = "other"\n\n[tui]\ntheme = "dark"\n'
HOOKS = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}'


def files():
    return {path.name: path.read_text() for path in AGENT.folder().iterdir()}


@pytest.mark.parametrize(
    "before", [{}, {"config.toml": 'model = "big"\n'}, {"config.toml": CONFIG, "hooks.json": HOOKS}]
)
def test_set_up_is_repeatable_and_is_taken_back_exactly(before):
    AGENT.folder().mkdir()
    for name, text in before.items():
        (AGENT.folder() / name).write_text(text)
    assert len(AGENT.register(Home())) == 2
    assert AGENT.register(Home()) == []
    assert tomllib.loads(files()["config.toml"])["mcp_servers"]["soulgraph"]["args"][-1] == "mcp"
    assert set(json.loads(files()["hooks.json"])["hooks"]) == set(installer.EVENTS)
    AGENT.unregister(Home())
    assert files() == before


def test_a_broken_file_stops_it_before_anything_changes():
    AGENT.folder().mkdir()
    (AGENT.folder() / "config.toml").write_text("model = ")
    with pytest.raises(SoulgraphError, match="left as it is"):
        AGENT.register(Home())
    assert files() == {"config.toml": "model = "}


def test_init_touches_codex_only_when_asked_and_shows_other_clients_a_snippet(product):
    AGENT.folder().mkdir()
    said = product.run("init", "--yes").stdout
    assert "init --codex" in said and '{"mcpServers": {"soulgraph"' in said and files() == {}
    product.run("init", "--yes", "--codex")
    assert set(files()) == {"config.toml", "hooks.json"}
    product.run("uninstall", "--yes")
    assert files() == {}
