from collections.abc import Iterator
from typing import Any

import click

from soulgraph.cli.common import call, json_option, plain, show


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List the projects, or keep one's memories out of all others."""
    if not context.invoked_subcommand:
        show(call("projects"), as_json, _lines)


@command.command()
@click.argument("project")
@click.option("--undo", is_flag=True, help="Let other projects recall from it again.")
@json_option
def isolate(project: str, undo: bool, as_json: bool) -> None:
    """Never show this project's memories to an agent that works elsewhere."""
    state = "no longer isolated" if undo else "isolated"
    show(
        call("isolate", project=project, isolated=not undo), as_json, lambda done: plain(f"{done['name']} is {state}.")
    )


def _lines(projects: list[dict[str, Any]]) -> Iterator[str]:
    if not projects:
        yield "No projects yet. `soulgraph import` reads your history."
    for one in projects:
        yield plain("  ".join([one["id"], one["name"] + " (isolated)" * one["isolated"], *one["paths"][:1]]))
