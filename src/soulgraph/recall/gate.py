"""The gate: estimates whether a hit is relevant enough to inject.

Something always ranks first, so the estimate uses the evidence for the hit and not its rank.
"""

import math

from soulgraph.recall.query import Query
from soulgraph.recall.ranking import Hit

# Logistic regressions over `evidence`, fitted by benchmarks/recall_gate.py.
WITH_VECTOR = {"bias": -5.3, "nearby": 3.6, "mass": 0.8, "cosine": 4.8}
KEYWORDS_ONLY = {"bias": -4.1, "nearby": 3.7, "mass": 1.5}
# Shifts of the log-odds, for how likely it is beforehand that memory can help.
LOOKS_BACK = 1.0  # the person asks about the past
INSTRUCTS = -0.7  # the person asks nothing: most such prompts steer work that the session already knows about
OTHER_PROJECT = -2.0


def evidence(hit: Hit) -> dict[str, float]:
    found = {"bias": 1.0, "nearby": hit.nearby, "mass": math.log1p(hit.mass)}
    return found if hit.cosine is None else found | {"cosine": hit.cosine}


def chance(hit: Hit, query: Query, *, is_foreign: bool = False) -> float:
    """How likely it is that a hit is about what the prompt is about."""
    weights = KEYWORDS_ONLY if hit.cosine is None else WITH_VECTOR
    log_odds = sum(weights[name] * value for name, value in evidence(hit).items())
    if query.looks_back:
        log_odds += LOOKS_BACK
    elif not query.is_question:
        log_odds += INSTRUCTS
    if is_foreign:
        log_odds += OTHER_PROJECT
    return 1 / (1 + math.exp(-log_odds))


def shifted(chance: float, log_odds: float) -> float:
    """Return a chance after adding this much to its log-odds."""
    raised = chance * math.exp(log_odds)
    return raised / (raised + 1 - chance)
