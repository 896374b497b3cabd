"""The task of comparing projects' principles. One that is merged across projects holds in each of them."""

import numpy as np

from soulgraph.core.items import Item, Principle
from soulgraph.reflection.findings import Findings
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.model_evidence import ModelEvidence
from soulgraph.reflection.reading.likeness import likeness
from soulgraph.reflection.reading.records import Readings
from soulgraph.reflection.reading.task import Size, Task, indented
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

ALIKE = 0.55  # two principles less alike than this are not worth a model's look


def _comparable(store: Store) -> list[Principle]:
    """Return the principles that a model found and the person has neither approved nor rejected.

    Those of isolated projects are left out.
    """
    findings = store.cached(Findings)
    found = []
    for principle in Visibility.shared(store).shown(store.cached(PrincipleCache).all.values()):
        if principle.status in ("rule", "rejected"):
            continue
        model_evidence = ModelEvidence.of(principle.id, findings.about(principle.id))
        if model_evidence.text and not model_evidence.withdrawn:
            found.append(principle)
    return sorted(found, key=lambda one: (one.project or "", one.text))


def next_task(store: Store, size: Size) -> Task | None:
    """Return a task that lists principles not yet compared, each with the two most similar of other projects."""
    found = _comparable(store)
    compared = {key for reading in store.cached(Readings).by_id.values() for key in reading.compared}
    new = [one for one in found if one.id not in compared]
    if not new or len({one.project_id for one in found}) < 2:
        return None
    scores = likeness(store, [one.text for one in new], [one.text for one in found])
    chosen: dict[str, Item] = {}
    for principle, row in zip(new, scores, strict=True):
        order = (found[position] for position in np.argsort(-row, kind="stable") if row[position] >= ALIKE)
        near = [other for other in order if other.project_id != principle.project_id][:2]
        if near and len(chosen) < size.prompts:
            chosen |= {one.id: one for one in (principle, *near)}
    known = {f"P{number}": item for number, item in enumerate(chosen.values(), 1)}
    lines = [f"[{label}] in {indented(one.project or 'every project')}: {one.text}" for label, one in known.items()]
    return Task(kind="comparison", project_id=None, material="\n".join(lines), known=known) if known else None
