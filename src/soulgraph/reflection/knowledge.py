"""Facts and lessons: derived from a model's findings, and mirrored as Graphiti edges."""

from collections.abc import Sequence
from dataclasses import replace

from soulgraph.core.items import Fact, Item, RecordSignal, only
from soulgraph.core.kinds import Kind
from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph.items import Link
from soulgraph.reflection.decisions import fact_edges
from soulgraph.reflection.findings import Findings, Knowledge, Retirement
from soulgraph.reflection.rewordings import Rewordings
from soulgraph.store.store import Store

KINDS: tuple[Kind, ...] = ("fact", "lesson")
_EMBEDDER = "knowledge:embedder"


def findings_of(store: Store, project_id: str | None, kinds: Sequence[Kind]) -> list[Knowledge]:
    """Return the latest finding for each of a project's items of these kinds, oldest first."""
    known = store.cached(Findings).of_type(Knowledge)
    latest = {one.item: one for one in known if one.action in kinds and (one.project_id or "") == (project_id or "")}
    return sorted(latest.values(), key=lambda one: (one.at, one.replaces is not None))


def retirements(store: Store, item_id: str, since: float) -> list[Retirement]:
    return [one for one in store.cached(Findings).about(item_id) if isinstance(one, Retirement) and one.at >= since]


def remove_findings(store: Store, forgotten: Sequence[Item], kinds: Sequence[Kind]) -> set[str | None]:
    """Remove the forgotten findings of these kinds, and those behind forgotten items. Returns the projects to sync."""
    findings = store.cached(Findings)
    affected = [item for item in forgotten if item.kind in kinds]
    affected += [item for item in only(RecordSignal, forgotten) if item.finding_action in (*kinds, "retire")]
    behind = [one for item in affected for one in findings.about(item.id)]
    findings.remove([*behind, *(findings.by_id[item.id] for item in affected if item.id in findings.by_id)])
    return {item.project_id for item in affected}


def _item(store: Store, finding: Knowledge) -> Fact:
    fact = Fact(
        **finding.item_fields(),
        subject=finding.subject,
        object=finding.object,
        reason=finding.reason,
        until=next((one.at for one in retirements(store, finding.item, finding.at)), None),
    )
    return store.cached(Rewordings).applied(fact)


def _derive(store: Store, project_id: str | None) -> dict[str, Fact]:
    """Build a project's facts and lessons from its findings, by id. One that is replaced ends when the next begins."""
    derived: dict[str, Fact] = {}
    for finding in findings_of(store, project_id, KINDS):
        new, old = _item(store, finding), derived.get(finding.replaces or "")
        if old and (old.until is None or old.until >= new.at) and not old.replaced_by:
            derived[old.id] = replace(old, until=new.at, replaced_by=new.id)
            new = replace(new, replaces=old.id)
        derived[new.id] = new
    return derived


def sync(store: Store, project_id: str | None) -> None:
    """Bring a project's facts and lessons in step with its findings. Hold `store.reflecting`."""
    derived, graph = _derive(store, project_id), store.graph
    stored = decision_nodes.facts_and_lessons(graph, project_id or "")
    store.remove(item.id for item in stored if item.id not in derived)
    replaced = {key: old for key, item in derived.items() if (old := item.replaces)}
    decision_nodes.unlink(graph, [item.id for item in stored if item.replaces and item.id not in replaced])
    links = [Link(key, "SAID_IN", source) for key, item in derived.items() for source in item.sources]
    links += [Link(key, "SUPERSEDES", old) for key, old in replaced.items()]
    written = [item for item in store.put(derived.values(), links) if item.seq]
    edges = [fact_edges.between(item, item.subject, item.object) for item in written]
    fact_edges.mirror(store, project_id or "", KINDS, edges)


def update(store: Store) -> None:
    """Embed the edges of all facts and lessons again if the embedding model has changed."""
    embedder = store.index.embedder.name if store.index.embedder.available else None
    if store.state.get(_EMBEDDER) != embedder:
        for project_id in {one.project_id for one in store.cached(Findings).of_type(Knowledge)}:
            sync(store, project_id)
        store.state.set(_EMBEDDER, embedder)


def forget(store: Store, forgotten: Sequence[Item]) -> None:
    """Remove the findings behind the forgotten facts and lessons, and reopen the items that those had ended."""
    for project_id in remove_findings(store, forgotten, KINDS):
        sync(store, project_id)
