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
# These fields get no line of their own, because the list of problems covers them.
AMONG_THE_PROBLEMS = ("problems", "capture_error", "paused_since", "failed_steps")


def _describe(value: Any) -> str:
    """Describe a value in words, leaving out the parts that are zero or empty."""
    if isinstance(value, dict):
        parts = []
        for key, inner in value.items():
            name, text = key.replace("_", " "), _describe(inner)
            if not text:
                continue
            if inner is True:
                parts.append(name)
            elif isinstance(inner, dict):
                parts.append(f"{name} ({text})")
            else:
                parts.append(f"{name} {text}")
        return ", ".join(parts)
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return plain(str(value)) if value else ""


def _lines(status: DaemonStatus) -> Iterator[str]:
    counts = ", ".join(f"{status[name]:,} {name}" for name in COUNTED if status.get(name))
    yield f"{'stored':17}{counts or 'nothing'}"
    for name, value in status.items():
        if name not in (*COUNTED, *AMONG_THE_PROBLEMS) and (text := _describe(value)):
            yield f"{name.replace('_', ' '):16} {text}"
    for problem in status["problems"]:
        yield f"{problem['level']:16} {plain(problem['detail'])}"


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show what is stored, what is still being worked on, and what failed."""
    show(call(ops.status), as_json, _lines)
