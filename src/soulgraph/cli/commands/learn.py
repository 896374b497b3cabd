import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from typing import TextIO

import click

from soulgraph.cli.common import (
    call,
    call_here,
    confirm,
    count,
    json_option,
    one_line,
    plain,
    project_option,
    show,
    yes_option,
)
from soulgraph.cli.reading import WHAT_IS_SENT, Tally, estimate_line, offer_rules, read_through, since_option
from soulgraph.core.errors import SoulgraphError
from soulgraph.protocol import ops
from soulgraph.protocol.results.reading import HandedTask, LoggedChange, LoggedReading, ReadingOutcome

_ROUTES = {"turn": "recorded in the turn", "agent": "read by your agent", "backend": "read by the back end"}


@click.group(invoke_without_command=True)
@project_option
@since_option
@yes_option
@json_option
@click.pass_context
def command(context: click.Context, project: str | None, since: str | None, yes: bool, as_json: bool) -> None:
    """Have a model read your conversations and rule files.

    It finds your rules, corrections, decisions, facts and lessons. This uses the model back end, after showing an
    estimate. With none, type /mcp__soulgraph__learn in Claude Code, and your own agent does the reading.
    """
    if context.invoked_subcommand:
        return
    destination = call(ops.model_destination)
    call(ops.capture_now)
    call(ops.repair_old_imports)
    call(ops.adopt_rules, cwd=os.getcwd())
    call(ops.reflect)
    estimate, tally = call(ops.model_estimate, since=since, project=project), Tally()
    click.echo(estimate_line(estimate), err=True)
    click.echo(WHAT_IS_SENT, err=True)
    later = ", and new conversation as it comes," if call(ops.model_status)["background"] and not project else ""
    confirm(f"Send that{later} to {plain(destination)}?", yes)
    if not project:
        call(ops.agree_to_reading, since=since)
    read_through(estimate, since, tally, one_project=bool(project))
    call(ops.reflect)
    show(asdict(tally) | {"applied": dict(tally.applied)}, as_json, lambda _: tally.lines())
    if tally.problems:
        raise SoulgraphError(f"{' '.join(tally.problems)} What was read is kept: run this again for the rest.")
    if not as_json and tally.applied:
        offer_rules(interactive=not yes)


def _task_lines(task: HandedTask | None) -> Iterator[str]:
    if not task:
        yield "Nothing is left to read."
        return
    from soulgraph.reflection.reading.operations import ConversationAnswer

    schema = json.dumps(ConversationAnswer.model_json_schema(), separators=(",", ":"))
    yield f"{task['instructions']}\n\nAnswer in JSON of this schema:\n{schema}\n\n{plain(task['material'])}\n"
    yield f"Pass the answer to `soulgraph learn answer {task['task']} -` on standard input."


@command.command("next")
@project_option
@json_option
def next_(project: str | None, as_json: bool) -> None:
    """Print the next reading task, for an agent to answer."""
    call_here(ops.unread_here)
    show(call_here(ops.next_task, project=project), as_json, _task_lines)


def _outcome_lines(outcome: ReadingOutcome) -> Iterator[str]:
    yield f"Applied {count(len(outcome['changes']), 'change')}."
    yield from outcome["refused"]


@command.command()
@click.argument("task")
@click.argument("file", type=click.File(encoding="utf-8-sig"))
@json_option
def answer(task: str, file: TextIO, as_json: bool) -> None:
    """Apply an agent's answer to a task from `learn next`."""
    try:
        operations = json.load(file)["operations"]
    except (ValueError, LookupError, TypeError):
        raise SoulgraphError('Nothing was changed: the answer must be JSON, as in {"operations": []}.') from None
    show(call_here(ops.record, operations=operations, task=task), as_json, _outcome_lines)


def _change_line(change: LoggedChange) -> str:
    return f"  {change['id'][:8]}  {change['action']:<10}  {one_line(change['text'], 140)}"


def _log_lines(readings: list[LoggedReading]) -> Iterator[str]:
    for reading in readings:
        refused = f"{count(reading['refused'], 'operation')} refused" if reading["refused"] else None
        notes = [reading["id"][:8], reading["time"][:10], reading["project"], _ROUTES[reading["route"]], refused]
        yield click.style(plain("  ".join(filter(None, notes))), bold=True)
        yield from map(_change_line, reading["changes"])
    if not readings:
        yield "No model has read anything yet."


@command.command()
@project_option
@click.option("--limit", type=click.IntRange(min=0), default=5, help="The latest N readings; 0 is all.")
@json_option
def log(project: str | None, limit: int, as_json: bool) -> None:
    """Show what the latest readings changed."""
    show(call(ops.reading_log, project=project, limit=limit), as_json, _log_lines)


@command.command()
@click.argument("id")
@json_option
def undo(id: str, as_json: bool) -> None:
    """Take back one change, or a whole reading."""
    show(call(ops.undo_reading, id=id), as_json, lambda undone: ["Taken back:", *map(_change_line, undone)])
