"""Ordering the candidates. A score is a sum of named steps, so that each can be shown, or switched off and measured."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from soulgraph.index.index import View
from soulgraph.index.rows import NONE, Columns, Mask, Positions, Scores, code, is_one_of
from soulgraph.recall import term_matches
from soulgraph.recall.evidence import NO_EDGES, Edges
from soulgraph.recall.pool import REACH, Pool, best_of_group, exchanges, gather
from soulgraph.recall.query import Query
from soulgraph.recall.term_matches import TermMatches

DAY = 86400
# Each step's values run from about 0 to 1, so a weight is what the step can add at most.
WEIGHTS = {
    "keywords": 0.5,  # its own words; they count again in the next step
    "neighbours": 2.0,  # the question's terms, each taken from the turn or from those beside it
    "vectors": 1.5,
    "topic": 1.2,  # the talk around it stays on the subject
    "exchange": 0.7,  # the best match between the same prompt and the next
    "session": 1.6,  # the best match in its session
    "answer": 0.8,  # it follows a question that matches
    "speaker": 2.5,  # the query names who said it
    "time": 4.0,  # it is from the period that the query names
    "dated": 1.5,  # the query asks when, and it says when
    "standing": 1.0,  # what sort of text it is: see `_source_quality`
    "recency": 0.15,  # little more than a tie-break: the newer of two like statements comes first
    "evidence": 0.5,  # times the best score in an exchange that it rests on, so it can add several points
}
# Subtracted from a candidate's score for each result already chosen from its exchange, and from its session. Results
# from one conversation tend to be right or wrong together, so varied ones are more likely to hold the answer.
SAME_EXCHANGE, SAME_SESSION = 0.5, 0.25
UNRELATED = 0.2  # a cosine below which a turn is no result, unless a term of the query is near it
_SHORT = 200  # characters


@dataclass(frozen=True, slots=True)
class Hit:
    """A ranked row of the index, with its score and the evidence for it."""

    row: int
    score: float
    steps: dict[str, float]  # what each step added to the score
    # Evidence on a scale that does not depend on the other candidates.
    cosine: float | None
    coverage: float  # the share of the query's weight that its own words hold
    nearby: float  # the same, with the turns beside it
    mass: float  # the weight of the query's terms in it, where a term that only one row has counts as 1
    is_aside: bool = False  # it is a short remark between two tool calls


def rank(
    view: View,
    query: Query,
    allowed: Mask,
    *,
    now: float,
    limit: int,
    edges: Edges = NO_EDGES,
    without: Collection[str] = (),
    by_terms: TermMatches | None = None,
) -> list[Hit]:
    """The best of the allowed rows. `without` names steps to leave out.

    `by_terms` may give the result of `term_matches.find` for this query and these rows, if it is known.
    """
    if "vectors" in without:
        query = replace(query, vector=None)
    if "keywords" in without:
        query = replace(query, weights={})
    if "evidence" in without:
        edges = NO_EDGES
    by_terms = by_terms or term_matches.find(view, query, allowed, now, by_period="time" not in without)
    if by_terms is None:
        return []
    columns, pool = view.columns, gather(view, query, allowed, by_terms, limit, edges)
    if pool is None:
        return []
    exchange = exchanges(columns, pool.rows)
    # An item outside any thread is a session of its own.
    session = np.where(columns.thread[pool.rows] == 0, pool.rows, columns.session[pool.rows])
    nearby = _nearby(pool, exchange)
    values = _matching(columns, pool, nearby, exchange, session) | _context(columns, pool, query, by_terms, now)
    steps = {name: WEIGHTS[name] * value for name, value in values.items() if name not in without}
    scores = np.sum(list(steps.values()), axis=0)
    is_aside = _is_aside(columns, pool.rows)
    is_related = (pool.mean_around(pool.weights @ nearby, 2) > 0) | (pool.cosines >= UNRELATED)
    if by_terms.period:
        is_related |= values["time"] == 1
    inherited = _inherited(columns, pool, edges, exchange, np.where(is_related, scores, 0))
    steps["evidence"] = WEIGHTS["evidence"] * inherited
    scores += steps["evidence"]
    remaining = np.where(is_related | (inherited > 0), scores, -np.inf)

    total = float(pool.weights.sum()) or 1.0
    hits: list[Hit] = []
    while len(hits) < limit:
        best = int(remaining.argmax())
        if not remaining[best] > -np.inf:
            break
        matched_weight = float(pool.weights @ (pool.matches[:, best] > 0))
        added = {name: float(value[best]) for name, value in steps.items()}
        added["variety"] = float(remaining[best] - scores[best])
        hits.append(
            Hit(
                row=int(pool.rows[best]),
                score=float(remaining[best]),
                steps=added,
                cosine=None if np.isnan(pool.cosines[best]) else float(pool.cosines[best]),
                coverage=matched_weight / total,
                nearby=float(pool.weights @ (nearby[:, best] > 0)) / total,
                mass=matched_weight / by_terms.rarest,
                is_aside=bool(is_aside[best]),
            )
        )
        remaining[best] = -np.inf
        if "variety" not in without:
            remaining -= SAME_EXCHANGE * (exchange == exchange[best]) + SAME_SESSION * (session == session[best])
    return hits


def _inherited(columns: Columns, pool: Pool, edges: Edges, exchange: Positions, scores: Scores) -> Scores:
    """Return, for each candidate, the best score in the exchanges that it rests on, or 0 if it rests on none.

    This lets a query reach a fact through the conversation that gave it, even if it shares no word with the fact.
    """
    inherited = np.zeros_like(scores)
    if len(edges.items) and (in_pool := np.isin(edges.items, pool.rows)).any():
        best = dict(zip(exchange.tolist(), best_of_group(scores, exchange).tolist(), strict=True))
        for item, opening in zip(edges.items[in_pool], exchanges(columns, edges.turns[in_pool]).tolist(), strict=True):
            place = int((pool.rows == item).argmax())
            inherited[place] = max(inherited[place], best.get(opening, 0))
    return inherited


def _nearby(pool: Pool, exchange: np.ndarray) -> Scores:
    """Return each term's best match in or beside each turn. Earlier turns count more, since a reply is about them."""
    best = np.maximum(pool.matches, 0.6 * best_of_group(pool.matches, exchange))
    for turns, share in {1: 0.8, 2: 0.6, -1: 0.5, -2: 0.5}.items():
        np.maximum(best, share * pool.shifted(pool.matches, turns), out=best)
    return best


def _matching(
    columns: Columns, pool: Pool, nearby: Scores, exchange: np.ndarray, session: np.ndarray
) -> dict[str, Scores]:
    """Return the values of the steps that compare a candidate's text, or its neighbours', with the query."""
    keywords = _scaled(pool.weights @ pool.matches)
    meaning = pool.deviations / np.float32(5)  # five deviations is about the best that a match gets
    own = keywords + np.maximum(meaning, 0)
    term_density = pool.matches.copy()  # how much each term is said around a turn, fading with distance
    for turns in (*range(-5, 0), *range(1, 6)):
        term_density += math.exp(-abs(turns) / 3) * pool.shifted(pool.matches, turns)
    return {
        "keywords": keywords,
        "neighbours": _scaled(pool.weights @ nearby),
        "vectors": meaning,
        "topic": _scaled(pool.weights @ (term_density / (term_density + np.float32(1.5))))
        + _scaled_around(pool, meaning),
        "exchange": best_of_group(own, exchange),
        "session": best_of_group(own, session),
        "answer": pool.shifted(own * columns.asks[pool.rows], 1),
    }


def _scaled_around(pool: Pool, meaning: Scores) -> Scores:
    """Return twice the mean of `meaning` around each candidate, or 0 for a candidate with no neighbours."""
    return 2 * pool.mean_around(meaning, REACH) * (np.bincount(pool.run)[pool.run] > 1)


def _context(columns: Columns, pool: Pool, query: Query, by_terms: TermMatches, now: float) -> dict[str, Scores]:
    """Return the values of the steps that depend on what sort of text a candidate is, and on its time and origin."""
    rows = pool.rows
    at, speaker = columns.at[rows], columns.speaker[rows]
    values = {
        "standing": _source_quality(columns, pool, now),
        "recency": np.exp((at - at.max()) / (90 * DAY)),
        "dated": columns.dates[rows] * query.asks_when,
    }
    if named := by_terms.speakers:  # the first one named is usually the one asked about
        values["speaker"] = 0.5 * np.isin(speaker, named) + 0.5 * (speaker == named[0])
    if period := by_terms.period:  # things are often told some days after they happen, and seldom before
        early, late = np.maximum(period.start - at, 0), np.maximum(at - period.end, 0)
        values["time"] = np.exp(-early / DAY - late / (7 * DAY)) * np.where(early + late > 0, 0.8, 1)
    return {name: value.astype(np.float32) for name, value in values.items()}


def _source_quality(columns: Columns, pool: Pool, now: float) -> Scores:
    """Score each candidate by its sort of text. Conclusions and saved notes are worth more than work in progress."""
    rows = pool.rows
    via, concludes = columns.via[rows], _concludes(columns, rows)
    is_short = columns.length[rows] < _SHORT
    parts = (
        (0.5, concludes & ~is_short),
        (-1.0, concludes & is_short),
        (-3.0, _is_aside(columns, rows)),
        (-1.3, columns.delegated[rows]),  # a sub-agent's working, which its parent reports again
        (-1.0, is_one_of(via, ["question", "plan", "task"])),  # proposals, not outcomes
        (1.0, is_one_of(via, ["saved", "document"])),
        (-1.0, is_one_of(columns.kind[rows], ["seed", "insight", "pattern"])),  # second-hand
        (-2.0, columns.until[rows] <= now),
    )
    return np.sum([weight * applies for weight, applies in parts], axis=0, dtype=np.float32)


def _concludes(columns: Columns, rows: Positions) -> Mask:
    """Whether each row is the agent's last reply before the person's next prompt."""
    following = columns.next[rows]
    is_last = (following == NONE) | (columns.role[following] != code("assistant"))
    return np.asarray((columns.via[rows] == code("reply")) & is_last)


def _is_aside(columns: Columns, rows: Positions) -> Mask:
    """Whether each is a short remark between two tool calls: "Let me look at the config"."""
    is_short_reply = (columns.via[rows] == code("reply")) & (columns.length[rows] < _SHORT)
    return np.asarray(is_short_reply & ~_concludes(columns, rows))


def _scaled(scores: Scores) -> Scores:
    scaled: Scores = scores / max(float(scores.max()), 1e-6)
    return scaled
