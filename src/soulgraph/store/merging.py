"""Merging one project into another.

A single write commits a merge: the target gains the source's aliases, and the source's id as another alias. The
source's own node is deleted last, so a daemon that was killed half-way can see that the merge is unfinished. So can a
daemon that imports an export from before the merge.
"""

from collections.abc import Callable

from soulgraph.graph import forgetting, merging, surveys
from soulgraph.store.store import CURSOR, Store

FILE_CURSOR = "files"  # of the step that links memories to files


def finish(store: Store, derive: Callable[[Store, str, str], None]) -> None:
    """Carry out the merges that were decided.

    `derive` is given the source's id and the target's, and brings what is derived for each project up to date.
    """
    with store.reflecting:
        pending = [(old.id, store.projects.named(old.id).id) for old in store.projects.being_merged]
        for source, target in pending:
            with store.writing():
                merging.move_items(store.graph, source, target)
                surveys.move(store.graph, source, target)
                store.reload()
                merging.move_sessions(store.graph, source, target)
                merging.move_extracted_facts(store.graph, source, target)
                store.index.rebuild()
                # A file's id is made from its project's, so everything is linked again.
                store.state.delete(CURSOR + FILE_CURSOR)
            derive(store, source, target)
            with store.writing():
                forgetting.delete_project(store.graph, source)
                store.reload()
                store.announce([])
