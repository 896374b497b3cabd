"""What `search` and `recall` share: one query from the arguments, or a query on each line of standard input."""

import json
import sys
from collections.abc import Iterator
from typing import Any

import click

from soulgraph.core.errors import SoulgraphError

stdin_option = click.option(
    "--stdin", is_flag=True, help='Answer each line {"query", "project"?, "as_of"?} of standard input with a JSON line.'
)


def queries(words: tuple[str, ...], stdin: bool, **flags: Any) -> Iterator[dict[str, Any]]:
    """The arguments of each call. A line's own project and time win over the flags."""
    if stdin == bool(words):
        raise click.UsageError("Give either the words or --stdin.")
    if not stdin:
        yield flags | {"query": _encodable(" ".join(words))}
        return
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            given = json.loads(line)
            query = _encodable(given["query"])
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise SoulgraphError(f'Line {number} of the input is not a JSON object like {{"query": "…"}}.') from None
        yield flags | {name: given[name] for name in ("project", "as_of") if given.get(name)} | {"query": query}


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
