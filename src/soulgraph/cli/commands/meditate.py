import click

from soulgraph.cli.common import call, json_option, plain, show
from soulgraph.protocol import ops
from soulgraph.protocol.results.cognition import MeditationJson


def _render(insight: MeditationJson | None) -> str:
    if insight and insight["model_error"]:
        click.echo(f"The model will be asked again later: {insight['model_error']}", err=True)
    return plain(insight["text"]) if insight else "Nothing was said on that day."


@click.command()
@click.option("--day", help="A date, or a word such as yesterday. Default: today, or yesterday if today is empty.")
@click.option("--local", is_flag=True, help="Do not ask the model back end.")
@json_option
def command(day: str | None, local: bool, as_json: bool) -> None:
    """Look back on a day's work across projects, and save the insight.

    The daemon does this by itself each night. `soulgraph why ID` shows what a [citation] refers to.
    """
    show(call(ops.meditate, day=day, local=local), as_json, _render)
