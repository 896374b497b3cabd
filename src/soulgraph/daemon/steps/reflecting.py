"""The steps of a reflection. Each takes up where it last stopped, and may be run any number of times."""

from soulgraph.guards import adopt
from soulgraph.guards.repository import GuardRepository
from soulgraph.llm import consent, queue
from soulgraph.profile import digest
from soulgraph.reflection import knowledge
from soulgraph.reflection.decisions import decision_sync, fact_edges
from soulgraph.reflection.entities import mentions
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.reading import log
from soulgraph.reflection.signals import step
from soulgraph.store import merging
from soulgraph.store.store import Store

QUIET_SECONDS = 3600  # a session must be idle this long, or it would be digested again at every turn


def finish_merging(store: Store) -> None:
    """Carry out the merges of projects that were decided."""
    merging.finish(store, _derive_after_merge)


def _derive_after_merge(store: Store, source: str, target: str) -> None:
    fact_edges.mirror(store, source, ["decision", *knowledge.KINDS], [])
    decision_sync.mark_timelines_stale(store, [target])
    decision_sync.update_timelines(store)
    knowledge.sync(store, target)
    store.cached(PrincipleUpdater).update()
    adopt.merge_duplicate_rules(store, target)


def find_signals(store: Store) -> None:
    """Detect what each new prompt shows: a correction, a demand, an approval and so on."""
    store.cached(PrincipleUpdater)  # loaded first, so that it need not read the new demands back from the graph
    step.run(store)


def extract_entities_and_decisions(store: Store) -> None:
    mentions.update(store)
    decision_sync.update(store)
    knowledge.update(store)


def promote_principles(store: Store) -> None:
    """Group the new demands, and write the patterns and principles that have changed."""
    store.cached(PrincipleUpdater).update()


def derive_what_was_read(store: Store) -> None:
    """Finish applying a model's reading, if a failure cut that short."""
    log.derive(store)
    adopt.readopt_after_reading(store)


def drop_guards_of_removed_principles(store: Store) -> None:
    store.cached(GuardRepository).prune()


def digest_sessions(store: Store) -> None:
    """Summarise each idle session as the figures that a profile needs."""
    digest.refresh(store, store.now() - QUIET_SECONDS)


def wake_the_model(store: Store) -> None:
    """Wake the back end's worker, so that it looks for new work."""
    consent.current(store)  # notes a back end that was just turned on
    queue.added.set()
