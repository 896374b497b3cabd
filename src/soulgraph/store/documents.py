"""A document that is imported again: its sections that are gone stop being current, and stay as history."""

from dataclasses import replace

from soulgraph.core.messages import DocumentVersion
from soulgraph.graph import episodes
from soulgraph.store.store import Store


def revise(store: Store, version: DocumentVersion) -> None:
    project = store.projects.find(version.place) if version.place else None
    changed = []
    for section in episodes.select(store.graph, session=version.session):
        is_current = section.id in version.sections
        is_ours = section.via == "document" and section.project_id == (project and project.id)
        if is_ours and is_current != (section.until is None):
            changed.append(replace(section, until=None if is_current else max(version.at, section.at)))
    if changed:
        with store.reflecting:
            store.put(changed)
