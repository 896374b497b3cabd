from collections.abc import Iterator
from typing import cast

import click

from soulgraph.cli.common import call, item_lines, json_option, local_day, one_line, plain, show
from soulgraph.cli.principle_text import standing
from soulgraph.core.items import PrincipleJson
from soulgraph.protocol import ops
from soulgraph.protocol.results.changes import MemoryJson, Shown

NEIGHBOUR = 600  # characters of each turn other than the item and its evidence
MOST_EVIDENCE = 10


def _state(item: MemoryJson) -> Iterator[str]:
    if item["kind"] == "principle":
        yield from standing(cast(PrincipleJson, item))
    if item["mark"] == "useful":
        yield "Marked as useful."
    elif item["mark"]:
        label = "Muted" if item["mark"] == "mute" else "Marked as wrong"
        yield f"{label}, so it is not recalled. `soulgraph mute {item['id'][:10]} --off` brings it back."
    if item.get("abandoned"):
        yield "You rewound the conversation past this message."
    if item["invalid_at"]:
        yield f"No longer holds since {local_day(item['invalid_at'])}."
    if successor := item["replaced_by"]:
        yield f"Replaced by {successor['id'][:10]}: {one_line(successor['text'])}"
    yield from (f"Replaced {old['id'][:10]}: {one_line(old['text'])}" for old in item["replaces"])
    for old in reversed(item["earlier_words"]):
        yield f"Until it was edited on {local_day(old['until'])}, it said: {plain(old['text'])}"


def _lines(found: Shown) -> Iterator[str]:
    item, turns = found["item"], found["turns"]
    yield from item_lines([item], whole=True)
    yield from (f"  {line}" for line in _state(item))
    if evidence := found["evidence"]:
        yield click.style("\nIt rests on", bold=True)
        if len(evidence) > MOST_EVIDENCE:
            yield f"{len(evidence) - MOST_EVIDENCE} earlier messages, which `soulgraph why` lists, and"
        yield from item_lines(evidence[-MOST_EVIDENCE:], whole=True)
    if len(turns) > 1:
        yield click.style("\nThe turns around it", bold=True)
        above = {one["id"] for one in (item, *evidence[-MOST_EVIDENCE:])}
        for turn in turns:
            text = "(shown above)" if turn["id"] in above else one_line(turn["text"], NEIGHBOUR)
            yield from item_lines([{**turn, "text": text}], whole=True)


@click.command()
@click.argument("id")
@click.option("--turns", type=click.IntRange(0, 50), default=2, show_default=True, help="Turns to show on each side.")
@json_option
def command(id: str, turns: int, as_json: bool) -> None:
    """Show a memory whole, with its state and the turns around it."""
    show(call(ops.show, id=id, turns=turns), as_json, _lines)
