"""Isolating a project. `store.visibility` says what that hides."""

from dataclasses import replace
from typing import Any

from soulgraph.daemon.api.cognition import soul_files, tend
from soulgraph.daemon.api.cold_start import save_snapshots
from soulgraph.daemon.api.principles import promote_principles
from soulgraph.daemon.registry import op
from soulgraph.store.store import Store


@op
def isolate(store: Store, *, project: str, isolated: bool = True) -> dict[str, Any]:
    """Returns once the project's words have left all that other projects are shown."""
    with store.reflecting:
        changed = replace(store.projects.named(project), isolated=isolated)
        store.projects.save(changed)
        promote_principles(store)
        tend(store)
        store.part(soul_files).sync_all()
        save_snapshots(store)
    return {"id": changed.id, "name": changed.name, "isolated": isolated}
