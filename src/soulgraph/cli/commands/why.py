from collections.abc import Iterator
from itertools import groupby
from typing import cast

import click

from soulgraph.cli.common import call, count, item_lines, json_option, local_day, one_line, plain, show
from soulgraph.cli.principle_text import principle_lines, quote_lines
from soulgraph.core.items import PrincipleJson
from soulgraph.protocol import ops
from soulgraph.protocol.results.principles import Why

LONGEST_QUOTE = 2000  # characters. Of a longer message, often a paste, only the part that matters is shown
_TRENDS = {
    "falling": "You say it less often since.",
    "rising": "You say it more often since.",
    "steady": "No clear change.",
    "unknown": "The counts are too small to show a trend.",
}


def _lines(found: Why) -> Iterator[str]:
    item = found["item"]
    yield from (
        principle_lines(cast(PrincipleJson, item)) if item["kind"] == "principle" else item_lines([item], whole=True)
    )
    if item["kind"] != "principle" and (until := found.get("until")):
        yield f"  No longer holds since {local_day(until)}."
    if successor := found.get("replaced_by"):
        yield f"  Replaced by {successor['id'][:10]}: {one_line(successor['text'])}"
    if item["kind"] != "episode":
        yield "\nEvidence" if found["evidence"] else "\nIt cites no episode."
        for quote in found["evidence"]:
            if len(quote["text"]) <= LONGEST_QUOTE:
                yield from item_lines([quote], whole=True)
            else:
                yield from quote_lines([quote], item["text"])
                yield click.style(f"    `soulgraph show {quote['id'][:8]}` has all of this long message.", dim=True)
    if "history" in found:
        yield "\nHistory"
        for _, alike in groupby(found["history"], lambda change: change["status"]):
            change = next(alike)
            yield f"  {local_day(change['time'])}  {change['status']}: {plain(change['reason'])}"
    for heading, others in (
        ("Supersedes", found.get("supersedes", [])),
        ("In tension with", found.get("tensions", [])),
    ):
        yield from (f"{heading} {other['id'][:8]}: {one_line(other['text'])}" for other in others)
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
    show(call(ops.why, id=id), as_json, _lines)
