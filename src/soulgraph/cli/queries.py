"""What `search` and `recall` share: one query from the arguments, or a query on each line of standard input."""

import json
import sys
from collections.abc import Iterator
from typing import TypedDict

import click

from soulgraph.core.encoding import encodable
from soulgraph.core.errors import SoulgraphError

stdin_option = click.option(
    "--stdin", is_flag=True, help='Answer each line {"query", "project"?, "as_of"?} of standard input with a JSON line.'
)


class QueryArguments(TypedDict):
    query: str
    project: str | None
    as_of: str | None


def queries(words: tuple[str, ...], stdin: bool, project: str | None, as_of: str | None) -> Iterator[QueryArguments]:
    """Yield the arguments of each query. A line's own project and time override those given here."""
    if stdin == bool(words):
        raise click.UsageError("Give either the words or --stdin.")
    if not stdin:
        yield {"query": encodable(" ".join(words)), "project": project, "as_of": as_of}
        return
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            given = json.loads(line)
            query = encodable(given["query"])
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise SoulgraphError(f'Line {number} of the input is not a JSON object like {{"query": "…"}}.') from None
        yield {"query": query, "project": given.get("project") or project, "as_of": given.get("as_of") or as_of}
