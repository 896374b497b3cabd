"""The gate: how confident soulgraph is that a hit would help the agent.

Something always ranks first, so the confidence rests on the evidence for the hit and not on its rank alone.
"""

import math

from soulgraph.core.kinds import KNOWLEDGE
from soulgraph.index.rows import Columns, code
from soulgraph.recall import match_strength
from soulgraph.recall.query import Query
from soulgraph.recall.ranking import Hit
from soulgraph.text.terms import is_unspaced

# Logistic regressions over `evidence`, fitted by benchmarks/recall_gate.py to a model's labels of what would help.
# The biases put `recall.threshold`'s default at the intended rate of speaking, so a confidence is not a probability.
WITH_VECTOR = {
    "bias": -6.09,
    "nearby": 1.11,
    "mass": 0.33,
    "score": 0.13,
    "session": 0.46,
    "topic": 0.39,
    "variety": -0.57,
    "is_knowledge": 1.49,
    "is_lesson": 0.94,
    "is_prompt": -0.63,
    "length": -0.09,
    "same_branch": 0.9,
    "looks_back": 1.44,
    "continues": -0.44,
    "is_long": -0.22,
    "cosine": 2.36,
    "deviation": 0.44,
}
KEYWORDS_ONLY = {
    "bias": -1.97,
    "nearby": 1.95,
    "mass": 1.23,
    "score": 0.3,
    "session": -0.05,
    "topic": -0.91,
    "variety": -0.93,
    "is_knowledge": 0.68,
    "is_lesson": 0.05,
    "is_prompt": -1.07,
    "length": -0.35,
    "same_branch": 0.7,
    "looks_back": 1.66,
    "continues": -0.88,
    "is_long": -0.34,
    "is_unspaced": 0.08,
}
OTHER_PROJECT = -2.0  # a shift of the log-odds. It is not fitted: no person in the labelled data has two projects
ABOUT_THE_PAST, OTHERWISE = 1.0, 1.8  # for a question: subtracted from the log-odds that a hit is on the subject
_TRUNKS = ("main", "master")


def evidence(hit: Hit, query: Query, columns: Columns, branch: str | None) -> dict[str, float]:
    kind, steps = columns.kind[hit.row], hit.steps
    found = {
        "bias": 1.0,
        # How well it matches.
        "nearby": hit.nearby,
        "mass": math.log1p(hit.mass),
        "score": hit.score - steps["evidence"],
        "session": steps["session"],
        "topic": steps["topic"],
        "variety": steps["variety"],
        # What it is.
        "is_knowledge": kind in map(code, KNOWLEDGE),
        "is_lesson": kind == code("lesson"),
        "is_prompt": columns.role[hit.row] == code("user"),
        "length": math.log1p(columns.length[hit.row]),
        "same_branch": bool(branch) and branch not in _TRUNKS and columns.branch[hit.row] == code(branch),
        # What the prompt is.
        "looks_back": query.looks_back,
        "continues": query.continues,
        "is_long": query.text.count("\n") > 3,
    }
    if hit.cosine is None:  # pairs of characters match less fully than words do
        return found | {"is_unspaced": any(map(is_unspaced, query.weights))}
    return found | {"cosine": hit.cosine, "deviation": steps["vectors"]}


def confidence(hit: Hit, query: Query, columns: Columns, branch: str | None, *, is_foreign: bool = False) -> float:
    found = evidence(hit, query, columns, branch)
    log_odds = sum(
        weight * found[name] for name, weight in (WITH_VECTOR if "cosine" in found else KEYWORDS_ONLY).items()
    )
    elsewhere = OTHER_PROJECT if is_foreign else 0
    log_odds += elsewhere
    # A question is helped by whatever is plainly on its subject. This matters in a small memory, where no hit stands
    # out from the rest. A question about the past may be about any project.
    if query.looks_back:
        log_odds = max(log_odds, match_strength.log_odds(hit) - ABOUT_THE_PAST)
    elif query.is_question:
        log_odds = max(log_odds, match_strength.log_odds(hit) - OTHERWISE + elsewhere)
    return 1 / (1 + math.exp(-log_odds))


def shifted(confidence: float, log_odds: float) -> float:
    """Return a confidence after adding this much to its log-odds."""
    raised = confidence * math.exp(log_odds)
    return raised / (raised + (1 - confidence))
