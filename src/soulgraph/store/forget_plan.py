"""Works out what a request to forget covers: all of it, and nothing else."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import orjson

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.items import Episode, Item
from soulgraph.graph import episodes, forgetting, items, session_parts, texts
from soulgraph.index.words import terms
from soulgraph.store.admission import marks_of
from soulgraph.store.projects import isolation_marks
from soulgraph.store.store import Store

SHORTEST_QUERY = 2
RETOLD_SHARE, RETOLD_TERMS = 2 / 3, 3  # a later message retells a prompt if it has this share of its terms, and so many
# Fields that only describe a memory. Words in them are taken out, and the memory stays. Each with its empty value.
_DESCRIBING: dict[str, dict[str, str | None]] = {
    "Item": {"branch": None, "cwd": None, "speaker": None, "description": None, "name": ""},
    "Action": {"cwd": None, "name": ""},
    "Entity": {"summary": ""},
    "Session": {"digest": None, "digest_format": None},
}
_NAMING = ("session", "source_id", "thread")  # often made by a program, and then no words at all
_MACHINE_ID = re.compile(r"[0-9a-f]{12}")  # as in 3f2a9c1e-7b4d-4e8a-9c3b-5d6e7f8a9b0c


@dataclass(frozen=True)
class ForgetPlan:
    """Ids only: it is stored, and must not hold the words itself."""

    items: list[str]
    actions: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    threads: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)  # to reflect on again
    project_id: str | None = None
    unanswered: list[str] = field(default_factory=list)  # replies that stay, and no longer follow any prompt
    others: dict[str, list[str]] = field(default_factory=dict)  # by label: what is neither an item nor an action
    emptied: dict[str, dict[str, dict[str, str | None]]] = field(default_factory=dict)  # fields, by label and id

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.actions or self.project_id or self.others or self.emptied)


def plan(
    store: Store,
    *,
    id: str | None = None,
    session: str | None = None,
    project: str | None = None,
    query: str | None = None,
) -> ForgetPlan:
    """A project may come with a session, to say which session of that name is meant."""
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
    found = completed(store, chosen, _actions_among(store, chosen), project_id=None if session else project_id)
    if (whole := store.projects.get(found.project_id or "")) and whole.isolated:
        found.marks.extend(isolation_marks([whole.id, *whole.aliases]))
    return found


def of_items(store: Store, chosen: Sequence[Item]) -> ForgetPlan:
    """A prompt takes along what the agent said and did in its words."""
    echoes, acted = [], []
    for prompt in (one for one in episodes.only_episodes(chosen) if one.role == "user" and one.session):
        said = episodes.select(store.graph, session=prompt.session, start=prompt.at)
        later = [
            one for one in said if (one.at, one.seq) > (prompt.at, prompt.seq) and one.project_id == prompt.project_id
        ]
        answer = list(takewhile(lambda one: one.role != "user", later))
        rest, words = later[len(answer) :], set(terms(prompt.text))
        enough = max(RETOLD_TERMS, RETOLD_SHARE * len(words))
        echoes += [one for one in answer if words.intersection(terms(one.text))]
        echoes += [one for one in rest if one.role != "user" and len(words.intersection(terms(one.text))) >= enough]
        end = rest[0].at if rest else 1e18
        done = session_parts.actions_of(store.graph, prompt.session or "", prompt.project_id, prompt.at, end)
        acted += [one.id for one in done if words.intersection(terms(f"{one.command or ''} {one.new or ''}"))]
    return completed(store, [*chosen, *echoes], acted)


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
    """An agent's own ids are, so such a session is one even if it went from one project to another."""
    return bool(_MACHINE_ID.search(session))


def _actions_among(store: Store, chosen: Sequence[Item]) -> list[str]:
    parts = dict.fromkeys((one.session, one.project_id) for one in episodes.only_episodes(chosen))
    return [one.id for session, key in parts if session for one in session_parts.actions_of(store.graph, session, key)]


def folded(text: str) -> str:
    """Texts are compared here, since Cypher can fold neither ß nor the several ways to write an accent."""
    return unicodedata.normalize("NFKC", text).casefold()


def _strings(value: Any) -> Iterator[str]:
    """Those in a JSON value that may be someone's words."""
    if isinstance(value, dict):
        value = [inner for name, inner in value.items() if name not in texts.OWN_FIELDS]
    if isinstance(value, list):
        yield from (text for inner in value for text in _strings(inner))
    elif isinstance(value, str) and not re.fullmatch(r"[0-9a-f-]{10,}", value):
        yield value


def _has(name: str, value: str, wanted: str) -> bool:
    if name in texts.JSON_FIELDS:
        return any(wanted in folded(text) for text in _strings(orjson.loads(value)))
    if name in _NAMING:
        is_word = re.search(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])", folded(value))  # acme in acme_kickoff
        return bool(is_word) and any(map(str.isalpha, wanted)) and not _MACHINE_ID.search(value)
    return wanted in folded(value) and not re.fullmatch(r"[0-9a-f]{16}", value)


def _of_words(store: Store, query: str) -> ForgetPlan:
    if len(query.strip()) < SHORTEST_QUERY:
        raise SoulgraphError(f"That would match nearly everything. Give at least {SHORTEST_QUERY} characters.")
    wanted = folded(query)
    doomed: dict[str, list[str]] = {}
    emptied: dict[str, dict[str, dict[str, str | None]]] = {}
    in_data_only = set()
    for label, key, fields in texts.holders(store.graph):
        found = {name for name, value in fields.items() if _has(name, value, wanted)}
        if label in ("Session", "Guard", "GuardEvent"):
            found -= {"name", *_NAMING}  # soulgraph's own caption, and names that their episodes have too
        describing = _DESCRIBING.get(label, {})
        if found - describing.keys():
            doomed.setdefault(label, []).append(key)
            in_data_only |= {key} if found == {"data"} else set()
        elif found:
            emptied.setdefault(label, {})[key] = (
                describing if label == "Session" else {name: describing[name] for name in found}
            )
    found_items = items.by_id(store.graph, doomed.pop("Item", []))
    # Principles and patterns take their data from signals, and are rewritten once those have gone.
    indirect = [one for one in found_items if one.id in in_data_only and one.kind not in ("principle", "pattern")]
    chosen = [one for one in found_items if one.id not in in_data_only]
    return completed(store, chosen, doomed.pop("Action", []), indirect=indirect, others=doomed, emptied=emptied)


def completed(
    store: Store, chosen: Sequence[Item], acted: Sequence[str], *, indirect: Sequence[Item] = (), **rest: Any
) -> ForgetPlan:
    """The plan for these items and actions, with all that rests on them. `indirect` ones may be derived again."""
    graph, said = store.graph, episodes.only_episodes(chosen)
    derived = [*items.by_id(graph, forgetting.resting_on(graph, {episode.id for episode in said})), *indirect]
    cited = items.by_id(graph, {source for item in [*chosen, *derived] for source in item.sources})
    # What was derived from forgotten episodes may come back from those that remain. What was named may not.
    named = {item.id for item in chosen if item.kind != "episode"} - {item.id for item in derived}
    return ForgetPlan(
        items=list(dict.fromkeys(item.id for item in [*said, *chosen, *derived])),
        actions=list(acted),
        marks=[*(mark for episode in said for mark in marks_of(episode)), *sorted(named), *acted],
        threads=sorted({episodes.thread_id(episode) for episode in said}),
        sessions=sorted({item.session for item in [*said, *cited] if item.session}),
        unanswered=list(_replies_left(store, said)),
        **rest,
    )


def _replies_left(store: Store, gone: Collection[Episode]) -> Iterable[str]:
    """Joined to the turn before, they would pass for the answer to another prompt."""
    previous = {episode.id: episode for episode in gone}
    for after in episodes.by_id(store.graph, sorted(forgetting.following(store.graph, previous) - previous.keys())):
        turn = previous.get(after.previous or "")
        while turn and turn.role != "user":
            turn = previous.get(turn.previous or "")
        if turn and after.role != "user":
            yield after.id
