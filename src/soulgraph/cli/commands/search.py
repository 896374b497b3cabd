from collections.abc import Iterator
from typing import Any, get_args

import click

from soulgraph.cli.common import as_of_option, call, item_lines, json_option, local_day, one_line, project_option, show
from soulgraph.cli.queries import queries, stdin_option
from soulgraph.core.kinds import Group, Kind


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1)
@project_option
@click.option("--kind", type=click.Choice(get_args(Kind.__value__)))
@click.option("--group", type=click.Choice(get_args(Group.__value__)))
@as_of_option
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True)
@stdin_option
@json_option
def command(words: tuple[str, ...], stdin: bool, as_json: bool, **flags: Any) -> None:
    """Search the memory of every project, best match first."""
    notices = set()
    for arguments in queries(words, stdin, **flags):
        found = call("search", **arguments)
        if "notice" in found and found["notice"] not in notices:
            notices.add(found["notice"])
            click.echo(found["notice"], err=True)
        show(found, as_json or stdin, _lines)


def _lines(found: dict[str, Any]) -> Iterator[str]:
    if not found["results"]:
        yield "Nothing found."
    for item in found["results"]:
        yield from item_lines([item | {"text": item["excerpt"]}])
        for key, label in (("question", "in answer to"), ("correction", "corrected"), ("replaced_by", "replaced by")):
            if key in item:
                yield click.style(f"  {label}: {one_line(item[key]['text'], 120)}", dim=key == "question")
        if "invalid_at" in item:
            yield f"  no longer holds since {local_day(item['invalid_at'])}"
        if "mark" in item:
            yield "  marked wrong" if item["mark"] == "wrong" else "  muted"
