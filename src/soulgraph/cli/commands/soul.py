import sys
from collections.abc import Iterator
from datetime import date, datetime, timedelta

import click

from soulgraph.cli.changing import show_change
from soulgraph.cli.common import (
    call,
    count,
    here_option,
    json_option,
    one_line,
    plain,
    project_here,
    project_option,
    show,
)
from soulgraph.core import time_words
from soulgraph.core.errors import SoulgraphError
from soulgraph.protocol import ops
from soulgraph.protocol.results.cognition import FrameworkJson, JournalDay, TensionJson


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Soul files, frameworks, tensions and the journal. Alone, it shows the present state."""
    if not context.invoked_subcommand:
        context.invoke(show_file, file="STATE", as_json=as_json)


@command.command("show")
@click.argument("file")
@json_option
def show_file(file: str, as_json: bool) -> None:
    """Print SOUL, SHADOW, STORY, CORRECTIONS, STATE or FRAMEWORKS."""
    show(call(ops.soul_read, file=file), as_json, lambda found: plain(found["text"]).rstrip())


@command.command()
@click.argument("file", default="SOUL")
def edit(file: str) -> None:
    """Open SOUL, SHADOW, STORY or CORRECTIONS in your editor. Editing the file itself does the same."""
    found = call(ops.soul_read, file=file)
    if not found["writable"]:
        raise SoulgraphError(f"{found['file']} is generated. Edit SOUL, SHADOW, STORY or CORRECTIONS.")
    if (text := click.edit(found["text"], extension=".md")) is not None:
        call(ops.soul_write, file=file, content=text, by="person")
        click.echo(f"Saved {found['file']}.")


@command.command("context")
@here_option
@json_option
def session_context(project: str | None, as_json: bool) -> None:
    """Show what a new session in this folder's project is told."""
    show(call(ops.soul_context, project=project), as_json, lambda text: plain(text) or "Nothing.")


def _frameworks(found: list[FrameworkJson]) -> Iterator[str]:
    for one in found:
        yield click.style(plain("  ".join(filter(None, [one["id"], one["project"], one["summary"]]))), dim=True)
        yield f"  {one_line(one['text'], 500)}"
    if not found:
        yield "No frameworks yet. Deep reflection proposes them, and --add takes one of yours."


@command.command()
@click.option("--add", metavar="TEXT", help="Put a way of working on trial, in --project or everywhere.")
@click.option("--merge", nargs=2, metavar="ID INTO", help="Fold one framework and its evidence into another.")
@project_option
@json_option
def frameworks(add: str | None, merge: tuple[str, str] | None, project: str | None, as_json: bool) -> None:
    """List ways of working, with the evidence for and against them.

    They are principles, so `soulgraph why` and `soulgraph principles reject` take their ids.
    """
    if add:
        call(ops.add_framework, text=add, project=project)
    if merge:
        source, target = merge
        call(ops.merge_frameworks, name=source, into=target)
    found = [one for one in call(ops.frameworks) if not project or one["project"] in (None, project)]
    show(found, as_json, _frameworks)


def _tension(tension: TensionJson) -> str:
    sides = (
        f"  {number}. {one_line(one['text'], 500)}  ({one['status']}, {one['id']})"
        for number, one in enumerate(tension["principles"], 1)
    )
    return "\n".join([f"{tension['id']}  {plain(tension['reason'])}", *sides])


@command.command()
@click.option(
    "--settle",
    nargs=2,
    metavar="ID KEEP",
    help="Keep the principle with the id KEEP and reject the other, or keep `both`.",
)
@json_option
def tensions(settle: tuple[str, str] | None, as_json: bool) -> None:
    """Show principles that pull against each other. In a terminal, it asks which to keep."""
    if settle:
        tension_id, keep = settle
        show_change(call(ops.settle_tension, id=tension_id, keep=keep), as_json, _tension)
    elif as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        show(call(ops.tensions), as_json, lambda found: [_tension(one) for one in found] or ["No tensions."])
    else:
        asked: set[str] = set()
        while tension := next((one for one in call(ops.tensions) if one["id"] not in asked), None):
            click.echo(_tension(tension))
            answer = click.prompt("Keep", type=click.Choice(["1", "2", "both", "skip"]), default="skip")
            asked.add(tension["id"])
            if answer != "skip":
                keep = answer if answer == "both" else tension["principles"][int(answer) - 1]["id"]
                call(ops.settle_tension, id=tension["id"], keep=keep)
        click.echo("No more tensions." if asked else "No tensions.")


def _journal(found: list[JournalDay]) -> Iterator[str]:
    for day in found:
        yield click.style(day["day"], bold=True)
        for one in day["sessions"]:
            hours = "-".join(f"{datetime.fromisoformat(end).astimezone():%H:%M}" for end in (one["start"], one["end"]))
            heading = filter(None, [hours, one["project"], one["branch"], count(one["prompts"], "prompt")])
            yield click.style(plain(f"  {'  '.join(heading)}"), dim=True)
            fields = {"summary": one["summary"]}
            if not one["summary_is_whole"]:
                fields |= {"goal": one["goal"], "result": one["result"]}
            fields |= {"failed": one["failed"], "next": one["next"], "commits": "; ".join(one["commits"])}
            yield from (f"    {label + ':':8} {one_line(text, 2000)}" for label, text in fields.items() if text)
    if not found:
        yield "No sessions on those days."


@command.command()
@click.argument("query", required=False)
@click.option("--day", help='A date, "yesterday" or "last week". With --days, the last day.')
@click.option("--days", type=click.IntRange(1, 366), help="How many days. Default: 7.")
@project_option
@json_option
def journal(query: str | None, day: str | None, days: int | None, project: str | None, as_json: bool) -> None:
    """Show each day's sessions, or those that hold every word of QUERY."""
    if day and not days and (named := time_words.days_named(day, date.today())):
        day, days = str(named[1] - timedelta(days=1)), (named[1] - named[0]).days
    show(call(ops.journal, query=query, day=day, days=days or (1 if day else 7), project=project), as_json, _journal)


@command.command()
@click.argument("project", required=False)
@click.option("--branch", help="Default: the branch that was worked on last.")
@json_option
def handoff(project: str | None, branch: str | None, as_json: bool) -> None:
    """Show where the last session in PROJECT stopped, by default in this folder's."""
    if not (project := project or project_here()):
        raise SoulgraphError("soulgraph knows no project in this folder. Name one of `soulgraph projects`.")
    note = call(ops.handoff, project=project, branch=branch)
    show(note, as_json, lambda note: plain(note["text"]) if note else "No session to resume.")
