import click

from soulgraph.hooks import relay


@click.command()
@click.argument("event")
def command(event: str) -> None:
    """Answer an agent's hook EVENT, such as UserPromptSubmit: JSON in, JSON out, always exit 0."""
    relay.main([event])
