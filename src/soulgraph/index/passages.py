"""Splitting of long texts into passages for the embedding model."""

import math
import re

from soulgraph.core.items import Episode, Item

# About 150 tokens. A mean of more tokens than that blurs, and the cost of attention starts to show.
PASSAGE = 600
# Keywords cover every word. Vectors cover this many passages, since each costs some 30 ms of a core.
MOST_EMBEDDED = 6
# Where to cut, the best first: between paragraphs, after a sentence ("Done. "), between words.
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"\n|[.!?]\s|[。！？]", r"\s")]


def split(text: str, size: int = PASSAGE) -> list[str]:
    """Pieces of about equal length that join up to the text, cut between paragraphs or sentences where it has them."""
    pieces, start = [], 0
    while (left := len(text) - start) > size:
        aim = left // math.ceil(left / size)
        low, high = start + aim * 2 // 3, start + min(size, aim * 4 // 3)
        cuts = next(filter(None, ([m.end() for m in pattern.finditer(text, low, high)] for pattern in _BREAKS)), [high])
        end = min(cuts, key=lambda cut: abs(cut - start - aim))
        pieces.append(text[start:end])
        start = end
    return [*pieces, text[start:]]


def spoken(item: Item) -> str:
    """An item's text as it is indexed: "I" in a named speaker's message means that name."""
    return f"{item.speaker}: {item.text}" if isinstance(item, Episode) and item.speaker else item.text


def embedded(item: Item) -> list[str]:
    """The passages that get a vector: the opening ones, and the last, where a long reply gives its conclusion."""
    pieces = split(spoken(item))
    return pieces if len(pieces) <= MOST_EMBEDDED else [*pieces[: MOST_EMBEDDED - 1], pieces[-1]]
