"""Checks that a quotation really occurs in a text."""

import re
import unicodedata

SHORTEST = 2  # the fewest characters that count as a quote, unless the whole text is shorter
_MARKS = re.compile(r"[\s*_`'\"‘’“”\\]+")  # spacing, emphasis and quotation marks, as in: don’t **ever**
_GAP = re.compile(r"…|\.{3}")  # words left out, as in: use pnpm … everywhere


def folded(text: str) -> str:
    """Normalise a text by dropping what a faithful copy may change: case, spacing, emphasis and quotation marks."""
    return _MARKS.sub("", unicodedata.normalize("NFKC", text).casefold())


def contains_quote(text: str, quote: str) -> bool:
    """Whether the text has the quote's words in order. An ellipsis in the quote stands for any words."""
    whole, position = folded(text), 0
    parts = [part for part in _GAP.split(folded(quote)) if part]
    for part in parts:
        if (found := whole.find(part, position)) < 0:
            return False
        position = found + len(part)
    return bool(parts) and sum(map(len, parts)) >= min(SHORTEST, len(whole))
