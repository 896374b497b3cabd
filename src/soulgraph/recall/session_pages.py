"""Lists sessions, and reads one of them a page at a time, with the tool calls between its messages."""

import math
from bisect import bisect_right
from collections.abc import Sequence

from soulgraph.core.errors import NotFound
from soulgraph.core.items import Episode
from soulgraph.core.messages import Action
from soulgraph.core.times import iso
from soulgraph.graph import episodes, session_parts, threads
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import FAR_FUTURE
from soulgraph.graph.threads import Thread
from soulgraph.protocol.results.sessions import SessionJson, SessionList, SessionPage, ToolCallJson, TurnJson
from soulgraph.text.clipping import clip, one_line

PAGE = 40  # sessions in a page of the list, and messages in a page of a session
LONGEST = 4000  # characters shown of a message; a pasted log can be megabytes
TITLE = 160  # characters
TELLING = 20  # characters; a shorter prompt, such as "continue", makes a poor title


def _paged(total: int, page: int) -> tuple[int, int, slice]:
    """Return the nearest page that exists, the number of pages, and the slice of that page. Pages count from 1."""
    pages = max(1, math.ceil(total / PAGE))
    page = min(page, pages)
    return page, pages, slice((page - 1) * PAGE, page * PAGE)


def described(graph: Graph, found: Sequence[Thread]) -> list[SessionJson]:
    outlines = threads.outlines(graph, (thread.id for thread in found))
    opening = episodes.by_id(graph, (key for outline in outlines.values() for key in outline.opening))
    texts = {one.id: one_line((one.own_words or one.text)[:LONGEST], TITLE) for one in opening}

    def title(thread: Thread) -> str:
        said = [texts.get(key, "") for key in outlines[thread.id].opening]
        return next((text for text in said if len(text) >= TELLING), said[0])

    return [
        {
            "id": thread.id,
            "session": thread.session,
            "project": graph.project_names.get(thread.project_id or ""),
            "time": iso(thread.first_at),
            "last": iso(thread.last_at),
            "title": title(thread),
            "messages": outlines[thread.id].messages,
            "is_subagent": bool(thread.subagent),
        }
        for thread in found
        if thread.id in outlines
    ]


def listed(graph: Graph, project_id: str | None, page: int) -> SessionList:
    found = threads.main(graph, project_id)
    page, pages, part = _paged(len(found), page)
    return {"sessions": described(graph, found[part]), "page": page, "pages": pages}


def read(graph: Graph, reference: str, page: int | None) -> SessionPage:
    """Return a page of the thread that has this id, or this message. By default, the page that holds the message."""
    message = next(iter(episodes.by_id(graph, [reference])), None)
    found = threads.by_id(graph, [episodes.thread_id(message) if message else reference])
    if not (summary := described(graph, found)):
        raise NotFound("There is no such session. It may have been forgotten.")
    (thread,) = found
    order = sorted(episodes.positions(graph, thread.id))
    position = next((n for n, one in enumerate(order) if one.id == reference), 0)
    page, pages, part = _paged(len(order), page or position // PAGE + 1)
    said = episodes.by_id(graph, (one.id for one in order[part]))
    start, end = order[part.start].at if page > 1 else 0, order[part.stop].at if page < pages else FAR_FUTURE
    done = session_parts.actions_of(graph, thread.session, thread.project_id, start, end) if thread.session else []
    return {
        "session": summary[0],
        "turns": _turns(said, [action for action in done if action.thread == thread.subagent]),
        "page": page,
        "pages": pages,
        "threads": described(graph, _related(graph, thread, start, end)),
    }


def _related(graph: Graph, thread: Thread, start: float, end: float) -> list[Thread]:
    found = threads.of_session(graph, thread.session) if thread.session else []
    ours = [one for one in found if one.project_id == thread.project_id]
    if thread.subagent:
        return [one for one in ours if not one.subagent]
    return [one for one in ours if one.subagent and start <= one.first_at < end]


def _turns(said: Sequence[Episode], done: Sequence[Action]) -> list[TurnJson]:
    turns: list[TurnJson] = [
        {**one.to_json(), "text": clip(one.text, LONGEST), "is_cut": len(one.text) > LONGEST, "calls": []}
        for one in said
    ]
    times = [one.at for one in said]
    for action in done:
        turns[max(0, bisect_right(times, action.at) - 1)]["calls"].append(_call(action))
    return turns


def _call(action: Action) -> ToolCallJson:
    path = (action.path or "").removeprefix(f"{action.cwd}/")
    return {"tool": action.tool, "what": action.command or path, "outcome": action.outcome, "error": action.error}
