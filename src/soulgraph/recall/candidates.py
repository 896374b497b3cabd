"""Finds the candidates for injection, and gives each a confidence that it would help."""

from dataclasses import dataclass, replace

import numpy as np

from soulgraph.core.kinds import KNOWLEDGE
from soulgraph.index.index import View
from soulgraph.index.rows import NONE, Columns, Mask, Positions, code, digest, is_one_of
from soulgraph.recall import elsewhere, gate, keyword_matches, rarity, term_matches, told
from soulgraph.recall.context import RecallContext
from soulgraph.recall.evidence import EvidenceEdges
from soulgraph.recall.memories import RecalledMemory, conclusion
from soulgraph.recall.pool import exchanges
from soulgraph.recall.query import Query
from soulgraph.recall.ranking import Hit, rank
from soulgraph.recall.search import Scope
from soulgraph.recall.term_matches import TermMatches
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.text.error_lines import reports_an_error

SPARE = 3  # candidates beyond the limit, for those that turn out to be repeats
MOST_FOREIGN = 2  # candidates from other projects
# An exchange may hold the solution to the prompt's problem if its cosine beats what chance gives. It must do so by this
# margin if the person has not said that the problem was met before.
UNPROMPTED_MARGIN = 0.25
SHORTEST_SOLUTION = 60  # characters. "Done, committed." explains nothing


@dataclass(slots=True)
class Candidate:
    """A hit that might be injected, and what became of it."""

    hit: Hit
    confidence: float  # that it helps, from `gate`. It is 1 for a hit that passed a test of its own
    is_foreign: bool  # it is from another project
    outcome: str = ""  # why it was left out, or "injected"
    memory: RecalledMemory | None = None
    shift: float = 0.0  # from the memory's history of use: see `Feedback`

    @property
    def order(self) -> tuple[bool, bool, float]:
        """Replaced memories go last. They are then usually left out, as repeats of the memory that replaced them."""
        is_ranked = self.confidence < 1
        return bool(self.memory and self.memory.successor), is_ranked, -(self.hit.score + self.shift) * is_ranked


def eligible(store: Store, columns: Columns, asked: Query, occasion: RecallContext) -> Mask:
    """Select the rows that may be injected: episodes, facts, lessons and decisions that the session does not have.

    Principles have their own test of relevance. What reflection wrote about the history is only for search.
    """
    allowed = Scope(hidden=Visibility.within(store, occasion.project_id).hidden, as_of=occasion.as_of).mask(columns)
    allowed &= is_one_of(columns.kind, ["decision"] if asked.is_terse else ["episode", *KNOWLEDGE])
    if occasion.session:
        own = np.flatnonzero(columns.session == digest(occasion.session))
        allowed[own[columns.at[own] >= occasion.held_since]] = False
    return allowed


@dataclass(frozen=True, slots=True)
class Groundwork:
    """All of a prompt's search that can be done without its vector, and so while it is being embedded."""

    now: float
    allowed: Mask
    is_own: Mask  # whether a row is of the prompt's project, or of none
    by_terms: TermMatches | None  # among the allowed rows that are its own
    own_statements: Positions  # the told facts, likewise
    statements: Positions  # all the told facts so far, of which a later one may correct an earlier


def prepare(store: Store, view: View, asked: Query, occasion: RecallContext) -> Groundwork:
    """Return the groundwork for a prompt.

    It must send no query: on another thread, that would wait for the very hook that needs the result.
    """
    columns, now = view.columns, store.now() if occasion.as_of is None else occasion.as_of
    is_own = (columns.project == code(occasion.project_id)) | (columns.project == 0)
    allowed = eligible(store, columns, asked, occasion)
    own = allowed & is_own
    searched = allowed if store.settings.recall.other_projects else own
    by_terms, so_far = term_matches.find(view, asked, own, now), Scope(as_of=occasion.as_of).mask(columns)
    return Groundwork(now, searched, is_own, by_terms, told.statements(columns, own), told.statements(columns, so_far))


def find(store: Store, view: View, asked: Query, occasion: RecallContext, ready: Groundwork) -> list[Candidate]:
    """Return the matches by keyword and among told facts, then the project's own hits, then other projects' hits."""
    columns, settings = view.columns, store.settings.recall
    now, allowed, is_own = ready.now, ready.allowed.copy(), ready.is_own
    edges = store.cached(EvidenceEdges).among(columns)

    sure = keyword_matches.find(store, view, asked, allowed, occasion.project_id, now)
    if statement := told.best(view, asked, ready.own_statements, int(np.count_nonzero(allowed & is_own))):
        sure.append(statement)
    found = [Candidate(hit, 1.0, not is_own[hit.row]) for hit in sure]
    allowed[[hit.row for hit in sure]] = False

    by_terms = None if sure else ready.by_terms  # it holds only for the rows that it was made for
    own = rank(view, asked, allowed & is_own, now=now, limit=settings.limit + SPARE, edges=edges, by_terms=by_terms)
    for hit in _with_answers(columns, own, allowed):
        found.append(Candidate(hit, gate.confidence(hit, asked, columns, occasion.branch), False))

    named = elsewhere.named_projects(store, asked.text, occasion.project_id)
    is_answered = any(one.confidence >= settings.threshold for one in found)
    is_met_before, is_error = elsewhere.says_met_before(asked.text), reports_an_error(asked.text)
    # Chores are worded alike in every project, and need nothing from another.
    if not named and (is_answered or not (is_met_before or is_error or asked.is_question or asked.looks_back)):
        return found
    others = allowed & (is_one_of(columns.project, named) if named else ~is_own)
    foreign = rank(view, asked, others, now=now, limit=MOST_FOREIGN + SPARE, edges=edges)
    for hit in _with_answers(columns, foreign, allowed)[:MOST_FOREIGN]:
        confidence = gate.confidence(hit, asked, columns, None, is_foreign=not named)
        found.append(Candidate(hit, confidence, True))

    if named or is_met_before:
        solutions = _solutions(view, asked, foreign if named else own + foreign, others if named else allowed, 0)
    elif is_error:
        solutions = _solutions(view, asked, foreign, others, UNPROMPTED_MARGIN)
    else:
        return found
    rest = [one for one in found if one.hit.row not in {hit.row for hit in solutions}]
    return [*(Candidate(hit, 1.0, not is_own[hit.row]) for hit in solutions), *rest]


def _with_answers(columns: Columns, hits: list[Hit], allowed: Mask) -> list[Hit]:
    """Put its answer in the place of each question that the person asked. One that got no answer is dropped."""
    by_row: dict[int, Hit] = {}
    for hit in hits:
        is_question = columns.role[hit.row] == code("user") and columns.asks[hit.row] and not columns.notes[hit.row]
        row = conclusion(columns, hit.row) if is_question else hit.row
        if row != NONE and allowed[row]:
            by_row.setdefault(row, replace(hit, row=row))
    return list(by_row.values())


def _solutions(view: View, asked: Query, hits: list[Hit], allowed: Mask, margin: float) -> list[Hit]:
    """Return the lessons, and the last replies of exchanges, that are closer in meaning than chance would have it.

    Words count for nothing here. Someone who meets a problem again describes it in other words.
    """
    if not hits or asked.vector is None:
        return []
    columns, rows = view.columns, np.array([hit.row for hit in hits])
    needed = rarity.chance_cosine(int(np.count_nonzero(allowed))) + margin
    cosines = np.fmax(asked.cosines(view.vectors, rows), asked.cosines(view.vectors, exchanges(columns, rows)))
    by_row: dict[int, Hit] = {}
    for cosine, hit in sorted(zip(np.nan_to_num(cosines), hits, strict=True), key=lambda pair: -pair[0]):
        row = hit.row if columns.kind[hit.row] == code("lesson") else conclusion(columns, hit.row)
        if cosine >= needed and row != NONE and allowed[row] and columns.length[row] >= SHORTEST_SOLUTION:
            by_row.setdefault(row, replace(hit, row=row, is_aside=False))
    return list(by_row.values())[:MOST_FOREIGN]
