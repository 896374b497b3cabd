"""Invites the agent to record what a prompt teaches or takes back, and lists the known items that it may concern."""

import numpy as np

from soulgraph.core.items import Decision, Item, Principle
from soulgraph.core.kinds import KNOWLEDGE
from soulgraph.core.times import day
from soulgraph.graph import items
from soulgraph.index.index import View
from soulgraph.index.rows import Mask, code, digest, is_one_of
from soulgraph.recall import principles, query
from soulgraph.recall.excerpt import excerpt
from soulgraph.recall.ranking import rank
from soulgraph.recall.search import Scope
from soulgraph.reflection import context_budget
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.reading import in_turn
from soulgraph.reflection.signals.teaching import may_teach
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

MOST_LISTED = 3
NEAR = 0.3  # the cosine from which an item is listed. It is low, since a needless one costs only a line
_OF_THE_PROMPT, _OF_THE_REPLY, _OF_AN_ITEM = 400, 300, 140  # characters used of each
_SPENT = "invitations:spent"  # state key: the day, and the tokens spent on it
_SAVED_EVERY = 1000  # tokens between two writes of that key, so that few prompts wait for a write

INVITATION = (
    "If this message corrects you, or gives, repeats or takes back a rule, decision or fact that should outlast this "
    "session, soulgraph's `record` tool keeps it: one call, then carry on. Otherwise ignore this."
)


class InvitationBudget(Cached):
    """The tokens that today's invitations took."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._day, self._tokens = store.state.get(_SPENT, ["", 0])

    @property
    def today(self) -> int:
        return int(self._tokens) if self._day == day(self._store.now()) else 0

    def add(self, tokens: int) -> None:
        before = self.today
        self._day, self._tokens = day(self._store.now()), before + tokens
        if self._tokens // _SAVED_EVERY > before // _SAVED_EVERY:
            self._store.state.set(_SPENT, [self._day, self._tokens])


def invitation(store: Store, words: str, project_id: str | None, session: str | None) -> str:
    """Return the invitation for the words that the person typed in a prompt.

    It is empty unless the words may teach something and today's budget has tokens left.
    """
    settings, spending = store.settings.principles, store.cached(InvitationBudget)
    if not settings.invitations or spending.today >= settings.invitation_tokens or not words:
        return ""
    earlier, reply = _last_turn(store, session, words)
    if not may_teach(words, reply, earlier):
        return ""
    near = _nearest(store, f"{words[:_OF_THE_PROMPT]} {reply[-_OF_THE_REPLY:]}".strip(), project_id)
    lines = [f"- {one.id[: in_turn.SHORT_ID]} {one.kind}: {excerpt(one.text, {}, _OF_AN_ITEM)}" for one in near]
    text = context_budget.block("note", "\n".join([INVITATION, "Already known:", *lines] if lines else [INVITATION]))
    spending.add(context_budget.tokens(text))
    return text


def _last_turn(store: Store, session: str | None, words: str) -> tuple[str, str]:
    """The session's previous prompt, and the agent's last words."""
    columns = store.index.view.columns
    rows = np.flatnonzero(columns.session == digest(session))
    rows = rows[columns.alive[rows] & (columns.kind[rows] == code("episode"))]
    rows = rows[np.argsort(-columns.at[rows])] if session else rows[:0]
    latest = [rows[columns.role[rows] == code(role)][:2] for role in ("user", "assistant")]
    found = items.by_seq(store.graph, columns.seq[np.concatenate(latest)].tolist())
    earlier = next((one.text for one in found if one.role == "user" and one.text != words), "")
    return earlier, next((one.text for one in found if one.role == "assistant"), "")


def _nearest(store: Store, text: str, project_id: str | None) -> list[Item]:
    """Return the principles, and the project's decisions, facts and lessons, that are closest to the text."""
    view, cache = store.index.view, store.cached(PrincipleCache).all
    columns = view.columns
    allowed = Scope(hidden=Visibility.within(store, project_id).hidden).mask(columns)
    is_ours = is_one_of(columns.kind, KNOWLEDGE) & (columns.project == code(project_id))
    allowed &= is_ours | (columns.kind == code("principle"))
    near = items.by_seq(store.graph, columns.seq[_close_rows(store, view, text, allowed)].tolist())
    ranked = [cache.get(item.id, item) for item in near]
    found = {one.id: one for one in (*principles.relevant(store, text, project_id)[: MOST_LISTED - 1], *ranked)}
    return [one for one in found.values() if _is_listable(store, one, project_id)][:MOST_LISTED]


def _close_rows(store: Store, view: View, text: str, allowed: Mask) -> list[int]:
    """Return the closest rows, the closest first. So few are allowed that comparing each is quicker than a search."""
    if not len(rows := np.flatnonzero(allowed)):
        return []
    asked, most = query.embedded(query.read(text), view.embedder), 4 * MOST_LISTED
    if asked.vector is None:
        return [hit.row for hit in rank(view, asked, allowed, now=store.now(), limit=most) if hit.coverage > 0]
    cosines = asked.cosines(view.vectors, rows)
    return [int(rows[position]) for position in np.argsort(-cosines)[:most] if cosines[position] >= NEAR]


def _is_listable(store: Store, item: Item, project_id: str | None) -> bool:
    """Whether the agent may refer to this item when it records something: it still holds, and is not a repeat."""
    if isinstance(item, Principle):
        return in_turn.may_refer_to(store, item, project_id)
    return item.kind != "principle" and item.until is None and not (isinstance(item, Decision) and item.repeats)
