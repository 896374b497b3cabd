"""The candidates for a query: the best rows by keyword and by vector, and what the graph's edges lead to from them."""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from soulgraph.index.index import View
from soulgraph.index.keywords import unpack
from soulgraph.index.rows import NONE, Columns, Mask, Positions, Scores, code
from soulgraph.index.vectors import distinct
from soulgraph.recall import beside
from soulgraph.recall.evidence import Edges
from soulgraph.recall.periods import Period
from soulgraph.recall.query import Query

STARTING_ROWS = 40  # starting rows, from each of keywords and vectors
REACH = 8  # turns added on each side of a starting row
MOST_TERMS = 32  # of a long prompt, only the terms with the highest weight are used
COMMON = 60_000  # a term in more rows costs more to read than it can add. It is used only if no other term is left
SAMPLE = 256  # rows that show what an ordinary cosine and length are
# BM25's constants, lower than the usual 1.2 and 0.75: a long reply is long because it explains, not because it rambles.
K1, B = 0.8, 0.3


@dataclass(frozen=True, slots=True)
class Pool:
    """Arrays with one entry for each candidate. The turns of a thread are adjacent, and in order."""

    rows: Positions
    run: Positions  # which unbroken stretch of conversation each is in, counted from 1
    matches: Scores  # a matrix of terms by candidates: BM25's saturated count
    weights: Scores  # by term: its rarity among the allowed rows, times its weight in the query
    rarest: float  # the weight of a term that only one row holds
    cosines: Scores  # NaN without a vector
    deviations: Scores  # the cosine in standard deviations above an ordinary row's; 0 without a vector
    speakers: list[int]  # the codes of the speakers that the query names

    def shifted(self, values: Scores, turns: int) -> Scores:
        """Return the value `turns` turns before each candidate (after it, if negative), or 0 if there is none."""
        moved = np.zeros(values.shape, values.dtype)
        source, target = (slice(-turns), slice(turns, None)) if turns > 0 else (slice(-turns, None), slice(turns))
        np.multiply(values[..., source], self.run[source] == self.run[target], out=moved[..., target])
        return moved

    def mean_around(self, values: Scores, turns: int) -> Scores:
        """Return the mean of the values within `turns` turns of each candidate, in its own run."""
        places, run_ends = np.arange(len(values)), np.bincount(self.run).cumsum()
        low = np.maximum(places - turns, run_ends[self.run - 1])
        high = np.minimum(places + turns + 1, run_ends[self.run])
        sums = np.concatenate([[0], values.cumsum()])
        means: Scores = ((sums[high] - sums[low]) / (high - low)).astype(np.float32)
        return means


def best_of_group(values: Scores, groups: NDArray[Any]) -> Scores:
    """Return the highest value in each candidate's group. The members of a group must be adjacent."""
    opens = np.concatenate([[True], groups[1:] != groups[:-1]])
    best: Scores = np.maximum.reduceat(values, opens.nonzero()[0], axis=-1).take(opens.cumsum() - 1, axis=-1)
    return best


def exchanges(columns: Columns, rows: Positions) -> Positions:
    """Return the row of the prompt that opens each row's exchange. An item outside any thread gives its own row."""
    prompts = columns.prompt[rows]
    return np.where(prompts == NONE, rows, prompts)


def gather(view: View, query: Query, allowed: Mask, period: Period | None, wanted: int, edges: Edges) -> Pool | None:
    """Collect the candidates for a query. Return None when nothing is allowed, or nothing matches."""
    columns, count = view.columns, int(np.count_nonzero(allowed))
    if not count:
        return None
    nearest = beside.start(_nearest, view, query, allowed)
    stride = max(1, count // SAMPLE)
    sample = np.flatnonzero(allowed[::stride]) * stride
    sample = sample if len(sample) >= min(count, SAMPLE // 4) else np.flatnonzero(allowed)[::stride]
    speakers = set(columns.speaker[sample].tolist())
    named = [term for term in query.weights if code(term) in speakers]
    # A speaker's name would match all that they said. So it is used to match the speaker and not as a keyword, unless
    # it is the whole query.
    asked = {term: weight for term, weight in query.weights.items() if term not in named} or query.weights
    postings, weights = _postings(view, asked, allowed, count, float(columns.terms[sample].mean()) + 1)

    totals = np.zeros(columns.count, np.float32)
    for (rows, matches), weight in zip(postings, weights, strict=True):
        totals[rows] += weight * matches
    hits = np.flatnonzero(totals > 0)
    lists = [(hits, totals[hits]), nearest()]
    if period:  # its turns get their own starting rows, so that better matches from other times cannot crowd them out
        inside = [(columns.at[rows] >= period.start) & (columns.at[rows] < period.end) for rows, _ in lists]
        lists += [(rows[kept], scores[kept]) for (rows, scores), kept in zip(lists, inside, strict=True)]
        then = np.flatnonzero(allowed & (columns.at >= period.start) & (columns.at < period.end))
        lists.append((then, columns.length[then]))  # "what did we do yesterday?" has nothing else to go by
    starts = np.concatenate([_best(rows, scores, max(STARTING_ROWS, wanted)) for rows, scores in lists])
    if not len(starts):
        return None

    rows = _around(columns, starts, allowed, edges)
    run = np.concatenate([[True], columns.next[rows[:-1]] != rows[1:]]).cumsum()
    matches = np.zeros((len(postings), len(rows)), np.float32)
    totals[hits] = 0  # from here on it is only a place to look up one term's counts by row
    for place, (holders, counts) in enumerate(postings):
        totals[holders] = counts
        matches[place] = totals[rows]
        totals[holders] = 0
    cosines, deviations = _cosines_and_deviations(view, query, rows, sample)
    return Pool(rows, run, matches, weights, _rarity(1, count), cosines, deviations, [code(term) for term in named])


def _nearest(view: View, query: Query, allowed: Mask) -> tuple[Positions, Scores]:
    """Return the allowed rows that may be close in meaning, with their cosines."""
    rows = np.zeros(0, np.intp) if query.vector is None else view.vectors.shortlist(query.vector, allowed)
    cosines = query.cosines(view.vectors, rows)
    return rows[cosines > 0], cosines[cosines > 0]


def _postings(
    view: View, asked: dict[str, float], allowed: Mask, count: int, usual_length: float
) -> tuple[list[tuple[Positions, Scores]], Scores]:
    """For each term worth reading: the allowed rows that hold it with their saturated counts, and its weight."""
    stored = view.keywords.postings_of(list(asked)[: 8 * MOST_TERMS])
    order = sorted(stored, key=lambda term: -asked[term] * _rarity(len(stored[term]) or 20, view.columns.count + 20))
    chosen = [term for term in order[:MOST_TERMS] if len(stored[term]) <= COMMON] or order[:1]
    if not chosen:
        return [], np.zeros(0, np.float32)
    rows, counts = unpack(np.concatenate([stored[term] for term in chosen]))
    # Rows that were written since this view was taken land on the last place.
    kept = np.append(allowed, False).take(rows, mode="clip").nonzero()[0]
    rows, counts = rows[kept], counts[kept]
    damping = K1 * (1 - B + B * view.columns.terms[rows].astype(np.float32) / usual_length)
    saturated = counts * (K1 + 1) / (counts + damping)
    spans = list(pairwise(kept.searchsorted([0, *accumulate(len(stored[term]) for term in chosen)]).tolist()))
    weights = [
        asked[term] * _rarity(max(1, end - start), count) for term, (start, end) in zip(chosen, spans, strict=True)
    ]
    return [(rows[start:end], saturated[start:end]) for start, end in spans], np.array(weights, np.float32)


def _rarity(holders: int, count: int) -> float:
    """Return BM25's inverse document frequency, for a term that is in `holders` of `count` rows."""
    return math.log(1 + (count - holders + 0.5) / (holders + 0.5))


def _best(rows: Positions, scores: Scores, count: int) -> Positions:
    return rows if len(rows) <= count else rows[np.argpartition(-scores, count)[:count]]


def _around(columns: Columns, starts: Positions, allowed: Mask, edges: Edges) -> Positions:
    """Return the starting rows, the turns within `REACH` of them, and the items that rest on their exchanges.

    Only allowed rows are returned, in order of session, thread and time.
    """
    found = [starts]
    if len(edges.items):
        found.append(edges.items[np.isin(exchanges(columns, edges.turns), exchanges(columns, starts))])
    for link in (columns.previous, columns.next):
        rows = starts
        for _ in range(REACH):
            rows = link[rows]
            rows = rows[rows != NONE]
            found.append(rows)
    rows = distinct(np.concatenate(found))
    rows = rows[allowed[rows]]
    in_order: Positions = rows[np.lexsort((columns.at[rows], columns.thread[rows], columns.session[rows]))]
    return in_order


def _cosines_and_deviations(view: View, query: Query, rows: Positions, sample: Positions) -> tuple[Scores, Scores]:
    """Return the rows' cosines with the query, and the same in standard deviations above the sample's mean."""
    if query.vector is None:
        return np.full(len(rows), np.nan, np.float32), np.zeros(len(rows), np.float32)
    both = query.cosines(view.vectors, np.concatenate([rows, sample]))
    cosines, sampled = both[: len(rows)], both[len(rows) :]
    # Ten made-up cosines keep the mean and the deviation steady when the memory holds only a few rows.
    usual = np.concatenate([sampled[~np.isnan(sampled)], [0.0, 0.2] * 5])
    return cosines, np.where(np.isnan(cosines), 0, (cosines - usual.mean()) / usual.std()).astype(np.float32)
