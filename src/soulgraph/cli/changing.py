"""What the commands that change a memory share: the line about undo, an end date, and asking before an edit."""

import sys
from collections.abc import Callable, Iterable, Iterator

import click

from soulgraph.cli.common import TIME, confirm, plain, show
from soulgraph.protocol.results.changes import ChangedPrinciple, Stepped

UNDO_LINE = "`soulgraph undo` takes it back."
until_option = click.option(
    "--until", type=TIME, help='The rule ends then: a date, a time, "next friday" or "in 2 weeks".'
)


def show_change[T: Stepped](changed: T, as_json: bool, render: Callable[[T], str | Iterable[str]]) -> None:
    """Like `show`, with a last line that says how to take the change back."""
    show(changed, as_json, render)
    if not as_json and changed["step"]:
        click.secho(UNDO_LINE, dim=True)


def effect_lines(changed: ChangedPrinciple) -> Iterator[str]:
    return map(plain, changed["effects"])


def edited(send: Callable[[bool], ChangedPrinciple], yes: bool) -> ChangedPrinciple:
    """Send an edit of a principle, which takes `confirm`. If it would do more than it says, ask the person first."""
    changed = send(yes)
    if question := changed.get("question"):
        if not sys.stdin.isatty():  # `confirm` then refuses without showing the question
            click.echo(plain(question), err=True)
        confirm(plain(question), yes)
        return send(True)
    return changed
