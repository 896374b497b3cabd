"""What commands share: the call to the daemon, common options, and ways to print."""

import json
import os
import re
import sys
import textwrap
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import datetime
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, Literal

import click

from soulgraph.core import progress
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import ItemJson
from soulgraph.core.times import iso, parse_time
from soulgraph.daemon.client import Client
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.text import clipping

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")

FIRST_PROGRESS_LINE, NEXT_PROGRESS_LINE = 3, 15  # seconds of waiting before each

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # such as ESC, "\x1b"; not tab or newline


def _send(op: str, /, **args: Any) -> Any:
    """Run an op in the daemon, and show its progress if it reports any."""
    client = Client(is_one_command=True)
    if context := click.get_current_context(silent=True):
        client = context.meta.setdefault(f"client:{client.home.root}", client)
    with showing_progress():
        return client.send(op, **args)


call = Call(_send)
call_here = Call(_send, lambda: {"cwd": os.getcwd()})  # for an op that goes by the current folder's project


class Time(click.ParamType[str]):
    """An ISO 8601 time, or words such as "last week". The command gets ISO text, worked out in this device's zone."""

    name = "time"

    def __init__(self, edge: Literal["start", "end"]) -> None:
        self._edge = edge

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return iso(parse_time(value, edge=self._edge)) if value else value

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        return [CompletionItem(word) for word in ("today", "yesterday", "tomorrow") if word.startswith(incomplete)]


TIME = Time("end")
as_of_option = click.option(
    "--as-of", type=TIME, help='Answer from what had been said by then: a date, a time, "yesterday" or "last week".'
)


def project_here() -> str | None:
    """The current folder's project, by its name if no other has that name and else by id. None if it is in none."""
    if not (found := call_here(ops.project_at)):
        return None
    names = {project["id"]: project["name"] for project in call(ops.projects)}
    return names[found] if list(names.values()).count(names[found]) == 1 else found


def project_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--project` and `--here`. The command gets `project`, which is None without them."""

    @click.option("--project", help="A project's name or id.")
    @click.option("--here", is_flag=True, help="The current folder's project.")
    @wraps(command)
    def with_project(*, project: str | None, here: bool, **others: Any) -> None:
        if here and project is not None:
            raise click.UsageError("Give --project or --here, not both.")
        if here and not (project := project_here()):
            raise SoulgraphError(
                "soulgraph knows no project in this folder. `soulgraph projects` lists the known ones."
            )
        command(project=project, **others)

    return with_project


def here_option(command: Callable[..., None]) -> Callable[..., None]:
    """Like `project_option`, but the default is the current folder's project, and `--everywhere` gives None.

    The command also gets None in a folder that belongs to no known project.
    """

    @project_option
    @click.option("--everywhere", is_flag=True, help="Not only the current folder's project.")
    @wraps(command)
    def with_default(*, project: str | None, everywhere: bool, **others: Any) -> None:
        if everywhere and project is not None:
            raise click.UsageError("Give one of --project, --here and --everywhere.")
        command(project=project_here() if project is None and not everywhere else project, **others)

    return with_default


def showing_progress() -> AbstractContextManager[None]:
    return _progress_bar() if sys.stderr.isatty() else _progress_lines()


@contextmanager
def _progress_lines() -> Iterator[None]:
    """Print the latest progress now and then, for a log or an agent. A quick command prints none."""
    latest, finished = "", threading.Event()

    def note(label: str, done: float, total: float) -> None:
        nonlocal latest
        latest = f"{plain(label)}: {done:,.0f} of {total:,.0f}"

    def keep_printing() -> None:
        printed = ""
        while not finished.wait(NEXT_PROGRESS_LINE if printed else FIRST_PROGRESS_LINE):
            if latest != printed:
                printed = latest
                click.echo(printed, err=True)

    threading.Thread(target=keep_printing, daemon=True).start()
    try:
        with progress.listening(note):
            yield
    finally:
        finished.set()


@contextmanager
def _progress_bar() -> Iterator[None]:
    with ExitStack() as stack:

        @cache
        def bar() -> Any:
            from tqdm import tqdm  # most commands end without reporting any progress

            return stack.enter_context(tqdm(total=1, leave=False, dynamic_ncols=True, bar_format="{l_bar}{bar}|"))

        def draw(label: str, done: float, total: float) -> None:
            bar().total, bar().n = max(total, done, 1), done
            bar().set_description(label)

        stack.enter_context(progress.listening(draw))
        yield


def show[T](value: T, as_json: bool, render: Callable[[T], str | Iterable[str]]) -> None:
    """Print a result as JSON, or as the text or lines that `render` makes of it."""
    if as_json:
        click.echo(json.dumps(value, ensure_ascii=False))
        return
    rendered = render(value)
    for line in [rendered] if isinstance(rendered, str) else rendered:
        click.echo(line)


def plain(text: str) -> str:
    """Remove control characters, so that remembered text cannot send commands to the terminal."""
    return CONTROL_CHARACTERS.sub("", text)


def one_line(text: str, width: int = 200) -> str:
    """Return the text on one line, without control characters, and clipped to `width`."""
    return clipping.one_line(plain(text[: 4 * width]), width)


def local_day(time: str) -> str:
    return datetime.fromisoformat(time).astimezone().date().isoformat()


def count(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 file" or "1,200 files"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def item_lines(items: Iterable[ItemJson], empty: str = "Nothing found.", *, whole: bool = False) -> Iterator[str]:
    """Yield a dim heading and a line of text, or the whole text, for each item."""
    shown = False
    for item in items:
        heading = [local_day(item["time"]), item["project"], item["role"] or item["kind"], item["id"]]
        yield click.style(plain("  ".join(filter(None, heading))), dim=True)
        yield textwrap.indent(plain(item["text"]) if whole else one_line(item["text"]), "  ")
        shown = True
    if not shown:
        yield empty


def confirm(question: str, yes: bool, *, default: bool = False) -> None:
    """Ask the person, and abort unless they agree. Without a terminal, --yes is required."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise SoulgraphError("Nothing was changed: this needs confirmation. Run it in a terminal, or add --yes.")
    click.confirm(question, default=default, abort=True, err=True)
