"""soulgraph's entry in a JSON file that lists MCP servers under `mcpServers`."""

from pathlib import Path

from soulgraph.agents.common.additions import JsonEntries
from soulgraph.agents.common.hook_settings import SERVER, ensure_child, is_our_server
from soulgraph.agents.common.json_file import Document, JsonFile
from soulgraph.core.records import mapping


def server_addition(path: Path, entry: Document) -> JsonEntries:
    file = JsonFile(path)

    def add(settings: Document) -> None:
        servers: Document = ensure_child(file, settings, "mcpServers", {})
        if SERVER not in servers or is_our_server(servers[SERVER]):  # one that the person set up stays theirs
            servers[SERVER] = entry

    def remove(settings: Document) -> None:
        if is_our_server(mapping(settings.get("mcpServers")).get(SERVER)):
            del settings["mcpServers"][SERVER]

    return JsonEntries(file, add, remove)
