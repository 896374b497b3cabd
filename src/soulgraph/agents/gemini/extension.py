"""soulgraph's extension for Gemini CLI, and what Gemini's settings say about it."""

import json
from pathlib import Path

from soulgraph.agents.claude_code.installer import PRE_ALLOWED_TOOLS
from soulgraph.agents.common import hook_settings
from soulgraph.agents.common.additions import OwnFile
from soulgraph.agents.common.hook_settings import SERVER
from soulgraph.agents.common.settings_files import json_with_comments, read_leniently, strings_in
from soulgraph.agents.gemini.tool_calls import TOOLS
from soulgraph.core.paths import Home
from soulgraph.core.records import Record, mapping

SETTINGS = "settings.json"
HOOKS = f"extensions/{SERVER}/hooks/hooks.json"
_MANIFEST = f"extensions/{SERVER}/gemini-extension.json"
_MARK = "Written by `soulgraph init`"


def files(folder: Path, home: Home) -> list[OwnFile]:
    """The hooks and the manifest, in the order that leaves no empty folder when they are removed."""
    tools = {"matcher": f"^({'|'.join(TOOLS)})$"}
    hooks = {
        event: [(tools if event.endswith("Tool") else {}) | {"hooks": [_hook(event, home)]}]
        for event in ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd")
    }
    manifest = {
        "name": SERVER,
        "version": "1.0.0",  # of this layout
        "description": f"Long-term memory. {_MARK}.",
        "mcpServers": {SERVER: hook_settings.server_entry(home) | {"cwd": "${workspacePath}"}},
    }
    return [
        OwnFile(folder / HOOKS, json.dumps({"description": _MARK, "hooks": hooks}, indent=2) + "\n", _MARK),
        OwnFile(folder / _MANIFEST, json.dumps(manifest, indent=2) + "\n", _MARK),
    ]


def _hook(event: str, home: Home) -> Record:
    command = hook_settings.command(f"gemini:{event}", home)
    return {"type": "command", "name": SERVER, "command": command, "timeout": hook_settings.TIMEOUT * 1000}


def policy(folder: Path) -> OwnFile:
    """The file that allows some MCP tools without a question. An extension may not do that itself."""
    rule = f'[[rule]]\nmcpName = "{SERVER}"\ntoolName = "{{}}"\ndecision = "allow"\npriority = 1\n'
    text = "\n".join([f"# {_MARK}. Delete it to be asked about each call.\n", *map(rule.format, PRE_ALLOWED_TOOLS)])
    return OwnFile(folder / "policies" / f"{SERVER}.toml", text, _MARK)


def why_inactive(folder: Path) -> str | None:
    settings, path = _settings(folder), folder / SETTINGS
    hooks = mapping(settings.get("hooksConfig"))
    if hooks.get("enabled") is False:
        return f"{path} sets hooksConfig.enabled to false. Remove that setting."
    if SERVER in strings_in(hooks.get("disabled")):
        return f"{path} has {SERVER} in hooksConfig.disabled. Remove it from that list."
    if mapping(settings.get("security")).get("allowedExtensions"):
        return f"{path} sets security.allowedExtensions, which keeps soulgraph's extension out. Remove that setting."
    enablement = read_leniently(folder / "extensions" / "extension-enablement.json", json.loads)
    if f"!{folder.parent}/*" in strings_in(mapping(enablement.get(SERVER)).get("overrides")):
        return f"soulgraph's extension is disabled. Run `gemini extensions enable {SERVER}`."
    return None


def context_file_names(folder: Path) -> list[str]:
    """The names of the rule files that Gemini loads besides GEMINI.md."""
    names = mapping(_settings(folder).get("context")).get("fileName")
    return strings_in(names if isinstance(names, list) else [names])


def _settings(folder: Path) -> Record:
    return read_leniently(folder / SETTINGS, json_with_comments)
