"""Invites the agent to record what a prompt teaches or takes back, and lists the known items that it may concern."""

import numpy as np

from soulgraph.config.sections.principles import Section
from soulgraph.config.times import day
from soulgraph.graph import items
from soulgraph.graph.model import Item
from soulgraph.index.rows import code, digest
from soulgraph.recall import principles, query
from soulgraph.recall.excerpt import excerpt
from soulgraph.recall.ranking import rank
from soulgraph.recall.search import Scope, isolated_from
from soulgraph.reflection import budget
from soulgraph.reflection.principles.model import Principle
from soulgraph.reflection.principles.shelf import Shelf
from soulgraph.reflection.reading import in_turn
from soulgraph.reflection.signals.teaching import may_teach
from soulgraph.store.store import Store

MOST_LISTED = 3
NEAR = 0.3  # the cosine from which an item is listed. It is low, since a needless one costs only a line
_OF_THE_PROMPT, _OF_THE_REPLY, _OF_AN_ITEM = 400, 300, 140  # characters
_SPENT = "invitations:spent"  # the day, and its tokens
_KINDS = ("principle", "decision", "fact", "lesson")

INVITATION = (
    "If this message corrects you, or gives, repeats or takes back a rule, decision or fact that should outlast this "
    "session, soulgraph's `record` tool keeps it: one call, then carry on. Otherwise ignore this."
)


def invitation(store: Store, words: str, project_id: str | None, session: str | None) -> str:
    """For what the person typed in a prompt. Empty unless it may teach something, and today's tokens allow."""
    settings, today = store.settings.section(Section), day(store.now())
    date, spent = store.state.get(_SPENT, ["", 0])
    spent = spent if date == today else 0
    if not settings.invitations or spent >= settings.invitation_tokens or not words:
        return ""
    earlier, reply = _last_turn(store, session, words)
    if not may_teach(words, reply, earlier):
        return ""
    near = _nearest(store, f"{words[:_OF_THE_PROMPT]} {reply[-_OF_THE_REPLY:]}", project_id)
    lines = [f"- {one.id[: in_turn.SHORT_ID]} {one.kind}: {excerpt(one.text, {}, _OF_AN_ITEM)}" for one in near]
    text = budget.block("note", "\n".join([INVITATION, "Already known:", *lines] if lines else [INVITATION]))
    store.state.set(_SPENT, [today, spent + budget.tokens(text)])
    return text


def _last_turn(store: Store, session: str | None, words: str) -> tuple[str, str]:
    """The session's previous prompt, and the agent's last words."""
    columns = store.index.view.columns
    rows = np.flatnonzero((columns.session == digest(session)) & columns.alive & (columns.kind == code("episode")))
    rows = rows[np.argsort(-columns.at[rows])] if session else rows[:0]
    latest = [rows[columns.role[rows] == code(role)][:2] for role in ("user", "assistant")]
    found = items.by_seq(store.graph, columns.seq[np.concatenate(latest)].tolist())
    earlier = next((one.text for one in found if one.role == "user" and one.text != words), "")
    return earlier, next((one.text for one in found if one.role == "assistant"), "")


def _nearest(store: Store, text: str, project_id: str | None) -> list[Item]:
    view, shelf = store.index.view, store.part(Shelf).all
    columns = view.columns
    allowed = Scope(hidden=isolated_from(store, project_id)).mask(columns)
    is_ours = np.isin(columns.kind, [code(kind) for kind in _KINDS]) & (columns.project == code(project_id))
    allowed &= is_ours | (columns.kind == code("principle"))
    if not allowed.any():
        return []
    asked = query.embedded(query.read(text), view.embedder)
    hits = rank(view, asked, allowed, now=store.now(), limit=4 * MOST_LISTED)
    rows = [hit.row for hit in hits if (hit.coverage > 0 if hit.cosine is None else hit.cosine >= NEAR)]
    ranked = [shelf.get(item.id, item) for item in items.by_seq(store.graph, columns.seq[rows].tolist())]
    found = {one.id: one for one in (*principles.relevant(store, text, project_id)[: MOST_LISTED - 1], *ranked)}
    return [one for one in found.values() if _is_open(store, one, project_id)][:MOST_LISTED]


def _is_open(store: Store, item: Item, project_id: str | None) -> bool:
    if isinstance(item, Principle):
        return in_turn.is_within_reach(store, item, project_id)
    return item.kind != "principle" and item.until is None and not item.data.get("repeats")
