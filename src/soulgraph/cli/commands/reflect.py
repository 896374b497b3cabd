import click

from soulgraph.cli.common import call, count, json_option, show

REPORTED = ("signal", "pattern", "principle", "decision")


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Bring signals, patterns, principles and decisions up to date now.

    The daemon does this by itself a few seconds after each turn.
    """
    show(call("reflect"), as_json, lambda found: ", ".join(count(found[f"{kind}s"], kind) for kind in REPORTED) + ".")
