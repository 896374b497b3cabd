import click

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
        build(Client().call, tools).run()


def _init_has_registered_it() -> bool:
    from soulgraph.core.errors import SoulgraphError
    from soulgraph.install import claude_code

    try:
        return claude_code.SERVER in (claude_code.servers_file().read().get("mcpServers") or ())
    except SoulgraphError:
        return False
