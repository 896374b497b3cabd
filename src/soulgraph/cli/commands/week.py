import click

from soulgraph.cli import week_text
from soulgraph.cli.common import TIME, call, here_option, json_option, show
from soulgraph.protocol import ops


@click.command()
@here_option
@click.option("--as-of", type=TIME, help='The last of the seven days: a date, "yesterday" or "last week".')
@json_option
def command(project: str | None, as_of: str | None, as_json: bool) -> None:
    """Show what soulgraph did for you in the last seven days, and what it cost."""
    show(call(ops.week, project=project, as_of=as_of), as_json, week_text.lines)
