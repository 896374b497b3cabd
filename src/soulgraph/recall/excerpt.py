"""Cutting a long text down to the part that answers a query."""

import re
from collections import Counter
from collections.abc import Mapping

from soulgraph.index import passages
from soulgraph.text.clipping import one_line
from soulgraph.text.terms import terms

_PIECE = 110  # characters: about a sentence
_LOOKED_AT = 3000  # of a longer text, the stretches that hold the query's words are picked out first
# A link to a local file, which its label names already: "[app.py](/src/app.py)"
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\(/[^()\s]{1,400}\)")
# Markup and control characters: "**", "## ", "|---|---|"
_NOISE = re.compile(
    r"\*\*|^#+ |```\w*|[-─=|: ]{5,}$|[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", re.MULTILINE
)


def excerpt(text: str, weights: Mapping[str, float], size: int) -> str:
    """Return the part of the text that best matches the weighted terms, on one line of about `size` bytes at most."""
    if len(text) > _LOOKED_AT:
        stretches = [text[start : start + _LOOKED_AT] for start in range(0, len(text), _LOOKED_AT - 500)]
        stems = {term.removesuffix("i"): weight for term, weight in list(weights.items())[:40]}  # "queri" is in "query"
        best = max(stretches, key=lambda stretch: _matched_weight(stretch.lower(), stems))
        cut = _cut(best, weights, size)
        return cut if best is stretches[0] else "…" + cut.removeprefix("…")
    return _cut(text, weights, size)


def _matched_weight(text: str, stems: Mapping[str, float]) -> float:
    return sum(weight for stem, weight in stems.items() if stem in text)


def _cut(text: str, weights: Mapping[str, float], size: int) -> str:
    text = _NOISE.sub("", _LINK.sub(r"\1", text)).strip()
    size = size * len(text) // max(1, len(text.encode()))  # from bytes to characters
    if len(text) <= size:
        return one_line(text)
    pieces = passages.split(text, max(10, min(_PIECE, size // 2)))
    held = [weights.keys() & terms(piece) for piece in pieces]
    spread = Counter(term for found in held for term in found)
    best, best_score = (0, 1), -1.0
    for start in range(len(pieces)):
        end, length = start + 1, len(pieces[start])
        while end < len(pieces) and (length := length + len(pieces[end])) <= size:
            end += 1
        # A term that runs through the whole text does not point at any part of it. The answer follows the words
        # that match, so a window that opens on them wins a tie.
        score = sum(weights[term] / spread[term] ** 0.5 for term in set().union(*held[start:end]))
        score += (0.1 if held[start] else 0) + (0.2 if start == 0 else 0)
        if score > best_score:
            best, best_score = (start, end), score
    kept = one_line("".join(pieces[best[0] : best[1]]))
    return ("…" if best[0] > 0 else "") + kept + ("…" if best[1] < len(pieces) else "")
