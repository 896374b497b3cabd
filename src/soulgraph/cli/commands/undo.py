import uuid
from collections.abc import Iterator
from datetime import datetime

import click

from soulgraph.cli.common import call, json_option, plain, project_option, show
from soulgraph.protocol import ops
from soulgraph.protocol.results.changes import StepJson


def _lines(steps: list[StepJson]) -> Iterator[str]:
    for step in steps:
        time = datetime.fromisoformat(step["time"]).astimezone().strftime("%Y-%m-%d %H:%M")
        reason = "undone" if step["undone"] else "changed again since" if step["item"] else "cannot be undone"
        note = "" if step["can_undo"] else f" ({reason})"
        yield f"{step['id'][:8]}  {click.style(time, dim=True)}  {plain(step['text'])}{click.style(note, dim=True)}"
    if not steps:
        yield "You have changed nothing yet."


@click.command()
@click.argument("step", required=False)
@click.option("--list", "listing", is_flag=True, help="Show your latest steps, newest first.")
@click.option("--limit", type=click.IntRange(1, 500), default=20, show_default=True, help="How many steps to list.")
@project_option
@json_option
def command(step: str | None, listing: bool, limit: int, project: str | None, as_json: bool) -> None:
    """Take back your latest change, or the STEP that you name.

    `forget` cannot be undone. To take back a model's reading, use `soulgraph learn undo`.
    """
    if listing and step is not None:
        raise click.UsageError("Give a STEP or --list, not both.")
    if listing:
        show(call(ops.steps, project=project, limit=limit), as_json, _lines)
        return
    if project is not None:
        raise click.UsageError("A project only narrows --list. Find the step there, and name it.")
    undone = call(ops.undo, step=step, request=uuid.uuid4().hex)
    show(undone, as_json, lambda one: f"Took back: {plain(one['text'])}")
