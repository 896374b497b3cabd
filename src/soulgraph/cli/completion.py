"""Values for the shell to complete. Projects and ids come from a running daemon: pressing Tab never starts one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import click
from click.shell_completion import CompletionItem

from soulgraph.cli.common import call, one_line, plain, project_here
from soulgraph.core import locks
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.protocol import ops


def _projects() -> Iterator[CompletionItem]:
    yield from (CompletionItem(plain(project["name"])) for project in call(ops.projects))


def _ids() -> Iterator[CompletionItem]:
    """The principles and decisions of the current folder's project, or else of all."""
    project = project_here()
    for item in (*call(ops.principles, project=project), *call(ops.decisions, project=project)):
        yield CompletionItem(item["id"][:8], help=one_line(item["text"], 70))


_BY_NAME: dict[str | None, Callable[[], Iterator[CompletionItem]]] = {
    **dict.fromkeys(("project", "source", "target"), _projects),
    **dict.fromkeys(("id", "item_id", "principle"), _ids),
}


def _complete(parameter: click.Parameter, context: click.Context, start: str) -> list[CompletionItem]:
    with suppress(SoulgraphError):
        if locks.is_held(Home().lock):
            return [one for one in _BY_NAME[parameter.name]() if one.value.startswith(start)]
    return []


def add_to(command: click.Command) -> None:
    """Have each parameter that takes a project or an id complete it, in this command and those below it."""
    for parameter in command.params:
        if parameter.name in _BY_NAME:
            parameter.shell_complete = partial(_complete, parameter)  # type: ignore[method-assign]
    for below in getattr(command, "commands", {}).values():
        add_to(below)
