"""A search query: a prompt's weighted terms, its vector, and what kind of question it is."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from soulgraph.index.calibration import DEFAULT_SCALE, Scale
from soulgraph.index.embedder import Embedder, Vectors
from soulgraph.index.rows import Positions, Scores
from soulgraph.index.vectors import VectorSet
from soulgraph.text.clipping import ends
from soulgraph.text.terms import FILLER, ROUTINE, is_unspaced, terms_by_word, with_characters

# A pair of Chinese characters with one of these in it is filler.
_FILLER_CHARACTERS = frozenset("的了是我你他們们這这那個个什麼么嗎吗呢吧啊幫帮請请就也都很還还又在有和跟把被為为怎好")
FILLER_WEIGHT = 0.3
CHARACTER_WEIGHT = 0.4  # a single Han character, beside the pairs that hold it
MOST_PER_WORD = 3  # the most weight that one word's terms have together; a URL alone gives a dozen terms
BORROWED_WEIGHT = 0.6  # of a term that a follow-up question takes from the conversation's topic

_OPENING = 40  # characters
_READ = 3000  # characters from each end of a long prompt; its middle is usually a paste
_EMBEDDED = 200  # likewise for its vector, which costs a millisecond for every 20 characters

_LOOKS_BACK = re.compile(  # "why did we"
    r"(?i)\b(?:(?:did|didn'?t|had|have|were|haven'?t) (?:we|i)|why (?:did|do|does|is|are|was|were)|"
    r"(?:what|which|how|where|who|when)(?: \w+){0,3} (?:was|were|did)|what (?:caused|happened)|last time|remind me|"
    r"remember|earlier|previously|we (?:decided|agreed|discussed|chose|picked))\b|"
    r"當時|当时|上次|之前|那次|[為为]什[麼么]|前回"
)
_ASKS_WHEN = re.compile(r"(?i)\s*(?:when|how long|what (?:date|day|month|year))\b")  # "when did"
# "and on staging?"
_REFERS_BACK = re.compile(r"(?i)^\s*(?:and|what about|how about|why not|same)\b|\b(?:it|that|those|them|there)\b|那|它")
_QUESTION = re.compile(r"(?i)[?？]|^\s*(?:why|what|which|how|when|where|who)\b")  # "which one"
_CONTINUES = re.compile(r"(?i)\W*(?:ok(?:ay)?|yes|yeah|no|and|but|so|sure|great|right|also|now|then)\b")  # "ok, so"
_REQUEST = re.compile(r"(?i)\b(?:can|could|would|will) (?:you|we)\b")  # "could you"


@dataclass(frozen=True)
class Query:
    text: str
    weights: dict[str, float] = field(default_factory=dict)  # by term, in the order said
    vector: Vectors | None = None
    scale: Scale = DEFAULT_SCALE  # of the model that made the vector

    def cosines(self, vectors: VectorSet, rows: Positions) -> Scores:
        """Return the cosine with each row, on the default model's scale. NaN where either has no vector."""
        if self.vector is None:
            return np.full(len(rows), np.nan, np.float32)
        return self.scale(vectors.similarity(self.vector, rows))

    @cached_property
    def subjects(self) -> list[str]:
        """The terms that could tell one piece of work from another."""
        return [t for t, weight in self.weights.items() if weight > FILLER_WEIGHT and _is_subject(t)]

    @cached_property
    def looks_back(self) -> bool:
        return bool(_LOOKS_BACK.search(self.text))

    @cached_property
    def is_question(self) -> bool:
        return bool(_QUESTION.search(self.text)) and not _REQUEST.search(self.text)

    @property
    def continues(self) -> bool:
        """Whether it opens as a reply does. The agent then usually has what it needs in the session."""
        return bool(_CONTINUES.match(self.text))

    @property
    def is_terse(self) -> bool:
        """Whether it has at most one subject and is no question, which is too little to search by."""
        return len(self.subjects) < 2 and not (self.looks_back or self.is_question)

    @property
    def asks_when(self) -> bool:
        return bool(_ASKS_WHEN.match(self.text))

    @property
    def is_follow_up(self) -> bool:
        """Whether it is a short question about what was just said: "why did we drop it?", "and on staging?"."""
        if not self.is_question or len(self.subjects) > 3:
            return False
        return bool(_REFERS_BACK.search(self.text)) and (self.looks_back or bool(self.subjects))


def read(text: str, topic: str = "") -> Query:
    """A query without its vector. `topic` is what the conversation was about, for a follow-up to borrow."""
    text, topic = ends(text, _READ, _READ, " "), ends(topic, _EMBEDDED, _EMBEDDED, " ")
    borrowed = {term: BORROWED_WEIGHT * weight for term, weight in _weights(topic).items()}
    return Query(f"{topic}\n{text}".strip(), borrowed | _weights(text))


def names_a_subject(text: str) -> bool:
    """Whether `read(text)` has any subject. This is quicker, since the first few words usually settle it."""
    return bool(read(text[:_OPENING].rpartition(" ")[0]).subjects or read(text).subjects)


def embedded(query: Query, embedder: Embedder) -> Query:
    """The query with its vector, if the model is there and can read it."""
    text = ends(query.text, _EMBEDDED, _EMBEDDED, " ")
    vector = embedder.embed_query(text) if text and embedder.available and embedder.reads(text) else None
    return query if vector is None else Query(query.text, query.weights, vector, embedder.scale)


def _weights(text: str) -> dict[str, float]:
    weights: dict[str, float] = {}
    for word in terms_by_word(text):
        share = 1.0 if len(word) <= MOST_PER_WORD or is_unspaced(word[0]) else MOST_PER_WORD / len(word)
        for term in word:
            weights[term] = max(share, weights.get(term, 0))
    if not text.isascii():
        weights = dict.fromkeys(with_characters(list(weights)), CHARACTER_WEIGHT) | weights
    return {term: weight * (FILLER_WEIGHT if _is_filler(term) else 1) for term, weight in weights.items()}


def _is_filler(term: str) -> bool:
    return term in FILLER or (is_unspaced(term) and not _FILLER_CHARACTERS.isdisjoint(term))


def _is_subject(term: str) -> bool:
    return term not in ROUTINE and len(term) > 1 and not (term.isdigit() and len(term) < 3)
