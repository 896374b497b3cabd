import os
from collections.abc import Iterator

import click

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.cli.common import (
    call,
    confirm,
    count,
    here_option,
    json_option,
    local_day,
    one_line,
    plain,
    show,
    yes_option,
)
from soulgraph.protocol import ops
from soulgraph.protocol.results.summary import RoutineJson, SkillFile


@click.group(invoke_without_command=True)
@here_option
@click.option("--all", "with_dismissed", is_flag=True, help="Also those that you dismissed.")
@json_option
def command(project: str | None, with_dismissed: bool, as_json: bool) -> None:
    """List the requests that you keep typing, and save one as a slash command."""
    if click.get_current_context().invoked_subcommand:
        return
    found = [one for one in call(ops.routines, project=project) if with_dismissed or one["state"] != "dismissed"]
    show(found, as_json, lambda _: _listing(found, project))


def _listing(routines: list[RoutineJson], project: str | None) -> Iterator[str]:
    for one in routines:
        asked = f"{count(one['times'], 'time')} in {one['sessions']} sessions, last on {local_day(one['last_asked'])}"
        yield click.style(plain(f"{one['id']}  {one['state']}  {asked}  {', '.join(one['projects'])}"), dim=True)
        yield f"  {one_line(one['text'])}"
        yield from (f"    > {one_line(text, 100)}" for text in dict.fromkeys(quote["text"] for quote in one["quotes"]))
    if not routines:
        where = f" in {plain(project)}" if project else ""
        yield f"No routines{where}. A routine is a request of several steps that you made in three sessions or more."
    elif any(one["state"] == "offered" for one in routines):
        yield "\n`soulgraph routines save ID` shows one as a slash command, then asks. `routines dismiss ID` hides it."
    for saved in call(ops.saved_routines):
        yield plain(f"/{saved['name']} is saved in {saved['path']}{', with your edits' if saved['is_edited'] else ''}.")


@command.command()
@click.argument("routine", metavar="ID")
@click.option("--name", help="The name of its slash command. The default is made of its first words.")
@click.option("--in-project", is_flag=True, help="Write it into the current folder's project, not your own folder.")
@yes_option
@json_option
def save(routine: str, name: str | None, in_project: bool, yes: bool, as_json: bool) -> None:
    """Show a routine as a Claude Code skill, then write it."""

    def skill(*, write: bool) -> SkillFile:
        cwd = os.getcwd() if in_project else None
        return call(ops.save_routine, id=routine, name=name, claude=str(claude_dir()), cwd=cwd, confirm=write)

    preview = skill(write=False)
    click.echo(plain(f"{preview['path']}:\n\n{preview['content']}"), err=as_json)
    confirm("Write this file?", yes)
    show(skill(write=True), as_json, lambda done: f"Saved. Type /{done['name']} in Claude Code to run it.")


@command.command()
@click.argument("routine", metavar="ID")
@click.option("--undo", is_flag=True, help="Offer it again.")
@json_option
def dismiss(routine: str, undo: bool, as_json: bool) -> None:
    """Stop offering a routine."""
    marked = call(ops.mark_routine, id=routine, state="offered" if undo else "dismissed")
    show(marked, as_json, lambda _: f"{'Offered again' if undo else 'Dismissed'}: {one_line(marked['text'], 100)}")


@command.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Delete a saved routine's file, by its name or id, unless you have edited it."""
    removed = call(ops.remove_routine, name=name)
    show({"removed": removed}, as_json, lambda _: [plain(f"Deleted {path}") for path in removed])
