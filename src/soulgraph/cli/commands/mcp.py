import click

from soulgraph.agents.common.hook_settings import SERVER

tools_option = click.option(
    "--tools",
    type=click.Choice(["soulgraph", "graphiti", "claude-soul"]),
    multiple=True,
    help="A tool set to offer instead of those in the settings. May be repeated.",
)


@click.command()
@tools_option
@click.option("--plugin", is_flag=True, hidden=True)
def command(tools: tuple[str, ...], plugin: bool) -> None:
    """Run the MCP server on standard input and output."""
    from soulgraph.daemon.client import Client
    from soulgraph.mcp_server.server import build, build_empty

    if plugin and _init_has_registered_it():
        build_empty().run()  # or the agent would see every tool twice
    else:
        build(Client().send, tools).run()


def _init_has_registered_it() -> bool:
    from soulgraph.agents.claude_code import installer
    from soulgraph.core.errors import SoulgraphError

    try:
        return SERVER in (installer.servers_file().read().get("mcpServers") or ())
    except SoulgraphError:
        return False
