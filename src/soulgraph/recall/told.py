"""Finds facts that the person told the agent, such as "the broker is at 10.40.2.15", with no model to read them.

Such a statement is rare, and likely to matter whenever its subject comes up, so it needs less evidence than other
turns. A later statement on the same subject may correct it, and is shown first.
"""

import math
from dataclasses import replace

import numpy as np

from soulgraph.core.items import Episode, Item, only
from soulgraph.graph import items
from soulgraph.index.index import View
from soulgraph.index.keywords import unpack
from soulgraph.index.rows import NONE, Columns, Mask, Positions, Scores, code
from soulgraph.recall import query, rarity
from soulgraph.recall.marks import MemoryMarks
from soulgraph.recall.memories import RecalledMemory
from soulgraph.recall.query import Query
from soulgraph.recall.ranking import Hit
from soulgraph.store.store import Store
from soulgraph.text.telling import LONGEST

# A statement's score is its cosine, plus TERM_WEIGHT for each rare term that it shares, up to MOST_TERMS of them.
TERM_WEIGHT, MOST_TERMS = 0.1, 3
# The score needed against a prompt, as a share of what chance gives in a memory of that size. An agent also says
# "understood" to a passing instruction, so a statement needs more unless the person asked to have it remembered.
NEEDED_IF_ASKED, NEEDED_OTHERWISE, LEAST = 0.75, 1.2, 0.24
# The score needed against an earlier statement. It grows with the logarithm of the number of later ones.
NEEDED_TO_UPDATE, GROWTH = 0.33, 0.03
LATEST = 3  # later statements that are loaded, in case the last was rewound or marked
USUAL_SUBJECTS = 15  # a prompt with more subjects has its shared terms discounted, since they may be chance
USUAL_COSINE = 0.2  # stands in where there is no vector
EVERYDAY, COMMON = 0.01, 0.1  # a term that is in these shares of all rows counts half, and not at all


def statements(columns: Columns, allowed: Mask) -> Positions:
    """Return the short prompts that ask to be remembered, or whose only reply takes note of them."""
    flagged = np.flatnonzero(columns.notes & allowed)
    is_prompt = columns.role[flagged] == code("user")
    replies = flagged[~is_prompt]
    after, before = columns.next[replies], columns.previous[replies]
    is_only_reply = (before != NONE) & ((after == NONE) | (columns.role[after] == code("user")))
    rows = np.union1d(flagged[is_prompt], before[is_only_reply])
    is_typed = (columns.role[rows] == code("user")) & (columns.via[rows] != code("answer"))  # not picked from options
    is_statement = is_typed & ((columns.length[rows] <= LONGEST) | (columns.via[rows] == code("saved")))
    return np.asarray(rows[is_statement & allowed[rows]])


def best(view: View, asked: Query, told: Positions, searched: int) -> Hit | None:
    """Return the one of these statements that bears most on a prompt, if any does. `searched` counts all the rows."""
    if not len(told):
        return None
    by_chance = rarity.chance_cosine(searched)
    needed = np.maximum(by_chance * np.where(view.columns.notes[told], NEEDED_IF_ASKED, NEEDED_OTHERWISE), LEAST)
    scores = _scores(view, asked, told, needed)
    margins = scores - needed
    place = int(margins.argmax())
    if margins[place] < 0:
        return None
    score = float(scores[place])
    return Hit(int(told[place]), score, {"told": score}, cosine=None, coverage=0, nearby=0, mass=0)


def with_update(store: Store, view: View, memory: RecalledMemory, told: Positions) -> RecalledMemory:
    """If a memory is a told fact or the reply to one, add the person's latest statement on the same subject."""
    statement = memory.question if memory.item.role == "assistant" else memory.item
    if not statement or memory.successor or statement.seq not in view.columns.seq[told]:
        return memory
    return replace(memory, update=_update_of(store, view, statement, told))


def _update_of(store: Store, view: View, statement: Item, told: Positions) -> Item | None:
    """Return the latest statement that is on the same subject as this one, if it was made after it."""
    columns, (row,) = view.columns, view.columns.find([statement.seq])
    later = told[(columns.at[told] > statement.at) & (columns.project[told] == columns.project[row])]
    if not len(later):
        return None
    vector = store.index.vectors([statement.seq])[0]
    asked = replace(query.read(statement.text), vector=vector if vector.any() else None, scale=view.embedder.scale)
    needed = NEEDED_TO_UPDATE + GROWTH * math.log(len(later))
    alike = later[_scores(view, asked, later, needed) >= needed]
    latest = items.by_seq(store.graph, columns.seq[alike[np.argsort(-columns.at[alike])[:LATEST]]].tolist())
    marks = store.cached(MemoryMarks)
    return next((one for one in only(Episode, latest) if not one.abandoned and not marks.of(one)), None)


def _scores(view: View, asked: Query, told: Positions, needed: Scores | float) -> Scores:
    """Score each statement together with its reply, which often says it again in plainer words.

    If no terms could bring any of them up to what it needs, the terms are left out.
    """
    columns, following = view.columns, view.columns.next[told]
    replies = np.where((following != NONE) & columns.notes[following], following, told)
    both = np.stack([told, replies])
    cosines: Scores = np.fmax(*asked.cosines(view.vectors, both.ravel()).reshape(both.shape))
    cosines[np.isnan(cosines)] = USUAL_COSINE
    if np.all(cosines + TERM_WEIGHT * MOST_TERMS < needed):
        return cosines
    shared, subjects = np.zeros(len(told), np.float32), asked.subjects[: 4 * USUAL_SUBJECTS]
    for term, entries in view.keywords.postings_of(subjects).items():
        if 0 < (share := len(entries) / rarity.counted_rows(view)) < COMMON:
            holders, _ = unpack(entries)  # in rising order
            has_term = (holders.take(np.searchsorted(holders, both), mode="clip") == both).any(axis=0)
            shared += has_term * asked.weights[term] / (1 + share / EVERYDAY)
    dilution = min(1, USUAL_SUBJECTS / max(1, len(subjects)))
    scores: Scores = cosines + TERM_WEIGHT * np.minimum(dilution * shared, MOST_TERMS)
    return scores
