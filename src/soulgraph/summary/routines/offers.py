"""Lists the routines among the latest prompts, and keeps track of those that the person saved or dismissed."""

import re
import threading

import numpy as np

from soulgraph.core.errors import NotFound
from soulgraph.core.items import Episode, Item
from soulgraph.core.times import iso
from soulgraph.graph import episodes, items
from soulgraph.index.rows import code, is_one_of
from soulgraph.protocol.results.summary import RoutineJson, RoutineState, RoutineWording
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.summary.routines import requests
from soulgraph.summary.routines.grouping import Routine, is_same, routines_in
from soulgraph.summary.routines.requests import Request, request_in

LATEST = 2000  # prompts. Older ones are not read, so the cost does not grow with the history
QUOTES = 3
NAME_WORDS = 4
_MARK = "routine:"  # state key, before the id of a routine's prompt: its state, and the project that this is for


class RecentRequests(Cached):
    """The prompts that were split into steps so far, so that each is loaded and split once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._by_seq: dict[int, Request | None] = {}

    def latest(self, project_id: str | None) -> list[Request]:
        """Return the requests of several steps among the latest prompts, oldest first."""
        rows = self._store.index.view.columns
        is_typed = (rows.role == code("user")) & is_one_of(rows.via, ["prompt", "queued"]) & ~rows.delegated
        wanted = rows.alive & is_typed & (rows.length <= requests.LONGEST) & (rows.session != 0)
        if project_id:
            wanted &= rows.project == code(project_id)
        seqs = rows.seq[wanted][np.argsort(rows.at[wanted], kind="stable")[-LATEST:]].tolist()
        with self._lock:
            new = items.by_seq(self._store.graph, (seq for seq in seqs if seq not in self._by_seq))
            self._by_seq |= {prompt.seq: request_in(prompt) for prompt in episodes.only_episodes(new)}
            return [request for seq in seqs if (request := self._by_seq.get(seq))]


def listed(store: Store, project_id: str | None) -> list[RoutineJson]:
    """Return the routines of every state, the most often asked for first."""
    ids = [key.removeprefix(_MARK) for key in store.state.starting_with(_MARK)]
    marked = [request for prompt in episodes.by_id(store.graph, ids) if (request := request_in(prompt))]
    found = routines_in(store.cached(RecentRequests).latest(project_id))
    return [_to_json(store, routine, marked) for routine in found]


def _to_json(store: Store, routine: Routine, marked: list[Request]) -> RoutineJson:
    prompts = [request.prompt for request in routine.asked]
    # A marked routine keeps the wording that was marked, even if a better one has been said since.
    shown = routine.wording
    state: RoutineState = "offered"
    for request in marked:
        mark = store.state.get(_MARK + request.prompt.id)
        is_here = mark and all(mark["project_id"] in (None, one.project_id) for one in prompts)
        if is_here and is_same(request, routine.wording):
            shown, state = request, mark["state"]
    return {
        **wording(shown),
        "sessions": routine.sessions,
        "times": len(prompts),
        "projects": sorted({one.project for one in prompts if one.project}),
        "last_asked": iso(prompts[-1].at),
        "quotes": [one.to_json() for one in prompts[-QUOTES:]],
        "state": state,
    }


def request_of(prompt: Item) -> Request:
    if not (isinstance(prompt, Episode) and (request := request_in(prompt))):
        raise NotFound(f"{prompt.id} is not a request of several steps. `soulgraph routines` lists those that recur.")
    return request


def wording(request: Request) -> RoutineWording:
    words = (word for word in re.findall(r"[a-z][a-z0-9]{1,14}", request.text.lower()) if subjects(word))
    name = "-".join(list(dict.fromkeys(words))[:NAME_WORDS]) or "routine"
    return {"id": request.prompt.id, "name": name, "text": request.text}


def mark(store: Store, prompt_id: str, state: RoutineState, project_id: str | None) -> None:
    """Set a routine's state, in one project or in all."""
    with store.writing():
        if state == "offered":
            store.state.delete(_MARK + prompt_id)
        else:
            store.state.set(_MARK + prompt_id, {"state": state, "project_id": project_id})
