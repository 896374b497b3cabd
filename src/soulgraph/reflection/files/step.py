"""The reflection step that links memories to files. A session that has changed is linked again as a whole."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence

from soulgraph.core import progress
from soulgraph.core.items import Item
from soulgraph.core.messages import Project
from soulgraph.core.tools import EDITING_TOOLS, READ
from soulgraph.graph import episodes, files, session_parts, signals, texts
from soulgraph.reflection.files.evidence import FileEdit, SessionWork, files_of
from soulgraph.reflection.files.paths import Checkouts
from soulgraph.store.merging import FILE_CURSOR
from soulgraph.store.store import CURSOR, REVISIT, Store

_WINDOW = 5000  # seqs looked through in one query

type FirstUses = Callable[[str], dict[str, float]]  # see `files.first_uses`


def run(store: Store) -> None:
    graph, end = store.graph, store.graph.last_seq
    changed, sessionless = set(store.state.get(REVISIT + FILE_CURSOR, ())), []
    for low in range(store.state.get(CURSOR + FILE_CURSOR, 0), end, _WINDOW):
        sessions, memories = files.changes(graph, low, low + _WINDOW)
        changed |= sessions
        sessionless += memories
    first_uses = functools.cache(functools.partial(files.first_uses, graph))
    _link(store, None, sessionless, first_uses)
    for done, session in enumerate(sorted(changed), 1):
        _link(store, session, files.memories_of(graph, session), first_uses)
        progress.report("Reflecting: files", done, len(changed))
    drop_unlinked_files(store)
    if store.state.get(REVISIT + FILE_CURSOR) is not None:
        store.state.delete(REVISIT + FILE_CURSOR)
    store.state.set(CURSOR + FILE_CURSOR, end)


def drop_unlinked_files(store: Store) -> None:
    if ids := files.unlinked(store.graph):
        with store.writing():
            texts.delete(store.graph, "RepositoryFile", ids)


def _link(store: Store, session: str | None, memories: Sequence[Item], first_uses: FirstUses) -> None:
    by_project = defaultdict(list)
    for memory in memories:
        if project := store.projects.get(memory.project_id or ""):
            by_project[project].append(memory)
    for project, own in by_project.items():
        work = _work(store, session, project, first_uses)
        said = {one.id: one for one in episodes.by_id(store.graph, (key for one in own for key in one.sources))}
        wanted = {one.id: files_of(one, [said[key] for key in one.sources if key in said], work) for one in own}
        with store.writing():
            files.link(store.graph, project.id, wanted)


def _work(store: Store, session: str | None, project: Project, first_uses: FirstUses) -> SessionWork:
    turns = files.turns_of(store.graph, session) if session else []
    calls = signals.actions_with_tools(store.graph, [session], [READ, *EDITING_TOOLS]) if session else []
    checkouts = Checkouts(project.paths, (one.cwd for one in turns if one.cwd and one.project_id == project.id))
    touched, edits = set(), []
    for call in session_parts.done_in(project.id, calls, [(one.at, one.project_id) for one in turns]):
        if call.path and call.outcome != "failed" and (path := checkouts.inside(call.path, call.cwd)):
            touched.add(path)
            if call.tool in EDITING_TOOLS:
                edits.append(FileEdit(call.at, path, f"{call.old or ''}\n{call.new or ''}"))

    @functools.cache
    def known_at(time: float) -> set[str]:
        used = (path for root in Checkouts(project.paths).roots for path, at in first_uses(root).items() if at <= time)
        return set(filter(None, map(checkouts.inside, used)))

    return SessionWork(checkouts, [one.at for one in turns if one.is_prompt], edits, touched, known_at)
