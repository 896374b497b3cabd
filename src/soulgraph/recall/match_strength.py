"""Whether a search found anything on its topic. Something always ranks first, and an agent takes it for an answer."""

import math
from collections.abc import Sequence
from typing import Literal

from soulgraph.recall.memories import RecalledMemory
from soulgraph.recall.query import Query
from soulgraph.recall.ranking import WEIGHTS, Hit

type Strength = Literal["none", "weak", "good"]

# Logistic regressions over `evidence` for whether a hit is on the subject, fitted by benchmarks/match_strength.py.
WITH_VECTOR = {"bias": -5.3, "nearby": 3.6, "mass": 0.8, "cosine": 4.8}
KEYWORDS_ONLY = {"bias": -4.1, "nearby": 3.7, "mass": 1.5}
# The log-odds needed. They are low because the agent has asked, and a lost answer costs more than a few wasted lines.
WEAK, GOOD = -2.0, -1.0
CLOSE_IN_MEANING = 0.4  # a cosine that counts as a weak match although no word is shared
NOTICES: dict[Strength, str] = {
    "none": "Nothing matches. If this was discussed, it was in other words.",
    "weak": "These are weak matches, and may all be about something else.",
}


def of(found: Sequence[RecalledMemory], query: Query) -> Strength:
    """Judge the results together, by the best. An answer often matches poorly, and ranks by the turns around it."""
    best = max((log_odds(memory.hit) for memory in found), default=float("-inf"))
    if best >= GOOD or any(_is_from_the_period_named(memory.hit) for memory in found):
        return "good"
    return "weak" if best >= WEAK or any(_is_close(memory, query) for memory in found) else "none"


def _is_close(memory: RecalledMemory, query: Query) -> bool:
    """Whether it is close in meaning or, lacking a vector, has half of the query's subjects.

    The log-odds miss these: one word that the memory has never seen outweighs the rest of a short query.
    """
    if memory.hit.cosine is not None:
        return memory.hit.cosine >= CLOSE_IN_MEANING
    return 2 * len(memory.terms.intersection(query.subjects)) >= len(query.subjects) > 0


def evidence(hit: Hit) -> dict[str, float]:
    found = {"bias": 1.0, "nearby": hit.nearby, "mass": math.log1p(hit.mass)}
    return found if hit.cosine is None else found | {"cosine": hit.cosine}


def log_odds(hit: Hit) -> float:
    weights = KEYWORDS_ONLY if hit.cosine is None else WITH_VECTOR
    return sum(weights[name] * value for name, value in evidence(hit).items())


def _is_from_the_period_named(hit: Hit) -> bool:
    """A query such as "what did we do yesterday?" has no topic to match."""
    return hit.steps.get("time", 0) >= WEIGHTS["time"]
