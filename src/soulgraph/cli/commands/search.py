from collections.abc import Iterator
from typing import get_args

import click

from soulgraph.cli.common import as_of_option, call, item_lines, json_option, local_day, one_line, project_option, show
from soulgraph.cli.queries import queries, stdin_option
from soulgraph.core.kinds import Group, Kind
from soulgraph.protocol import ops
from soulgraph.protocol.results.memory import SearchResults


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1)
@project_option
@click.option("--kind", type=click.Choice(get_args(Kind.__value__)))
@click.option("--group", type=click.Choice(get_args(Group.__value__)))
@as_of_option
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True)
@stdin_option
@json_option
def command(
    words: tuple[str, ...],
    project: str | None,
    kind: Kind | None,
    group: Group | None,
    as_of: str | None,
    limit: int,
    stdin: bool,
    as_json: bool,
) -> None:
    """Search the memory of every project, best match first."""
    notices = set()
    for arguments in queries(words, stdin, project, as_of):
        found = call(ops.search, **arguments, kind=kind, group=group, limit=limit)
        if "notice" in found and found["notice"] not in notices:
            notices.add(found["notice"])
            click.echo(found["notice"], err=True)
        show(found, as_json or stdin, _lines)


def _lines(found: SearchResults) -> Iterator[str]:
    if not found["results"]:
        yield "Nothing found."
    for item in found["results"]:
        yield from item_lines([item | {"text": item["excerpt"]}])
        if question := item.get("question"):
            yield click.style(f"  in answer to: {one_line(question['text'], 120)}", dim=True)
        if correction := item.get("correction"):
            yield f"  {'corrected' if item.get('is_objection') else 'the reply'}: {one_line(correction['text'], 120)}"
        if successor := item.get("replaced_by"):
            yield f"  replaced by: {one_line(successor['text'], 120)}"
        if "invalid_at" in item:
            yield f"  no longer holds since {local_day(item['invalid_at'])}"
        if "mark" in item:
            yield "  marked wrong" if item["mark"] == "wrong" else "  muted"
