"""How the commands print principles and their evidence."""

from collections.abc import Iterable, Iterator

import click

from soulgraph.cli.changing import effect_lines
from soulgraph.cli.common import count, local_day, one_line, plain
from soulgraph.core.items import PrincipleJson
from soulgraph.protocol.results.changes import ChangedPrinciple
from soulgraph.protocol.results.principles import QuoteJson

_COLOURS = {"rule": "green", "mature": "cyan"}


def where(principle: PrincipleJson) -> str:
    """Describe the principle's scope: "everywhere", or its projects."""
    if principle["scope"] == "global":
        return "everywhere"
    first = "/".join(filter(None, [principle["project"], principle["directory"]]))
    return plain(", ".join([first, *principle["also_in"]]))


def principle_lines(principle: PrincipleJson) -> Iterator[str]:
    yield f"{principle['id'][:8]}  {one_line(principle['text'], 500)}"
    yield from (f"          {line}" for line in standing(principle))


def changed_lines(principle: ChangedPrinciple) -> Iterator[str]:
    yield from principle_lines(principle)
    yield from effect_lines(principle)


def standing(principle: PrincipleJson) -> Iterator[str]:
    """Yield the lines that go under a principle's words: its reason, status and scope."""
    status = click.style(f"{principle['status']} {principle['confidence']}", fg=_COLOURS.get(principle["status"]))
    if principle["because"]:
        yield f"Because: {one_line(principle['because'], 300)}"
    if principle["retraction"]:
        yield f"Perhaps {one_line(principle['retraction'])}. `soulgraph principles retire` confirms that."
    notes = [where(principle), plain(principle["reason"]), plain(principle["file"] or "")]
    if (ends_at := principle["ends_at"]) and principle["status"] != "deprecated":
        notes.append(f"until {local_day(ends_at)}")
    if principle["stale"]:
        notes.append("stale")
    if principle["evidence"]:
        notes.append(count(len(principle["evidence"]), "quote"))
    yield status + click.style("".join(f" · {note}" for note in notes if note), dim=True)


def quote_lines(
    quotes: Iterable[QuoteJson], about: str = "", width: int = 200, *, with_project: bool = True
) -> Iterator[str]:
    """Yield a dated line for each quote.

    A long quote starts shortly before the words that a model quoted, or else before the longest word of `about` in it.
    """
    for quote in quotes:
        text = " ".join(quote["text"].split())
        words = [*filter(None, [quote.get("words")]), *sorted(about.split(), key=len, reverse=True)]
        found = (text.lower().find(word.lower()) for word in words)
        start = next((position for position in found if position >= 0), 0)
        shown = text if len(text) <= width or start < 0.7 * width else "…" + text[start - 3 * width // 10 :]
        heading = "  ".join(filter(None, [local_day(quote["time"]), quote["project"] if with_project else None]))
        yield f"  {click.style(plain(heading), dim=True)}  {one_line(shown, width)}"
