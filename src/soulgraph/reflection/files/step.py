"""The reflection step that links memories to files. A session that has changed is linked again as a whole."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import batched

from soulgraph.core import progress
from soulgraph.core.items import Item
from soulgraph.core.messages import Action, Project
from soulgraph.core.tools import EDITING_TOOLS, READ
from soulgraph.graph import episodes, files, session_parts, signals, texts
from soulgraph.reflection.files.evidence import FileEdit, SessionWork, files_of
from soulgraph.reflection.files.paths import Checkouts
from soulgraph.store.merging import FILE_CURSOR
from soulgraph.store.store import CURSOR, REVISIT, Store

_WINDOW = 5000  # seqs looked through in one query
_SESSIONS = 10  # linked at a time

type FirstUses = Callable[[str], dict[str, float]]  # see `files.first_uses`


def run(store: Store) -> None:
    graph, end = store.graph, store.graph.last_seq
    revisited = store.state.get(REVISIT + FILE_CURSOR)
    changed, sessionless = set(revisited or ()), []
    for low in range(store.state.get(CURSOR + FILE_CURSOR, 0), end, _WINDOW):
        sessions, memories = files.changes(graph, low, low + _WINDOW)
        changed |= sessions
        sessionless += memories
    first_uses = functools.cache(functools.partial(files.first_uses, graph))
    link(store, sessionless, first_uses)
    for done, batch in enumerate(batched(sorted(changed), _SESSIONS)):
        if done:
            progress.report("Reflecting: files", done * _SESSIONS, len(changed))
            store.give_way()
        link(store, files.memories_of(graph, batch), first_uses)
    drop_unlinked_files(store)
    if revisited is not None and revisited == store.state.get(REVISIT + FILE_CURSOR):
        store.state.delete(REVISIT + FILE_CURSOR)
    store.state.set(CURSOR + FILE_CURSOR, end)


def drop_unlinked_files(store: Store) -> None:
    if ids := files.unlinked(store.graph):
        with store.writing():
            texts.delete(store.graph, "RepositoryFile", ids)


def link(store: Store, memories: Sequence[Item], first_uses: FirstUses) -> None:
    graph, parts = store.graph, defaultdict(list)
    for memory in memories:
        if project := store.projects.get(memory.project_id or ""):
            parts[project, memory.session or ""].append(memory)
    sessions = sorted({session for _, session in parts if session})
    turns = files.turns_of(graph, sessions) if sessions else {}
    calls = defaultdict(list)
    for call in signals.actions_with_tools(graph, sessions, [READ, *EDITING_TOOLS]):
        calls[call.session].append(call)
    said = {one.id: one for one in episodes.by_id(graph, (key for one in memories for key in one.sources))}
    wanted: dict[str, dict[str, dict[str, files.Evidence]]] = defaultdict(dict)  # by project, memory and path
    for (project, session), own in parts.items():
        work = _work(project, turns.get(session, []), calls[session], first_uses)
        for memory in own:
            wanted[project.id][memory.id] = files_of(memory, [said[key] for key in memory.sources if key in said], work)
    for project_id, by_memory in wanted.items():
        with store.writing():
            files.link(graph, project_id, by_memory)


def _work(project: Project, turns: Sequence[files.Turn], calls: Sequence[Action], first_uses: FirstUses) -> SessionWork:
    checkouts = Checkouts(project.paths, (one.cwd for one in turns if one.cwd and one.project_id == project.id))
    touched, edits = set(), []
    for call in session_parts.done_in(project.id, calls, [(one.at, one.project_id) for one in turns]):
        if call.path and call.outcome != "failed" and (path := checkouts.inside(call.path, call.cwd)):
            touched.add(path)
            if call.tool in EDITING_TOOLS:
                edits.append(FileEdit(call.at, path, f"{call.old or ''}\n{call.new or ''}"))

    def known_at(file_name: str, time: float) -> set[str]:
        uses = (use for root in Checkouts(project.paths).roots for use in first_uses(root).items())
        return set(filter(None, (checkouts.inside(path) for path, at in uses if file_name in path and at <= time)))

    return SessionWork(checkouts, [one.at for one in turns if one.is_prompt], edits, touched, known_at)
