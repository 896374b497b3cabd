from collections.abc import Iterator
from typing import Any, Final

import click

from soulgraph.cli.common import call, json_option, plain, show
from soulgraph.protocol import ops
from soulgraph.protocol.results.store import DaemonStatus

COUNTED: Final = (
    "episodes",
    "projects",
    "signals",
    "patterns",
    "principles",
    "decisions",
    "facts",
    "lessons",
    "entities",
    "insights",
    "seeds",
)
AMONG_THE_PROBLEMS = ("problems", "capture_error", "paused_since", "failed_steps")


def _words(value: Any) -> str:
    """A value without the parts that are zero or empty."""
    if isinstance(value, dict):
        parts = ((name.replace("_", " "), inner, _words(inner)) for name, inner in value.items())
        return ", ".join(
            name if inner is True else f"{name} ({said})" if isinstance(inner, dict) else f"{name} {said}"
            for name, inner, said in parts
            if said
        )
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return plain(str(value)) if value else ""


def _lines(status: DaemonStatus) -> Iterator[str]:
    yield f"{'stored':17}{', '.join(f'{status[name]:,} {name}' for name in COUNTED if status.get(name)) or 'nothing'}"
    for name, value in status.items():
        if name not in (*COUNTED, *AMONG_THE_PROBLEMS) and (said := _words(value)):
            yield f"{name.replace('_', ' '):16} {said}"
    for problem in status["problems"]:
        yield f"{problem['level']:16} {plain(problem['detail'])}"


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show what is stored, what is still being worked on, and what failed."""
    show(call(ops.status), as_json, _lines)
