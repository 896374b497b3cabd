import sys
from collections.abc import Iterator

import click

from soulgraph.cli.changing import edited, show_change, until_option
from soulgraph.cli.common import as_of_option, call, confirm, count, json_option, project_option, show, yes_option
from soulgraph.cli.principle_text import changed_lines, principle_lines
from soulgraph.cli.replay_text import guard_lines
from soulgraph.core.items import PrincipleJson
from soulgraph.protocol import ops
from soulgraph.protocol.results.changes import ChangedPrinciple

directory_option = click.option("--directory", metavar="FOLDER", help="Only in this folder of the project.")


def _listing(principles: list[PrincipleJson], everything: bool) -> Iterator[str]:
    shown = [one for one in principles if everything or one["status"] in ("rule", "mature")]
    for principle in shown:
        yield from principle_lines(principle)
    if not shown:
        yield "No principles yet. Your agent records them as you teach it, and `soulgraph learn` reads your history."
    if not everything and (waiting := sum(one["status"] == "candidate" for one in principles)):
        yield f"And {count(waiting, 'candidate')}: `soulgraph review` walks them, and --all lists them."


@click.group(invoke_without_command=True)
@project_option
@as_of_option
@click.option("--all", "everything", is_flag=True, help="Every status, as --json always gives.")
@json_option
@click.pass_context
def command(context: click.Context, project: str | None, as_of: str | None, everything: bool, as_json: bool) -> None:
    """List your standing rules, or change them."""
    if not context.invoked_subcommand:
        show(call(ops.principles, project=project, as_of=as_of), as_json, lambda found: _listing(found, everything))


@command.command()
@click.argument("text")
@project_option
@directory_option
@until_option
@json_option
def add(text: str, project: str | None, directory: str | None, until: str | None, as_json: bool) -> None:
    """Add a rule. Without --project it holds everywhere."""
    added = call(ops.add_principle, text=text, project=project, directory=directory, until=until)
    show_change(added, as_json, changed_lines)


@command.command()
@click.argument("id")
@click.option("--guard", is_flag=True, help="Also accept its proposed guard.")
@until_option
@json_option
def approve(id: str, guard: bool, until: str | None, as_json: bool) -> None:
    """Make a principle a rule."""
    preview = call(ops.preview_guard, principle=id) if guard else None
    if preview:
        click.echo("\n".join(guard_lines(preview)), err=as_json)
        if sys.stdin.isatty() and not as_json:
            click.confirm("Accept this guard?", default=True, abort=True, err=True)
    principle = call(ops.judge_principle, id=id, verdict="approve", until=until)
    if not preview:
        show_change(principle, as_json, changed_lines)
        return
    accepted = call(ops.accept_guard, principle=principle["id"], form=preview["guard"])
    hint = click.style("`soulgraph undo` takes back the guard, and a second time the approval.", dim=True)
    hints = [hint] if principle["step"] and accepted["step"] else []
    show({**principle, "guard": accepted}, as_json, lambda _: [*changed_lines(principle), *hints])


@command.command()
@click.argument("id")
@json_option
def reject(id: str, as_json: bool) -> None:
    """Drop a principle. It is never proposed again."""
    show_change(call(ops.judge_principle, id=id, verdict="reject"), as_json, changed_lines)


@command.command()
@click.argument("id")
@json_option
def retire(id: str, as_json: bool) -> None:
    """End a principle that no longer holds. It comes back if you ask for it again."""
    show_change(call(ops.judge_principle, id=id, verdict="retire"), as_json, changed_lines)


@command.command()
@click.argument("id")
@click.argument("text", required=False)
@project_option
@directory_option
@click.option("--global", "everywhere", is_flag=True, help="Make it hold everywhere.")
@until_option
@click.option("--no-end", is_flag=True, help="Take its end date away.")
@yes_option
@json_option
def edit(
    id: str,
    text: str | None,
    project: str | None,
    directory: str | None,
    everywhere: bool,
    until: str | None,
    no_end: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Change a principle's wording, scope or end date.

    --project or --here makes it hold in that project only.
    """
    if until and no_end:
        raise click.UsageError("Give --until or --no-end, not both.")
    if text is None and not (project or directory or everywhere or until or no_end):
        raise click.UsageError("Give the new wording, a scope (--project, --directory or --global) or --until.")

    def send(is_sure: bool) -> ChangedPrinciple:
        return call(
            ops.edit_principle,
            id=id,
            text=text,
            project=project,
            directory=directory,
            everywhere=everywhere,
            until="" if no_end else until,
            confirm=is_sure,
        )

    show_change(edited(send, yes), as_json, changed_lines)


@command.command()
@click.argument("id")
@json_option
def delete(id: str, as_json: bool) -> None:
    """Remove a principle. Unlike a rejected one, it can be learned again."""
    show(call(ops.delete_principles, id=id)[0], as_json, lambda one: f"Deleted {one['id'][:8]}.")


@command.command()
@click.argument("id", required=False)
@project_option
@yes_option
@json_option
def reset(id: str | None, project: str | None, yes: bool, as_json: bool) -> None:
    """Take back your verdicts on one principle. Without an ID, delete them all and start afresh."""
    if id:
        show_change(call(ops.judge_principle, id=id, verdict="reset"), as_json, changed_lines)
        return
    scope = f" of {project}" if project else ""
    confirm(f"Delete every principle{scope}? Your history stays.", yes)
    deleted = call(ops.delete_principles, project=project)
    show(deleted, as_json, lambda _: f"Deleted {count(len(deleted), 'principle')}.")
