"""What a match is worth: how rare a term is in the memory, and how high a cosine comes by chance."""

import math

from soulgraph.index.index import View

FEWEST_ROWS = 1000  # a smaller memory counts as having this many rows, so that no term seems common


def counted_rows(view: View) -> int:
    return max(view.columns.count, FEWEST_ROWS)


def share(view: View, term: str) -> float:
    """Return the share of all rows that hold the term."""
    return len(view.keywords.postings(term)) / counted_rows(view)


def rarity(view: View, term: str) -> float:
    """Return 1 for a term that no row holds, falling to 0 for one that every row holds."""
    return 1 - math.log1p(len(view.keywords.postings(term))) / math.log1p(counted_rows(view))


def chance_cosine(rows: int) -> float:
    """Return about the highest cosine that a prompt has with so many rows, when none of them bears on it."""
    return 0.1 + 0.045 * math.log(max(1, rows))
