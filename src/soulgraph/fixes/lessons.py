"""Finds the lessons, recorded by a model, that are about an error."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from soulgraph.core.items import Fact, only
from soulgraph.fixes.signature import without_paths
from soulgraph.graph import items
from soulgraph.recall.rarity import rarity
from soulgraph.reflection.findings import Finding, Findings, Knowledge
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.text.terms import term_set, terms_by_word

MOST = 4  # loaded from the graph
# A term weighs from 0, if every row of the index has it, to 1. Those that a lesson shares with a line of the error must
# weigh LEAST_WEIGHT together, and be USUAL_SHARE of the line.
LEAST_WEIGHT, USUAL_SHARE = 1.2, 0.6
SYMPTOM_SHARE, SMALL_SHARE = 0.75, 0.3  # a line that has this much of the lesson's symptom needs only the small share
QUOTED_SHARE, QUOTED_WORDS = 0.85, 3  # a line that has none of it must be all but quoted, and have this many words
# Words of any error, which say nothing about this one.
_GENERIC = term_set("error err errno fail failure fatal exception warning exit code cannot unable found file directory")


class _Terms(NamedTuple):
    all: frozenset[str]
    symptom: frozenset[str]
    pairs: frozenset[tuple[str, str]]  # of terms that follow one another in its text


class LessonTerms(Cached):
    """The terms of each lesson, and the lessons that have each term."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._findings: Mapping[str, Finding] | None = None  # those that `_index` was made from
        self._index: tuple[dict[str, _Terms], dict[str, list[str]]] = {}, {}

    def current(self) -> tuple[dict[str, _Terms], dict[str, list[str]]]:
        findings = self._store.cached(Findings)
        if self._findings is not (latest := findings.by_id):
            known, by_term = self._index[0], defaultdict(list)
            lessons = (one for one in findings.of_type(Knowledge) if one.action == "lesson")
            by_id = {one.item: known.get(one.item) or _terms_of(one) for one in lessons}
            for key, terms in by_id.items():
                for term in terms.all:
                    by_term[term].append(key)
            self._findings, self._index = latest, (by_id, dict(by_term))
        return self._index


def _telling(text: str) -> frozenset[str]:
    return frozenset(term for term in term_set(text) - _GENERIC if not term.isdigit())


def _pairs(text: str) -> frozenset[tuple[str, str]]:
    words = [word[0] for word in terms_by_word(text) if word]
    return frozenset(pair for pair in pairwise(words) if not _GENERIC.issuperset(pair))


def _terms_of(lesson: Knowledge) -> _Terms:
    return _Terms(
        _telling(" ".join((lesson.wording, *lesson.keywords))), _telling(lesson.subject), _pairs(lesson.wording)
    )


def about(store: Store, lines: list[str]) -> list[Fact]:
    """Return the lessons that match one of an error's lines, the best first."""
    by_id, by_term = store.cached(LessonTerms).current()
    rarity_of = cache(partial(rarity, store.index.view))

    def weight(terms: frozenset[str]) -> float:
        return sum(map(rarity_of, terms))

    def score(line: frozenset[str], words: int, lesson: _Terms) -> float:
        shared, in_symptom = weight(line & lesson.all), weight(line & lesson.symptom)
        if not in_symptom:
            needed = QUOTED_SHARE if words >= QUOTED_WORDS else math.inf
        else:
            needed = SMALL_SHARE if in_symptom >= SYMPTOM_SHARE * weight(lesson.symptom) else USUAL_SHARE
        return shared if shared >= max(LEAST_WEIGHT, needed * weight(line)) else 0

    scores: dict[str, float] = defaultdict(float)
    for text in map(without_paths, lines):
        line, words = _telling(text), sum(bool(_telling(word)) for word in text.split())
        pairs = _pairs(text)
        for key in {key for term in line for key in by_term.get(term, ())}:
            # Scattered words only show a common topic. The line must share a phrase, or hold the whole symptom.
            is_described = not pairs.isdisjoint(by_id[key].pairs) or by_id[key].symptom <= line
            if is_described and (found := score(line, words, by_id[key])):
                scores[key] += found
    best = sorted(scores, key=lambda key: -scores[key])[:MOST]
    return sorted(only(Fact, items.by_id(store.graph, best)), key=lambda lesson: -scores[lesson.id])
