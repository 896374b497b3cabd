from collections.abc import Iterator
from itertools import groupby
from typing import Any

import click

from soulgraph.cli.common import call, count, item_lines, json_option, local_day, one_line, plain, show
from soulgraph.cli.principle_text import principle_lines, quote_lines

_TRENDS = {
    "falling": "You say it less often since.",
    "rising": "You say it more often since.",
    "steady": "No clear change.",
    "unknown": "The counts are too small to show a trend.",
}


def _lines(found: dict[str, Any]) -> Iterator[str]:
    item = found["item"]
    yield from principle_lines(item) if item["kind"] == "principle" else item_lines([item])
    if item["kind"] != "episode":
        yield "\nEvidence" if found["evidence"] else "\nIt cites no episode."
        yield from quote_lines(found["evidence"], item["text"])
    if "history" in found:
        yield "\nHistory"
        for _, alike in groupby(found["history"], lambda change: change["status"]):
            change = next(alike)
            yield f"  {local_day(change['time'])}  {change['status']}: {plain(change['reason'])}"
    for name, heading in (("supersedes", "Supersedes"), ("tensions", "In tension with")):
        yield from (f"{heading} {other['id'][:8]}: {one_line(other['text'])}" for other in found.get(name, ()))
    if rate := found.get("rate"):
        before, after = (
            f"{side['said_in']} of {count(side['sessions'], 'session')}" for side in (rate["before"], rate["after"])
        )
        yield f"\nYou said it in {before} up to {local_day(rate['live_since'])}, and in {after} since."
        yield _TRENDS[rate["trend"]]


@click.command()
@click.argument("id")
@json_option
def command(id: str, as_json: bool) -> None:
    """Show what a principle, or any other memory, rests on."""
    show(call("why", id=id), as_json, _lines)
