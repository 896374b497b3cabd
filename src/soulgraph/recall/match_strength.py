"""Whether a search found anything on its topic. Something always ranks first, and an agent takes it for an answer."""

from collections.abc import Sequence
from typing import Literal

from soulgraph.recall import gate
from soulgraph.recall.ranking import WEIGHTS, Hit

type Strength = Literal["none", "weak", "good"]

# Log-odds of the gate's model. They are far below those for an injection, because the agent has asked, and a lost
# answer costs more than a few wasted lines. benchmarks/search_tool.py measures both.
WEAK, GOOD = -2.0, -1.0
CLOSE_IN_MEANING = 0.4  # a cosine that counts as a weak match although no word is shared
NOTICES: dict[Strength, str] = {
    "none": "Nothing matches. If this was discussed, it was in other words.",
    "weak": "These are weak matches, and may all be about something else.",
}


def of(hits: Sequence[Hit]) -> Strength:
    """Judge the hits together, by the best. An answer often matches poorly, and ranks through the turns around it."""
    best = max(map(_log_odds, hits), default=float("-inf"))
    if best >= GOOD or any(map(_is_from_the_period_named, hits)):
        return "good"
    return "weak" if best >= WEAK or any((hit.cosine or 0) >= CLOSE_IN_MEANING for hit in hits) else "none"


def _log_odds(hit: Hit) -> float:
    weights = gate.KEYWORDS_ONLY if hit.cosine is None else gate.WITH_VECTOR
    return sum(weights[name] * value for name, value in gate.evidence(hit).items())


def _is_from_the_period_named(hit: Hit) -> bool:
    """A query such as "what did we do yesterday?" has no topic to match."""
    return hit.steps.get("time", 0) >= WEIGHTS["time"]
