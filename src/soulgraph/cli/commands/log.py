from collections.abc import Iterator
from datetime import datetime

import click

from soulgraph.cli.common import call, json_option, one_line, plain, project_option, show
from soulgraph.protocol import ops
from soulgraph.protocol.results.memory import LogEntry


@click.command()
@project_option
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    default=10,
    show_default=True,
    help="How many injections, and how many writes.",
)
@json_option
def command(project: str | None, limit: int, as_json: bool) -> None:
    """Show what was last injected into sessions, and last written to the memory."""
    show(call(ops.log, project=project, limit=limit), as_json, _lines)


def _lines(events: list[LogEntry]) -> Iterator[str]:
    if not events:
        yield "Nothing has been injected or written yet."
    for event in events:
        when = f"{datetime.fromisoformat(event['time']).astimezone():%Y-%m-%d %H:%M}"
        session = f"  session {event['session'][:8]}" if event["session"] else ""
        yield click.style(plain(f"{when}  {event['event']}{session}"), dim=True)
        for item in event["items"]:
            kind = item["role"] if item["kind"] == "episode" else item["kind"]
            yield plain(f"  {item['id']}  {item['project'] or '-'}  {kind}: {one_line(item['text'], 100)}")
