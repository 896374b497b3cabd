from collections.abc import Iterator

import click

from soulgraph.cli.changing import UNDO_LINE
from soulgraph.cli.common import call, json_option, local_day, plain, show
from soulgraph.protocol import ops
from soulgraph.protocol.results.cognition import SeedJson


def _render(seeds: list[SeedJson]) -> Iterator[str]:
    for seed in seeds:
        yield click.style(f"{local_day(seed['time'])}  {seed['status']}  {seed['id']}", dim=True)
        yield plain(seed["text"])
        path = " → ".join(f"{step['kind']} ({step['label']})" for step in seed["path"])
        yield click.style(plain(path) + "\n", dim=True)
    if problem := next((seed.get("model_error") for seed in seeds), None):
        click.echo(f"The model will be asked again later: {problem}", err=True)


@click.command()
@click.option("--list", "listing", is_flag=True, help="Show the seeds that are new or kept.")
@click.option("--keep", metavar="ID", help="Keep a seed.")
@click.option("--drop", metavar="ID", help="Drop a seed. Its pair never comes up again.")
@click.option("--local", is_flag=True, help="Do not ask the model back end.")
@json_option
def command(listing: bool, keep: str | None, drop: str | None, local: bool, as_json: bool) -> None:
    """Look for what one project has learned that bears on another, and save it as idea seeds.

    The daemon does this by itself each afternoon. It draws on what `soulgraph learn` has read, and prints nothing
    when it has nothing to say.
    """
    seeds: list[SeedJson]
    if keep or drop:
        seeds = [call(ops.judge_seed, id=keep, verdict="keep")] if keep else []
        if drop:
            seeds.append(call(ops.judge_seed, id=drop, verdict="drop"))
    elif listing:
        seeds = [seed for seed in call(ops.seeds, limit=1000) if seed["status"] != "dropped"]
    else:
        seeds = call(ops.daydream, local=local)
    show(seeds, as_json, _render)
    if (keep or drop) and not as_json:
        click.secho(UNDO_LINE, dim=True)
