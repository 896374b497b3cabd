import click

from soulgraph.cli.changing import show_change
from soulgraph.cli.common import call, here_option, item_lines, json_option, one_line, show
from soulgraph.protocol import ops


@click.command()
@click.argument("id", required=False)
@click.option("--off", is_flag=True, help="Let it be recalled again.")
@here_option
@json_option
def command(id: str | None, off: bool, project: str | None, as_json: bool) -> None:
    """Keep a memory from being recalled. Without an ID, list what is muted.

    It stays stored, and `search` still finds it. A muted rule keeps its guard.
    """
    if id is None:
        if off:
            raise click.UsageError("Give the ID to unmute. `soulgraph mute` lists what is muted.")
        nothing = "Nothing is muted" + (" in this project. --everywhere lists the others too." if project else ".")
        show(call(ops.muted, project=project), as_json, lambda found: item_lines(found, nothing))
        return
    item = call(ops.show, id=id, turns=0)["item"]
    marked = call(ops.mark, id=item["id"], verdict="clear" if off else "mute")
    show_change(marked, as_json, lambda _: f"{'Unmuted' if off else 'Muted'}: {one_line(item['text'])}")
