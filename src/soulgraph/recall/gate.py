"""Whether a hit is worth saying. Something always ranks first, so this looks at the evidence and not at the rank."""

import math

from soulgraph.recall.query import Query
from soulgraph.recall.ranking import Hit

# Logistic regressions over `evidence`, fitted by benchmarks/recall_gate.py.
WITH_VECTOR = {"bias": -7.0, "cosine": 8.0, "coverage": 3.0, "nearby": 3.0, "mass": 1.0, "length": 0.0}
KEYWORDS_ONLY = {"bias": -4.5, "coverage": 4.0, "nearby": 3.0, "mass": 1.0, "length": 0.0}
# Shifts of the log-odds, for how likely it is beforehand that memory can help.
LOOKS_BACK = 1.0  # the person asks about the past
OTHER_PROJECT = -2.0


def evidence(hit: Hit, query: Query) -> dict[str, float]:
    found = {
        "bias": 1.0,
        "coverage": hit.coverage,
        "nearby": hit.nearby,
        "mass": math.log1p(hit.mass),
        "length": math.log1p(len(query.subjects)),
    }
    return found if hit.cosine is None else found | {"cosine": hit.cosine}


def chance(hit: Hit, query: Query, *, is_foreign: bool = False) -> float:
    """How likely it is that a hit is about what the prompt is about."""
    weights = KEYWORDS_ONLY if hit.cosine is None else WITH_VECTOR
    odds = sum(weights[name] * value for name, value in evidence(hit, query).items())
    return 1 / (1 + math.exp(-odds - LOOKS_BACK * query.looks_back - OTHER_PROJECT * is_foreign))
