"""The half of a search that needs no vector: the period that a query names, and the rows that hold its terms."""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from soulgraph.index.index import View
from soulgraph.index.keywords import unpack
from soulgraph.index.rows import Mask, Positions, Scores, code
from soulgraph.recall import periods
from soulgraph.recall.periods import Period
from soulgraph.recall.query import FILLER_WEIGHT, Query
from soulgraph.text.terms import terms

MOST_TERMS = 32  # of a long prompt, only the terms with the highest weight are used
COMMON = 60_000  # a term in more rows costs more to read than it can add. It is used only if no other term is left
SAMPLE = 256  # rows that show what an ordinary cosine and length are
# BM25's constants, lower than the usual 1.2 and 0.75: a long reply is long because it explains, not because it rambles.
K1, B = 0.8, 0.3

type Postings = list[tuple[Positions, Scores]]


@dataclass(frozen=True, slots=True)
class TermMatches:
    """What a query's words find among the allowed rows."""

    period: Period | None
    speakers: list[int]  # the codes of the speakers that the query names
    sample: Positions  # ordinary rows, spread over the allowed ones
    postings: Postings  # by term: the rows that hold it, and BM25's saturated count in each
    weights: Scores  # by term: its rarity among the allowed rows, times its weight in the query
    rarest: float  # the weight of a term that only one row holds
    rows: Positions  # those that hold any of the terms
    scores: Scores  # BM25's, for each of those


def find(view: View, query: Query, allowed: Mask, now: float, *, by_period: bool = True) -> TermMatches | None:
    """Look a query's words up among the allowed rows. Return None if no row is allowed."""
    columns, count = view.columns, int(np.count_nonzero(allowed))
    if not count:
        return None
    period, asked = None, query.weights
    if by_period and periods.find(query.text, now, now):
        period = periods.find(query.text, now, float(columns.at.max(where=allowed, initial=0)))
        period_terms = set(terms(period.phrase)) if period else set()
        asked = {term: FILLER_WEIGHT if term in period_terms else weight for term, weight in asked.items()}
    stride = max(1, count // SAMPLE)
    sample = np.flatnonzero(allowed[::stride]) * stride
    sample = sample if len(sample) >= min(count, SAMPLE // 4) else np.flatnonzero(allowed)[::stride]
    speakers = set(columns.speaker[sample].tolist())
    named = [term for term in asked if code(term) in speakers]
    # A speaker's name would match all that they said. So it is used to match the speaker and not as a keyword, unless
    # it is the whole query.
    asked = {term: weight for term, weight in asked.items() if term not in named} or asked
    postings, weights = _postings(view, asked, allowed, count, float(columns.terms[sample].mean()) + 1)

    totals = np.zeros(columns.count, np.float32)
    for (rows, matches), weight in zip(postings, weights, strict=True):
        totals[rows] += weight * matches
    rows = np.flatnonzero(totals > 0)
    return TermMatches(period, list(map(code, named)), sample, postings, weights, _rarity(1, count), rows, totals[rows])


def _postings(
    view: View, asked: dict[str, float], allowed: Mask, count: int, usual_length: float
) -> tuple[Postings, Scores]:
    """For each term worth reading: the allowed rows that hold it with their saturated counts, and its weight."""
    stored = view.keywords.postings_of(list(asked)[: 8 * MOST_TERMS])
    order = sorted(stored, key=lambda term: -asked[term] * _rarity(len(stored[term]) or 20, view.columns.count + 20))
    chosen = [term for term in order[:MOST_TERMS] if len(stored[term]) <= COMMON] or order[:1]
    if not chosen:
        return [], np.zeros(0, np.float32)
    # All the terms' entries are worked through as one array, and split up again at the end.
    rows, counts = unpack(np.concatenate([stored[term] for term in chosen]))
    permitted = np.append(allowed, False)  # rows written since this view was taken land on the last place
    kept = np.flatnonzero(permitted.take(rows, mode="clip"))
    rows, counts = rows[kept], counts[kept]
    damping = K1 * (1 - B + B * view.columns.terms[rows].astype(np.float32) / usual_length)
    saturated = counts * (K1 + 1) / (counts + damping)
    edges = kept.searchsorted([0, *accumulate(len(stored[term]) for term in chosen)]).tolist()
    postings = [(rows[start:end], saturated[start:end]) for start, end in pairwise(edges)]
    rarities = [_rarity(max(1, len(holders)), count) for holders, _ in postings]
    return postings, np.multiply([asked[term] for term in chosen], rarities).astype(np.float32)


def _rarity(holders: int, count: int) -> float:
    """Return BM25's inverse document frequency, for a term that is in `holders` of `count` rows."""
    return math.log(1 + (count - holders + 0.5) / (holders + 0.5))
