from collections.abc import Iterator

import click

from soulgraph.cli.common import call, confirm, count, json_option, plain, show, yes_option
from soulgraph.protocol import ops
from soulgraph.protocol.results.store import MergeResult, NamedProject, ProjectJson


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List the projects, merge two, or keep one's memories out of all others."""
    if not context.invoked_subcommand:
        show(call(ops.projects), as_json, _lines)


@command.command()
@click.argument("project")
@click.option("--undo", is_flag=True, help="Let other projects recall from it again.")
@json_option
def isolate(project: str, undo: bool, as_json: bool) -> None:
    """Never show this project's memories to an agent that works elsewhere."""
    state = "no longer isolated" if undo else "isolated"
    result, files = call(ops.isolate, project=project, isolated=not undo), call(ops.purge)
    edited = [] if undo else files["edited"]
    lines = [f"You have edited {path}, so it was left as it is. It may quote the project." for path in edited]
    lines.append(f"{result['name']} is {state}.")
    show({**result, **files}, as_json, lambda _: map(plain, lines))


@command.command()
@click.argument("source")
@click.argument("target")
@yes_option
@json_option
def merge(source: str, target: str, yes: bool, as_json: bool) -> None:
    """Move all that is remembered of SOURCE into TARGET, which is then the project of both their folders."""
    if not yes:
        click.echo(_merged(call(ops.merge_projects, source=source, target=target)), err=True)
        confirm("It cannot be undone. Merge them?", yes)
    result = call(ops.merge_projects, source=source, target=target, confirm=True)
    call(ops.purge)
    show(result, as_json, _merged)


def _name_and_folder(project: NamedProject) -> str:
    return f"{project['name']} ({project['paths'][0]})" if project["paths"] else project["name"]


def _merged(result: MergeResult) -> str:
    source, target = _name_and_folder(result["source"]), _name_and_folder(result["target"])
    if result["source"] == result["target"]:
        return plain(f"They are one project already: {target}.")
    what = ", ".join(count(number, kind[:-1]) for kind, number in result["counts"].items())
    moved = f"{'Moved' if result['merged'] else 'This would move'} {what} from {source} to {target}."
    return plain(f"{moved} The merged project is isolated." if result["isolated"] else moved)


def _lines(projects: list[ProjectJson]) -> Iterator[str]:
    if not projects:
        yield "No projects yet. `soulgraph import` reads your history."
    for one in projects:
        name = f"{one['name']} (isolated)" if one["isolated"] else one["name"]
        yield plain("  ".join([one["id"], name, *one["paths"][:1]]))
