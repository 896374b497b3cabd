"""Ordering the candidates. A score is a sum of named steps, so that each can be shown, or switched off and measured."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from soulgraph.index.index import View
from soulgraph.index.rows import NONE, Columns, Mask, Positions, Scores, code
from soulgraph.index.words import terms
from soulgraph.recall import periods
from soulgraph.recall.periods import Period
from soulgraph.recall.pool import REACH, Pool, best_of_group, gather
from soulgraph.recall.query import FRAME_WEIGHT, Query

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
    "standing": 1.0,  # what sort of text it is: see `_standing`
    "recency": 0.15,  # little more than a tie-break: the newer of two like statements comes first
    "branch": 0.3,
}
# Taken off a candidate for each result already chosen from its exchange, and from its session: five accounts of
# one fix are one chance to be right.
SAME_EXCHANGE, SAME_SESSION = 0.5, 0.25
UNRELATED = 0.2  # a cosine below which a turn is no result, unless a term of the query is near it
_SHORT = 200  # characters


@dataclass(frozen=True, slots=True)
class Hit:
    row: int
    score: float
    steps: dict[str, float]
    # Evidence on a scale that does not depend on the other candidates.
    cosine: float | None
    coverage: float  # the share of the query's weight that its own words hold
    nearby: float  # the same, with the turns beside it
    mass: float  # the weight that its own words hold, counted in terms that only one row has
    is_aside: bool = False


def rank(
    view: View,
    query: Query,
    allowed: Mask,
    *,
    now: float,
    limit: int,
    branch: str | None = None,
    without: Collection[str] = (),
) -> list[Hit]:
    """The best of the allowed rows. `without` names steps to leave out."""
    columns = view.columns
    period = None if "time" in without else periods.find(query.text, now, now)
    if period and allowed.any():
        period = periods.find(query.text, now, float(columns.at.max(where=allowed, initial=0)))
        dating = set(terms(period.phrase)) if period else set()
        query = replace(query, weights={t: FRAME_WEIGHT if t in dating else w for t, w in query.weights.items()})
    if "vectors" in without:
        query = replace(query, vector=None)
    if "keywords" in without:
        query = replace(query, weights={})
    pool = gather(view, query, allowed, period, limit)
    if pool is None:
        return []
    exchange = np.where(columns.prompt[pool.rows] == NONE, pool.rows, columns.prompt[pool.rows])
    # An item outside any thread is a session of its own.
    session = np.where(columns.thread[pool.rows] == 0, pool.rows, columns.session[pool.rows])
    nearby = _nearby(pool, exchange)
    values = _matching(columns, pool, nearby, exchange, session) | _context(columns, pool, query, period, now, branch)
    steps = {name: WEIGHTS[name] * value for name, value in values.items() if name not in without}
    scores = np.sum(list(steps.values()), axis=0)
    is_aside = _is_aside(columns, pool.rows)
    is_related = (pool.mean_around(nearby @ pool.weights, 2) > 0) | (pool.cosines >= UNRELATED)
    if period:
        is_related |= values["time"] == 1
    left = np.where(is_related, scores, -np.inf)

    total = float(pool.weights.sum()) or 1.0
    hits: list[Hit] = []
    while len(hits) < limit and left[best := int(left.argmax())] > -np.inf:
        held = float((pool.matches[best] > 0) @ pool.weights)
        hits.append(
            Hit(
                row=int(pool.rows[best]),
                score=float(left[best]),
                steps={name: float(value[best]) for name, value in steps.items()}
                | {"variety": float(left[best] - scores[best])},
                cosine=None if np.isnan(pool.cosines[best]) else float(pool.cosines[best]),
                coverage=held / total,
                nearby=float((nearby[best] > 0) @ pool.weights) / total,
                mass=held / pool.rarest,
                is_aside=bool(is_aside[best]),
            )
        )
        left[best] = -np.inf
        if "variety" not in without:
            left -= SAME_EXCHANGE * (exchange == exchange[best]) + SAME_SESSION * (session == session[best])
    return hits


def _nearby(pool: Pool, exchange: np.ndarray) -> Scores:
    """Each term's best match in or beside a turn. What came before counts more: a reply is about it."""
    shares = {1: 0.8, 2: 0.6, -1: 0.5, -2: 0.5}
    beside = [share * pool.shifted(pool.matches, turns) for turns, share in shares.items()]
    best: Scores = np.maximum.reduce([pool.matches, 0.6 * best_of_group(pool.matches, exchange), *beside])
    return best


def _matching(
    columns: Columns, pool: Pool, nearby: Scores, exchange: np.ndarray, session: np.ndarray
) -> dict[str, Scores]:
    keywords = _scaled(pool.matches @ pool.weights)
    meaning = pool.deviations / np.float32(5)  # five deviations is about the best that a match gets
    own = keywords + np.maximum(meaning, 0)
    heard = pool.matches.copy()  # how much each term is said around a turn, fading with distance
    for turns in (*range(-5, 0), *range(1, 6)):
        heard += math.exp(-abs(turns) / 3) * pool.shifted(pool.matches, turns)
    return {
        "keywords": keywords,
        "neighbours": _scaled(nearby @ pool.weights),
        "vectors": meaning,
        "topic": _scaled(heard / (heard + np.float32(1.5)) @ pool.weights) + _scaled_around(pool, meaning),
        "exchange": best_of_group(own, exchange),
        "session": best_of_group(own, session),
        "answer": pool.shifted(own * columns.asks[pool.rows], 1),
    }


def _scaled_around(pool: Pool, meaning: Scores) -> Scores:
    return 2 * pool.mean_around(meaning, REACH) * (np.bincount(pool.run)[pool.run] > 1)


def _context(
    columns: Columns, pool: Pool, query: Query, period: Period | None, now: float, branch: str | None
) -> dict[str, Scores]:
    rows = pool.rows
    at, speaker = columns.at[rows], columns.speaker[rows]
    values = {
        "standing": _standing(columns, pool, now),
        "recency": np.exp((at - at.max()) / (90 * DAY)),
        "dated": columns.dates[rows] * query.asks_when,
    }
    if pool.speakers:  # the first one named is usually the one asked about
        values["speaker"] = 0.5 * np.isin(speaker, pool.speakers) + 0.5 * (speaker == pool.speakers[0])
    if period:  # things are often told some days after they happen, and seldom before
        early, late = np.maximum(period.start - at, 0), np.maximum(at - period.end, 0)
        values["time"] = np.exp(-early / DAY - late / (7 * DAY)) * np.where(early + late > 0, 0.8, 1)
    if branch:
        values["branch"] = columns.branch[rows] == code(branch)
    return {name: value.astype(np.float32) for name, value in values.items()}


def _standing(columns: Columns, pool: Pool, now: float) -> Scores:
    """Conclusions, and what someone chose to write down, are worth more than talk on the way there."""
    rows = pool.rows
    via, concludes = columns.via[rows], _concludes(columns, rows)
    is_short = columns.length[rows] < _SHORT
    parts = (
        (0.5, concludes & ~is_short),
        (-1.0, concludes & is_short),
        (-3.0, _is_aside(columns, rows)),
        (-1.3, columns.delegated[rows]),  # a sub-agent's working, which its parent reports again
        (-1.0, np.isin(via, [code("question"), code("plan"), code("task")])),  # proposals, not outcomes
        (1.0, np.isin(via, [code("saved"), code("document")])),
        (-1.0, np.isin(columns.kind[rows], [code("seed"), code("insight"), code("pattern")])),  # second-hand
        (-2.0, columns.until[rows] <= now),
    )
    return np.sum([weight * applies for weight, applies in parts], axis=0, dtype=np.float32)


def _concludes(columns: Columns, rows: Positions) -> Mask:
    """Whether each is the agent's last word before the person's next."""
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
