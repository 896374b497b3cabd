from collections.abc import Iterator
from typing import Literal

import click

from soulgraph.cli.common import call, count, json_option, plain, project_option, show
from soulgraph.cli.principle_text import principle_lines, quote_lines
from soulgraph.core.errors import SoulgraphError
from soulgraph.protocol import ops
from soulgraph.protocol.results.principles import Proposal

_CHOICES = click.Choice(["a", "r", "e", "s", "q"], case_sensitive=False)


def _lines(proposal: Proposal) -> Iterator[str]:
    yield from principle_lines(proposal)
    yield from quote_lines(proposal["quotes"], proposal["text"])


def _decide(proposal: Proposal) -> str:
    """Ask what to do with a proposal, do it, and return the letter that was chosen."""
    choice: str = click.prompt(
        "[a]pprove, [r]eject, [e]dit and approve, [s]kip, [q]uit", "s", type=_CHOICES, show_choices=False
    )
    if choice == "e":
        call(ops.edit_principle, id=proposal["id"], text=click.prompt("Wording", plain(proposal["text"])))
    if choice in "aer":
        drop: Literal["retire", "reject"] = "retire" if proposal["retraction"] else "reject"
        call(ops.judge_principle, id=proposal["id"], verdict=drop if choice == "r" else "approve")
    return choice


@click.command()
@project_option
@click.option("--limit", type=click.IntRange(min=0), default=0, help="Only the best N.")
@json_option
def command(project: str | None, limit: int, as_json: bool) -> None:
    """Go through the proposed principles with their evidence, best first."""
    waiting = call(ops.proposals, project=project, limit=limit)
    if as_json or not waiting:
        show(waiting, as_json, lambda _: "Nothing to review.")
        return
    choices = []
    for number, proposal in enumerate(waiting, 1):
        click.secho(f"\n{number} of {len(waiting)}", bold=True)
        show(proposal, False, _lines)
        while True:
            try:
                choices.append(_decide(proposal))
                break
            except SoulgraphError as error:
                click.echo(error, err=True)
        if choices[-1] == "q":
            break
    approved, rejected = choices.count("a") + choices.count("e"), choices.count("r")
    left = len(waiting) - approved - rejected
    click.echo(f"Approved {approved}, rejected {rejected}; {count(left, 'proposal')} left.")
