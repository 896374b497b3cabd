import os
from typing import Literal

import click

from soulgraph.cli.common import call, count, json_option, plain, show
from soulgraph.protocol import ops
from soulgraph.protocol.results.store import Counts


def _summary(found: Counts) -> str:
    counts = {
        "signal": found["signals"],
        "pattern": found["patterns"],
        "principle": found["principles"],
        "decision": found["decisions"],
    }
    return ", ".join(count(number, kind) for kind, number in counts.items()) + "."


@click.command()
@click.option("--tier", type=click.Choice(["quick", "deep", "meta"]), help="Also reflect on ways of working.")
@json_option
def command(tier: Literal["quick", "deep", "meta"] | None, as_json: bool) -> None:
    """Bring signals, patterns, principles and decisions up to date now.

    The daemon does this by itself a few seconds after each turn.
    """
    if tier:
        done = call(ops.reflect_tier, tier=tier)
        if done["model_error"]:
            click.echo(f"The model will be asked again later: {done['model_error']}", err=True)
        show(done, as_json, lambda done: plain("\n".join(done["changes"])) or "No framework has changed its stage.")
        return
    call(ops.repair_old_imports)
    call(ops.adopt_rules, cwd=os.getcwd())
    show(call(ops.reflect), as_json, _summary)
