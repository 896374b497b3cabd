import sys
from collections.abc import Iterator

import click

from soulgraph.cli.changing import effect_lines, until_option
from soulgraph.cli.common import call, count, json_option, plain, project_option, show
from soulgraph.cli.principle_text import principle_lines, quote_lines
from soulgraph.cli.review_screen import SHOWN, ReviewScreen, drop_verdict
from soulgraph.core.errors import SoulgraphError
from soulgraph.install.first_reading import BY_AGENT
from soulgraph.protocol import ops
from soulgraph.protocol.results.principles import Proposal

_CHOICES = click.Choice(["a", "r", "e", "s", "q"], case_sensitive=False)


def _lines(proposal: Proposal) -> Iterator[str]:
    yield from principle_lines(proposal)
    yield from quote_lines(proposal["quotes"], proposal["text"])


def _decide(proposal: Proposal, until: str | None) -> str:
    """Ask what to do with a proposal, do it, and return the letter that was chosen."""
    choice: str = click.prompt(
        "[a]pprove, [r]eject, [e]dit and approve, [s]kip, [q]uit", "s", type=_CHOICES, show_choices=False
    )
    if choice == "e":
        text = click.prompt("Wording", plain(proposal["text"]))
        changed = call(ops.edit_principle, id=proposal["id"], text=text, until=until, approve=True, confirm=True)
    elif choice == "a":
        changed = call(ops.judge_principle, id=proposal["id"], verdict="approve", until=until)
    elif choice == "r":
        changed = call(ops.judge_principle, id=proposal["id"], verdict=drop_verdict(proposal))
    else:
        return choice
    show(changed, False, effect_lines)
    return choice


def _one_by_one(waiting: list[Proposal], until: str | None) -> tuple[int, int]:
    """Take a line of input for each proposal, and return how many were approved and rejected."""
    choices = []
    for number, proposal in enumerate(waiting, 1):
        click.secho(f"\n{number} of {len(waiting)}", bold=True)
        show(proposal, False, _lines)
        while True:
            try:
                choices.append(_decide(proposal, until))
                break
            except SoulgraphError as error:
                click.echo(error, err=True)
        if choices[-1] == "q":
            break
    return choices.count("a") + choices.count("e"), choices.count("r")


def _advice(waiting: list[Proposal]) -> str:
    """Point to a model's reading if the best proposals are only local guesses."""
    is_guesswork = all(one["status"] == "candidate" and one["worded_by"] != "model" for one in waiting[:SHOWN])
    if is_guesswork and call(ops.status)["unread_prompts"]:
        return f"These are only guesses from your own words. A model finds better rules: {BY_AGENT}."
    return ""


@click.command()
@project_option
@click.option("--limit", type=click.IntRange(min=0), default=0, help="Only the best N.")
@until_option
@json_option
def command(project: str | None, limit: int, until: str | None, as_json: bool) -> None:
    """Keep, drop or reword the proposed rules, the best five at a time.

    Each verdict is one key. With piped input, it takes a line for each proposal instead: a, r, e, s or q.
    """
    waiting = call(ops.proposals, project=project, limit=limit)
    if as_json or not waiting:
        show(waiting, as_json, lambda _: "Nothing to review.")
        return
    is_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    approved, rejected = (
        ReviewScreen(waiting, until, _advice(waiting)).run() if is_terminal else _one_by_one(waiting, until)
    )
    left = len(waiting) - approved - rejected
    click.echo(f"Approved {approved}, rejected {rejected}; {count(left, 'proposal')} left.")
    if approved or rejected:
        click.secho("`soulgraph undo` takes back one verdict at a time.", dim=True)
