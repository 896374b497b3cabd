"""The candidates for a query: the best rows by keyword and by vector, and what the graph's edges lead to from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from soulgraph.index.index import View
from soulgraph.index.rows import NONE, Columns, Mask, Positions, Scores
from soulgraph.index.vectors import distinct
from soulgraph.recall.evidence import Edges
from soulgraph.recall.query import Query
from soulgraph.recall.term_matches import TermMatches

STARTING_ROWS = 40  # starting rows, from each of keywords and vectors
REACH = 8  # turns added on each side of a starting row


@dataclass(frozen=True, slots=True)
class Pool:
    """Arrays with one entry for each candidate. The turns of a thread are adjacent, and in order."""

    rows: Positions
    run: Positions  # which unbroken stretch of conversation each is in, counted from 1
    matches: Scores  # a matrix of terms by candidates: BM25's saturated count
    weights: Scores  # by term, as in `TermMatches`
    cosines: Scores  # NaN without a vector
    deviations: Scores  # the cosine in standard deviations above an ordinary row's; 0 without a vector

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


def gather(view: View, query: Query, allowed: Mask, by_terms: TermMatches, wanted: int, edges: Edges) -> Pool | None:
    """Collect the candidates for a query. Return None when nothing matches."""
    columns, period = view.columns, by_terms.period
    lists = [(by_terms.rows, by_terms.scores)]
    if query.vector is not None:
        near = view.vectors.shortlist(query.vector, allowed)
        cosines = query.cosines(view.vectors, near)
        lists.append((near[cosines > 0], cosines[cosines > 0]))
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
    matches = np.zeros((len(by_terms.postings), len(rows)), np.float32)
    by_row = np.zeros(columns.count, np.float32)  # holds one term's counts at a time
    for place, (holders, counts) in enumerate(by_terms.postings):
        by_row[holders] = counts
        matches[place] = by_row[rows]
        by_row[holders] = 0
    return Pool(rows, run, matches, by_terms.weights, *_cosines_and_deviations(view, query, rows, by_terms.sample))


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
