"""Planning a `forget`: which items, actions and fields a request covers."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.items import EditSignal, Episode, Item, only
from soulgraph.core.tools import EDITING_TOOLS, PERSONS_TOOLS
from soulgraph.graph import episodes, forgetting, items, session_parts, signals, texts
from soulgraph.graph.items import FAR_FUTURE
from soulgraph.store import session_rows
from soulgraph.store.admission import marks_of
from soulgraph.store.projects import isolation_marks
from soulgraph.store.store import Store
from soulgraph.text.terms import terms

SHORTEST_QUERY = 2
# A later message retells a prompt if it has at least this share of the prompt's terms, and at least this many.
RETOLD_SHARE = 2 / 3
RETOLD_TERMS = 3
# By label: fields that only describe a memory, each with its empty value. A match empties the field; the node stays.
_DESCRIPTIVE_FIELDS: dict[str, dict[str, str | None]] = {
    "Item": {"branch": None, "cwd": None, "speaker": None, "description": None, "name": ""},
    "Action": {"cwd": None, "name": ""},
    "Entity": {"summary": ""},
    "Session": {"digest": None, "digest_format": None},
}
_IDENTIFIER_FIELDS = ("session", "source_id", "thread")  # often generated, and then they hold nobody's words
_MACHINE_ID = re.compile(r"[0-9a-f]{12}")  # as in 3f2a9c1e-7b4d-4e8a-9c3b-5d6e7f8a9b0c


@dataclass(frozen=True)
class ForgetPlan:
    """What one `forget` deletes or changes. It holds only ids, since it is stored and must not keep the words."""

    items: list[str]
    actions: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)  # ids of the `Forgotten` nodes to create
    threads: list[str] = field(default_factory=list)  # ids of the Session nodes whose chains need repair
    nearby: list[str] = field(default_factory=list)  # episodes that stay, to reflect on again
    sessions: list[str] = field(default_factory=list)  # to reflect on again as a whole
    changed: list[str] = field(default_factory=list)  # items that stay, but are altered and must be indexed again
    project_id: str | None = None  # set when the whole project is forgotten
    unanswered: list[str] = field(default_factory=list)  # replies that stay, and no longer follow any prompt
    others: dict[str, list[str]] = field(default_factory=dict)  # by label: what is neither an item nor an action
    emptied: dict[str, dict[str, dict[str, str | None]]] = field(default_factory=dict)  # fields, by label and id

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.actions or self.project_id or self.others or self.emptied)

    def leaves_evidence_for(self, item: Item) -> bool:
        """Whether an item that the plan deletes may be derived again, from those of its episodes that stay."""
        return item.id not in self.marks and not set(item.sources) <= set(self.items)


def plan(
    store: Store,
    *,
    id: str | None = None,
    session: str | None = None,
    project: str | None = None,
    query: str | None = None,
) -> ForgetPlan:
    """Return the plan to forget an item, a session, a project, or everything that contains `query`.

    A project may be given with a session, to say which session of that name is meant.
    """
    if sum(value is not None for value in (id, session or project, query)) != 1:
        raise SoulgraphError("Say what to forget with exactly one of: an id, a session, a project or a query.")
    if id is not None:
        return of_items(store, [items.one(store.graph, id)])
    if query is not None:
        return _of_words(store, query)
    project_id = store.projects.id_of(project)
    if session is not None:
        chosen = _in_session(store, session, project_id)
    else:
        chosen = items.by_id(store.graph, forgetting.items_where(store.graph, project_id=project_id))
    found = with_dependents(store, chosen, _actions_among(store, chosen), project_id=None if session else project_id)
    if (whole := store.projects.get(found.project_id or "")) and whole.isolated:
        found.marks.extend(isolation_marks([whole.id, *whole.aliases]))
    return found


def of_items(store: Store, chosen: Sequence[Item]) -> ForgetPlan:
    """Return the plan to forget these items. For a prompt, it includes the replies and actions that repeat its words.

    A message or action in the direct answer needs to share only one term with the prompt. A later reply must retell it.
    """
    echoes, acted = [], []
    for prompt in (one for one in episodes.only_episodes(chosen) if one.role == "user" and one.session):
        words = set(terms(prompt.text))
        enough = max(RETOLD_TERMS, RETOLD_SHARE * len(words))
        session = session_rows.SessionRows(store, prompt.session or "", prompt.project_id)
        answer, rest = session.after(prompt)
        alike = session.load(session.having(rest, words, enough))
        echoes += [one for one in session.load(answer) if words.intersection(terms(one.text))]
        echoes += [one for one in alike if one.role != "user" and len(words.intersection(terms(one.text))) >= enough]
        end = next((one.at for one in session.load(rest[:1])), FAR_FUTURE)
        done = session_parts.actions_of(store.graph, prompt.session or "", prompt.project_id, prompt.at, end)
        for one in done:
            if words.intersection(terms(f"{one.command or ''} {one.new or ''} {one.error or ''}")):
                acted.append(one.id)
    return with_dependents(store, [*chosen, *echoes], acted)


def _in_session(store: Store, session: str, project_id: str | None) -> list[Item]:
    found = items.by_id(store.graph, forgetting.items_where(store.graph, session=session))
    found = [item for item in found if project_id in (None, item.project_id)]
    if not found:
        raise NotFound(f"No session is called {session[:80]!r}. `soulgraph episodes --json` shows sessions.")
    projects = {one.project_id: one.project or "no project" for one in episodes.only_episodes(found)}
    if len(projects) > 1 and not is_unique(session):
        names = ", ".join(sorted(projects.values()))
        raise SoulgraphError(f"Each of these has a session called {session[:80]!r}: {names}. Add --project.")
    return found


def is_unique(session: str) -> bool:
    """Return whether a session's name is a generated id. If so, it is one session even if it spans several projects."""
    return bool(_MACHINE_ID.search(session))


def _actions_among(store: Store, chosen: Sequence[Item]) -> list[str]:
    """Return the ids of the actions of these episodes' sessions, within these episodes' projects."""
    parts = dict.fromkeys((one.session, one.project_id) for one in episodes.only_episodes(chosen))
    ids = []
    for session, project_id in parts:
        if session:
            ids += [action.id for action in session_parts.actions_of(store.graph, session, project_id)]
    return ids


def folded(text: str) -> str:
    """Normalise and case-fold a text for comparison. Cypher can fold neither ß nor the several forms of an accent."""
    return unicodedata.normalize("NFKC", text).casefold()


def _strings(value: Any) -> Iterator[str]:
    """Yield the strings in a JSON value that may be someone's words."""
    if isinstance(value, dict):
        value = [inner for name, inner in value.items() if name not in texts.OWN_FIELDS]
    if isinstance(value, list):
        yield from (text for inner in value for text in _strings(inner))
    elif isinstance(value, str) and not re.fullmatch(r"[0-9a-f-]{10,}", value):  # an id or a date: "2026-03-01"
        yield value


def _field_contains(name: str, value: str, wanted: str) -> bool:
    """Return whether a property contains the folded text `wanted`. A match inside a generated id does not count."""
    if name in texts.JSON_FIELDS:
        return any(wanted in folded(text) for text in _strings(orjson.loads(value)))
    if name in _IDENTIFIER_FIELDS:
        is_word = re.search(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])", folded(value))  # acme in acme_kickoff
        return bool(is_word) and any(map(str.isalpha, wanted)) and not _MACHINE_ID.search(value)
    return wanted in folded(value) and not re.fullmatch(r"[0-9a-f]{16}", value)  # an item's id: "3f2a9c1e7b4d4e8a"


def _of_words(store: Store, query: str) -> ForgetPlan:
    """Return the plan to forget everything that contains this text."""
    if len(query.strip()) < SHORTEST_QUERY:
        raise SoulgraphError(f"That would match nearly everything. Give at least {SHORTEST_QUERY} characters.")
    wanted = folded(query)
    to_delete: dict[str, list[str]] = {}
    emptied: dict[str, dict[str, dict[str, str | None]]] = {}
    in_data_only = set()
    for label, key, fields in texts.holders(store.graph):
        found = {name for name, value in fields.items() if _field_contains(name, value, wanted)}
        if label in ("Session", "Guard", "GuardEvent"):
            found -= {"name", *_IDENTIFIER_FIELDS}  # soulgraph's own caption, and names that their episodes have too
        describing = _DESCRIPTIVE_FIELDS.get(label, {})
        if found - describing.keys():
            to_delete.setdefault(label, []).append(key)
            if found == {"data"}:
                in_data_only.add(key)
        elif found:
            names = describing if label == "Session" else found  # a digest and its format are emptied together
            emptied.setdefault(label, {})[key] = {name: describing[name] for name in names}
    found_items = items.by_id(store.graph, to_delete.pop("Item", []))
    # Principles and patterns take their data from signals, and are rewritten once those have gone.
    indirect = [one for one in found_items if one.id in in_data_only and one.kind not in ("principle", "pattern")]
    chosen = [one for one in found_items if one.id not in in_data_only]
    return with_dependents(
        store, chosen, to_delete.pop("Action", []), indirect=indirect, others=to_delete, emptied=emptied
    )


def with_dependents(
    store: Store, chosen: Sequence[Item], acted: Sequence[str], *, indirect: Sequence[Item] = (), **rest: Any
) -> ForgetPlan:
    """Return the plan for these items and actions (`acted` holds their ids), with everything derived from them.

    `indirect` items are deleted without a mark, so they may be derived again. `rest` holds other fields of the plan.
    """
    graph, said = store.graph, episodes.only_episodes(chosen)
    gone = {episode.id for episode in said}
    derived = [*items.by_id(graph, forgetting.derived_from(graph, gone)), *indirect]
    cited = {source for item in derived if item.kind in ("signal", "decision") for source in item.sources}
    following = forgetting.following(graph, gone)
    # An item derived from forgotten episodes may be derived again from those that remain. An item that was chosen
    # directly gets a mark, so that it does not come back.
    named = {item.id for item in chosen if item.kind != "episode"} - {item.id for item in derived}
    return ForgetPlan(
        items=list(dict.fromkeys(item.id for item in [*said, *chosen, *derived])),
        actions=list(acted),
        marks=[*(mark for episode in said for mark in marks_of(episode)), *sorted(named), *acted],
        threads=sorted({episodes.thread_id(episode) for episode in said}),
        nearby=sorted(cited.union(_neighbours(store, said, set(acted))) - gone),
        # An edit has one signal in a session, however often it was made, so any other turn may now yield it.
        sessions=sorted({signal.session for signal in only(EditSignal, derived) if signal.session}),
        changed=sorted(following.union(rest.get("emptied", {}).get("Item", ())) - gone),
        unanswered=list(_orphaned_replies(store, said, following - gone)),
        **rest,
    )


def _neighbours(store: Store, gone: Sequence[Episode], acted: Collection[str]) -> Iterator[str]:
    """Yield the ids of the episodes that reflection may read differently without these episodes and actions."""
    for session, members in session_rows.split(store, gone):
        times = _times_of_dependent_actions(store, session.name, acted) if acted else ()
        yield from (episode.id for episode in session.load(session.around(members, times)))


def _times_of_dependent_actions(store: Store, session: str, acted: Collection[str]) -> Iterator[float]:
    """Yield the times of the actions that reflection compares with a deleted edit.

    These are the next edit of the same file, and the person's later commands, which may have reverted it.
    """
    paths = set()
    for action in signals.actions_with_tools(store.graph, [session], EDITING_TOOLS + PERSONS_TOOLS):
        if action.id in acted:
            paths.add(action.path)
        elif paths and (action.path in paths or action.tool == "UserShell"):
            yield action.at
            if action.tool in EDITING_TOOLS and action.outcome in ("ok", "unknown"):
                paths.discard(action.path)


def _orphaned_replies(store: Store, gone: Collection[Episode], following: Collection[str]) -> Iterable[str]:
    """Yield the ids of the replies that stay although their prompt is deleted.

    If they were joined to the turn before the gap, they would look like the answer to another prompt.
    """
    previous = {episode.id: episode for episode in gone}
    for after in episodes.by_id(store.graph, sorted(following)):
        turn = previous.get(after.previous or "")
        while turn and turn.role != "user":
            turn = previous.get(turn.previous or "")
        if turn and after.role != "user":
            yield after.id
