"""Splitting of long texts into passages for the embedding model."""

import math
import re

from soulgraph.core.items import Episode, Item

# Characters, or about 150 tokens. The vector of a longer passage is less distinct, and slower to compute.
PASSAGE = 600
# Keywords cover every word. Vectors cover this many passages, since each costs some 30 ms of a core.
MOST_EMBEDDED = 6
# Where to cut, the best first: between paragraphs, after a sentence ("Done. "), between words.
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"\n|[.!?]\s|[。！？]", r"\s")]


def split(text: str, size: int = PASSAGE) -> list[str]:
    """Split a text into pieces of about equal length, between paragraphs or sentences if possible. None is lost."""
    pieces, start = [], 0
    while (left := len(text) - start) > size:
        aim = left // math.ceil(left / size)
        low, high = start + aim * 2 // 3, start + min(size, aim * 4 // 3)
        by_quality = ([found.end() for found in pattern.finditer(text, low, high)] for pattern in _BREAKS)
        cuts = next(filter(None, by_quality), [high])
        end = min(cuts, key=lambda cut: abs(cut - start - aim))
        pieces.append(text[start:end])
        start = end
    return [*pieces, text[start:]]


def spoken(item: Item) -> str:
    """Return the text to index. A speaker's name is put first, so that a search for it finds what they said."""
    return f"{item.speaker}: {item.text}" if isinstance(item, Episode) and item.speaker else item.text


def embedded(item: Item) -> list[str]:
    """The passages that get a vector: the opening ones, and the last, where a long reply gives its conclusion."""
    pieces = split(spoken(item))
    return pieces if len(pieces) <= MOST_EMBEDDED else [*pieces[: MOST_EMBEDDED - 1], pieces[-1]]
