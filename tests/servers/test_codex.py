import json
import tomllib

import pytest

from soulgraph.agents.codex import AGENT, installer
from soulgraph.agents.common import hook_settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.install import registration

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


def test_an_upgrade_changes_neither_the_text_nor_the_position_of_a_hook_that_is_trusted():
    def group(command, **fields):
        return fields | {"hooks": [{"type": "command", "command": command, "timeout": 5}]}

    old = [group(hook_settings.command("PreToolUse", Home()), matcher="Bash|Edit|Write"), group("theirs")]
    moved = [group("/gone/python /gone/soulgraph/hooks/client.py Stop"), group("theirs")]
    AGENT.folder().mkdir()
    (AGENT.folder() / "hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": old, "Stop": moved}}))
    server = 'args = ["-P", "-m", "soulgraph", "mcp"]\ncommand = "/gone/python"\nenv = { MINE = "1" }\n'
    (AGENT.folder() / "config.toml").write_text(f"[mcp_servers.soulgraph]\n{server}")
    AGENT.register(Home())
    hooks = json.loads(files()["hooks.json"])["hooks"]
    assert hooks["PreToolUse"] == old and set(hooks) == set(installer.EVENTS)
    assert hooks["Stop"] == [group(hook_settings.command("codex:Stop", Home())), group("theirs")]
    server = tomllib.loads(files()["config.toml"])["mcp_servers"]["soulgraph"]
    assert server["env"] == {"MINE": "1", "SOULGRAPH_HOME": str(Home().root)} and server["command"] != "/gone/python"
    assert AGENT.register(Home()) == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", "until you trust them: SessionStart, "),
        ("hooks = 3", "until you trust them: SessionStart, "),
        ("[features]\nhooks = false", "Remove `hooks = false`"),
        ("[features]\ncodex_hooks = false", "Remove `codex_hooks = false`"),
        ('[hooks.state."FOLDER/hooks.json:pre_tool_use:0:0"]\nenabled = false', "switched off: PreToolUse."),
    ],
)
def test_doctor_says_why_the_hooks_do_not_run(settings, expected):
    AGENT.folder().mkdir()
    (AGENT.folder() / "config.toml").write_text(settings.replace("FOLDER", str(AGENT.folder())) + "\n")
    AGENT.register(Home())
    (found,) = [one for one in registration.examine_other_agents(Home()) if one.subject == "Codex"]
    assert expected in found.detail
