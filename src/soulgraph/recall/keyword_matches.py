"""Finds facts, lessons and decisions by the keywords that a model gave them.

Someone who needs one again has forgotten it, and seldom uses its own words: they say "gibberish", not "encoding".
"""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from soulgraph.graph import items
from soulgraph.index.index import View
from soulgraph.index.rows import NONE, Mask, code
from soulgraph.recall import rarity
from soulgraph.recall.query import Query
from soulgraph.recall.ranking import Hit
from soulgraph.reflection.findings import Finding, Findings, Knowledge
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.text.terms import is_unspaced, terms

MOST = 2
LEAST_WEIGHT = 0.8  # the least total weight of an item's matching keywords: about one rare keyword
MOST_SUBJECTS = 20  # a prompt with more, such as a review or a log, matches some keywords by chance
EVERYDAY = 0.02  # a term that is in this share of all rows has half the weight of a rare one
# An item's score is the weight of its matching keywords, plus COSINE_WEIGHT times its cosine with the prompt. The score
# must reach NEEDED, or NEEDED_ELSEWHERE for an item of another project.
COSINE_WEIGHT, NEEDED, NEEDED_ELSEWHERE = 4.0, 3.0, 4.0
LOOKS_BACK = 1.0  # less is needed when the person asks about the past
USUAL_COSINE = 0.25  # stands in where there is no vector


class KeywordIndex(Cached):
    """The ids of the facts, lessons and decisions that have each term among the keywords that a model gave them."""

    def __init__(self, store: Store) -> None:
        self.findings: Mapping[str, Finding] | None = None  # those that `items` was made from
        self.items: Mapping[str, list[str]] = {}


def _by_term(store: Store) -> Mapping[str, list[str]]:
    known, findings = store.cached(KeywordIndex), store.cached(Findings)
    if known.findings is not findings.by_id:
        by_term = defaultdict(list)
        for finding in findings.of_type(Knowledge):
            words = " ".join((*finding.keywords, finding.subject)) if finding.keywords else ""
            for term in set(terms(words)):
                by_term[term].append(finding.item)
        known.findings, known.items = findings.by_id, dict(by_term)
    return known.items


def find(store: Store, view: View, asked: Query, allowed: Mask, project_id: str | None, now: float) -> list[Hit]:
    """Return the matching items that still hold, the best first. From other projects, only lessons are returned."""
    if len(asked.subjects) > MOST_SUBJECTS:
        return []
    by_term, columns = _by_term(store), view.columns
    weights: dict[str, float] = defaultdict(float)
    for term in (term for term in asked.subjects if term in by_term):
        weight = asked.weights[term] * (0.5 if is_unspaced(term) else 1) / (1 + rarity.share(view, term) / EVERYDAY)
        for key in by_term[term]:
            weights[key] += weight
    likely = sorted((key for key in weights if weights[key] >= LEAST_WEIGHT), key=lambda key: -weights[key])
    found = items.by_id(store.graph, likely[: 4 * MOST])
    hits = []
    for item, row in zip(found, columns.find([item.seq for item in found]), strict=True):
        is_own = item.project_id in (None, project_id)
        if row == NONE or not allowed[row] or columns.until[row] <= now:
            continue
        if not is_own and columns.kind[row] != code("lesson"):
            continue
        cosine = _cosine(view, asked, int(row))
        score = weights[item.id] + COSINE_WEIGHT * (USUAL_COSINE if cosine is None else cosine)
        bonus = LOOKS_BACK if asked.looks_back else 0
        if score + bonus >= (NEEDED if is_own else NEEDED_ELSEWHERE):
            hits.append(Hit(int(row), score, {"keywords": score}, cosine, coverage=0, nearby=0, mass=weights[item.id]))
    return sorted(hits, key=lambda hit: -hit.score)[:MOST]


def _cosine(view: View, asked: Query, row: int) -> float | None:
    cosine = float(asked.cosines(view.vectors, np.array([row]))[0])
    return None if math.isnan(cosine) else cosine
