from collections.abc import Iterator
from typing import Any

import click

from soulgraph.cli.common import call, json_option, show


def _lines(status: dict[str, Any]) -> Iterator[str]:
    for name, value in status.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key.replace('_', ' ')} {inner}" for key, inner in value.items() if inner)
        elif isinstance(value, list):
            value = ", ".join(map(str, value))
        if value or name == "episodes":
            yield f"{name.replace('_', ' '):14}{value}"


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show what is stored, what is still being worked on, and what failed."""
    show(call("status"), as_json, _lines)
