"""Pair what is known in one project with the problems of another, by closeness in meaning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from soulgraph.cognition.recap import quotes
from soulgraph.core.days import DAY
from soulgraph.core.items import Decision, Item
from soulgraph.core.kinds import Kind
from soulgraph.graph import episodes, items
from soulgraph.index.embedder import Vectors
from soulgraph.index.rows import code
from soulgraph.reflection.findings import Findings, Summary, to_item
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

NEWEST = 250  # memories compared of each kind, so that the cost stops growing
APART = 7 * DAY  # within one project, lessons nearer in time than this are still in the person's mind
LEAST_COSINE = 0.45  # a pair that is less close is not shown to a writer
SAME_LESSON = 0.65  # the cosine from which two lessons are about the same problem
_KNOWLEDGE: tuple[Kind, ...] = ("lesson", "fact", "decision")


@dataclass(frozen=True)
class Pair:
    """A piece of knowledge, and a problem that it may help with."""

    known: Item  # a lesson, a fact, a decision or a saved note
    problem: Item  # a later lesson, or a session's summary
    cosine: float

    @property
    def is_sure(self) -> bool:
        """Whether the pair is a seed without a writer's judgement. Other close pairs may only share a topic."""
        return self.known.kind == self.problem.kind == "lesson" and self.cosine >= SAME_LESSON


class SentenceVectors(Cached):
    """The vectors of the last daydream's sentences, most of which the next will need again."""

    def __init__(self, store: Store) -> None:
        self._index = store.index
        self._known: dict[tuple[str, str], Vectors] = {}

    def of(self, texts: Sequence[str]) -> Vectors:
        embedder = self._index.embedder
        keys = [(embedder.name, text) for text in texts]
        if new := [key for key in dict.fromkeys(keys) if key not in self._known]:
            self._known |= zip(new, embedder.embed([text for _, text in new]), strict=True)
        self._known = {key: self._known[key] for key in keys}
        return np.array([self._known[key] for key in keys])


def _knowledge(store: Store) -> list[Item]:
    """Return the facts, lessons, decisions and saved notes that still hold.

    Decisions that no model read are left out.
    """
    found = [one for kind in _KNOWLEDGE for one in items.select(store.graph, kind, end=store.now(), newest=NEWEST)]
    stated = [one for one in found if one.sources and (not isinstance(one, Decision) or one.is_read)]
    columns = store.index.view.columns
    saved = columns.seq[columns.alive & (columns.via == code("saved")) & (columns.at <= store.now())]
    notes = episodes.only_episodes(items.by_seq(store.graph, np.sort(saved)[-NEWEST:].tolist()))
    return [one for one in (*stated, *notes) if one.until is None and one.project_id]


def _problems(store: Store, knowledge: Sequence[Item]) -> Iterator[tuple[Item, str]]:
    """Yield each lesson and session summary with a text to compare.

    A summary covers several things, so it is yielded once for each of its sentences.
    """
    yield from ((one, one.text) for one in knowledge if one.kind == "lesson")
    summaries = [one for one in store.cached(Findings).of_type(Summary) if one.at <= store.now()]
    for summary in map(to_item, summaries[-NEWEST:]):
        yield from ((summary, sentence) for sentence in quotes.readable(summary.text))


def _are_distant(known: Item, problem: Item, isolated: frozenset[str]) -> bool:
    """Whether the two are far enough apart, in project or in time, that the person may not have connected them."""
    if known.project_id == problem.project_id:
        return known.kind == problem.kind == "lesson" and problem.at - known.at > APART
    # Two lessons match in both directions. Keep only the pair in which the earlier one is the knowledge.
    is_mirrored = known.kind == problem.kind and (known.at, known.id) > (problem.at, problem.id)
    return not is_mirrored and isolated.isdisjoint((known.project_id, problem.project_id))


def find(store: Store) -> list[Pair]:
    """The sure pairs, then those that offer a lesson, then the rest; the closest first within each."""
    knowledge = _knowledge(store)
    problems = list(_problems(store, knowledge))
    if not (knowledge and problems):
        return []
    vectors = store.cached(SentenceVectors).of([one.text for one in knowledge] + [text for _, text in problems])
    cosines = store.index.embedder.scale(vectors[: len(knowledge)] @ vectors[len(knowledge) :].T)
    isolated = Visibility.shared(store).hidden
    close = (Pair(knowledge[a], problems[b][0], float(cosines[a, b])) for a, b in np.argwhere(cosines >= LEAST_COSINE))
    distant = (pair for pair in close if _are_distant(pair.known, pair.problem, isolated))
    return sorted(distant, key=lambda pair: (not pair.is_sure, pair.known.kind != "lesson", -pair.cosine))
