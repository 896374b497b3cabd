"""Merging one project into another.

One write decides it: the target takes the source's aliases, and its id as one more. The source's own node is deleted
last, so a daemon that is killed half-way sees what is left to do. So does one that imports an export from before.
"""

from collections.abc import Callable

from soulgraph.graph import forgetting, merging
from soulgraph.store.store import Store


def finish(store: Store, derive: Callable[[Store, str, str], None]) -> None:
    """Carry out the merges that were decided.

    `derive` is given the source's id and the target's, and brings what is derived for each project up to date.
    """
    with store.reflecting:
        pending = [(old.id, store.projects.named(old.id).id) for old in store.projects.being_merged]
        for source, target in pending:
            with store.writing():
                merging.move_items(store.graph, source, target)
                store.reload()
                merging.move_sessions(store.graph, source, target)
                merging.move_extracted_facts(store.graph, source, target)
                store.index.rebuild()
            derive(store, source, target)
            with store.writing():
                forgetting.delete_project(store.graph, source)
                store.reload()
                store.announce([])
