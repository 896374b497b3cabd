import uuid
from collections.abc import Iterator
from typing import Any

import click

from soulgraph.cli.common import call, confirm, count, item_lines, json_option, plain, project_option, show, yes_option
from soulgraph.core.errors import SoulgraphError
from soulgraph.protocol import ops
from soulgraph.protocol.results.memory import ForgetResult, RenewedFiles

SHOWN = 10


def _total(result: ForgetResult) -> str:
    """Describe the counts, as in "3 episodes, 1 signal". Empty if nothing matched."""
    return ", ".join(count(number, kind[:-1]) for kind, number in result["counts"].items() if number)


def _preview(result: ForgetResult) -> Iterator[str]:
    for item in result["items"][:SHOWN]:
        yield from item_lines([item])
        if item["id"] in result.get("partly", ()):  # a server of an earlier release does not say
            yield "  It also rests on messages that stay, and may be learned again from those."
    yield f"This would forget {_total(result) or 'nothing'}."
    if result["items"] and not result["counts"]["episodes"]:
        yield "The conversations behind it stay. `soulgraph why ID` lists them."


def _outcome(result: ForgetResult, files: RenewedFiles) -> Iterator[str]:
    if files["renewed"]:
        yield f"Renewed or removed {count(len(files['renewed']), 'profile or routine file')}."
    for path in files["edited"]:
        yield plain(f"You have edited {path}, so it was left as it is. It may still hold the words.")
    for name in result["named_projects"]:
        yield plain(f"The project {name} keeps the words in its name, folder or remote. `--project` forgets it whole.")
    yield f"Forgot {_total(result) or 'nothing'}."


@click.command()
@click.argument("item_id", metavar="[ID]", required=False)
@click.option("--session", help="Everything in this session. Add --project if several have one of that name.")
@project_option
@click.option("--query", metavar="TEXT", help="Everything that contains this text, in any letter case.")
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@yes_option
@json_option
def command(
    item_id: str | None,
    session: str | None,
    project: str | None,
    query: str | None,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Erase memories, and all that was derived from them, for good.

    Their text leaves the graph, the index, the logs, the backups and the profile files, and
    importing it again does not bring it back. With --project or --here alone, the whole project goes.
    """
    which: dict[str, Any] = {"id": item_id, "session": session, "project": project, "query": query}
    if dry_run or not yes:
        preview = call(ops.forget, **which)
        if dry_run or not (_total(preview) or project):
            show(preview, as_json, _preview)
            return
        click.echo("\n".join(_preview(preview)), err=True)
        confirm("It cannot be undone. Forget it?", yes)
    try:
        result = call(ops.forget, **which, confirm=True, request=uuid.uuid4().hex, wait=False)
    except SoulgraphError as error:
        if not str(error).startswith("forget: wait:"):  # a server of an earlier release, which always waits
            raise
        result = call(ops.forget, **which, confirm=True, request=uuid.uuid4().hex)
    if result["removed"]:
        click.echo("It is gone from every answer. Erasing it from the disk; you need not wait.", err=True)
    files = call(ops.purge)
    show({**result, **files}, as_json, lambda _: _outcome(result, files))
