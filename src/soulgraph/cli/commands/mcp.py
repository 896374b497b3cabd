import click


@click.command()
def command() -> None:
    """Run the MCP server on standard input and output."""
    from soulgraph.daemon.client import Client
    from soulgraph.mcp_server.server import build

    build(Client().call).run()
