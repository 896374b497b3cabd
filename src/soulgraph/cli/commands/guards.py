import os
import sys
from collections.abc import Iterator
from typing import TextIO

import click

from soulgraph.cli.changing import show_change
from soulgraph.cli.common import (
    call,
    confirm,
    json_option,
    local_day,
    one_line,
    plain,
    project_option,
    show,
    yes_option,
)
from soulgraph.cli.replay_text import guard_lines
from soulgraph.core.errors import SoulgraphError
from soulgraph.protocol import ops
from soulgraph.protocol.results.guards import GuardEvent, ListedGuard


@click.group(invoke_without_command=True)
@project_option
@json_option
@click.pass_context
def command(context: click.Context, project: str | None, as_json: bool) -> None:
    """List, accept and lift the guards that enforce your rules.

    A guard has the id of its principle, and stops nothing until you accept it.
    """
    if context.invoked_subcommand is None:
        call(ops.adopt_rules, cwd=os.getcwd())
        show(call(ops.guards, project=project), as_json, _listing)


def _listing(guards: list[ListedGuard]) -> Iterator[str]:
    for guard in sorted(guards, key=lambda guard: (guard["state"], guard["project"] or "")):
        notes = ["lifted once" if guard["lifted_once"] else "", "with a draft" if guard["draft"] else ""]
        state = ", ".join(filter(None, [guard["state"], *notes]))
        where = "/".join(filter(None, [guard["project"] or "every project", guard["directory"]]))
        yield click.style(plain(f"{guard['id']}  {state}  {where}  {guard.get('file') or ''}".rstrip()), dim=True)
        yield f"  {one_line(guard['rule'])}"
        yield from (f"    {one_line(line)}" for line in guard["guard"].splitlines())
    if not guards:
        yield "No guards. Each rule that can be checked gets a proposal; `soulgraph guards edit ID` writes one."
    elif any(guard["state"] == "proposed" or guard["draft"] for guard in guards):
        yield "\n`soulgraph guards accept ID` shows what a guard would have stopped, then asks."


def _accept(principle: str, form: str | None, yes: bool, as_json: bool) -> None:
    preview = call(ops.preview_guard, principle=principle, form=form)
    click.echo("\n".join(guard_lines(preview)), err=as_json)
    confirm("Accept this guard?", yes)
    accepted = call(ops.accept_guard, principle=preview["id"], form=preview["guard"])  # exactly what was shown
    accepted["replay"] = preview["replay"]
    show_change(accepted, as_json, lambda _: f"Active. `soulgraph guards lift {accepted['id']}` turns it off.")


@command.command()
@click.argument("principle", metavar="ID")
@yes_option
@json_option
def accept(principle: str, yes: bool, as_json: bool) -> None:
    """Replay a guard on your history, then turn it on. This approves its principle too."""
    _accept(principle, None, yes, as_json)


@command.command()
@click.argument("principle", metavar="ID")
@click.option("--file", type=click.File(errors="replace"), help="Read the guard from here (- for standard input).")
@yes_option
@json_option
def edit(principle: str, file: TextIO | None, yes: bool, as_json: bool) -> None:
    """Write or change a principle's guard in your editor, then replay and accept it."""
    if file:
        _accept(principle, file.read(), yes, as_json)
        return
    if not sys.stdin.isatty():
        raise SoulgraphError("An editor needs a terminal. Give the guard with --file.")
    text = call(ops.guard_source, principle=principle)
    while (edited := click.edit(text, extension=".yaml")) is not None:
        text = edited
        try:
            _accept(principle, text, yes, as_json)
            return
        except SoulgraphError as error:
            click.echo(str(error).partition("\n")[0], err=True)
            click.confirm("Edit it again?", default=True, abort=True, err=True)
    raise SoulgraphError("The file was not saved, so nothing was changed.")


@command.command()
@click.argument("principle", metavar="ID")
@click.option("--once", is_flag=True, help="Let only the next such call through.")
@json_option
def lift(principle: str, once: bool, as_json: bool) -> None:
    """Turn a guard off. Its principle stays."""
    done = "The next call that breaks it goes through." if once else "Lifted. `soulgraph guards accept` restores it."
    show_change(call(ops.lift_guard, principle=principle, once=once), as_json, lambda _: done)


@command.command()
@click.argument("principle", metavar="[ID]", required=False)
@json_option
def log(principle: str | None, as_json: bool) -> None:
    """What guards have done, oldest first."""

    def lines(events: list[GuardEvent]) -> list[str]:
        shown = []
        for event in events:
            detail = f": {event['detail']}" if event["detail"] else ""
            shown.append(one_line(f"{local_day(event['time'])} {event['id']} {event['event']}{detail}"))
        return shown or ["No guard has done anything yet."]

    show(call(ops.guard_log, principle=principle), as_json, lines)
