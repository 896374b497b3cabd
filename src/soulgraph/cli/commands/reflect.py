import os

import click

from soulgraph.cli.common import call, count, json_option, plain, show

REPORTED = ("signal", "pattern", "principle", "decision")


@click.command()
@click.option("--tier", type=click.Choice(["quick", "deep", "meta"]), help="Also reflect on ways of working.")
@json_option
def command(tier: str | None, as_json: bool) -> None:
    """Bring signals, patterns, principles and decisions up to date now.

    The daemon does this by itself a few seconds after each turn.
    """
    if tier:
        done = call("reflect_tier", tier=tier)
        if done["model_error"]:
            click.echo(f"The model will be asked again later: {done['model_error']}", err=True)
        show(done, as_json, lambda done: plain("\n".join(done["changes"])) or "No framework has changed its stage.")
        return
    call("mend")
    call("adopt_rules", cwd=os.getcwd())
    show(call("reflect"), as_json, lambda found: ", ".join(count(found[f"{kind}s"], kind) for kind in REPORTED) + ".")
