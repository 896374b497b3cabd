"""A document that is imported again: its sections that are gone stop being current, and stay as history."""

from dataclasses import replace

from soulgraph.core.messages import DocumentVersion, Message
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


def add_attachments(store: Store, messages: list[Message]) -> None:
    """Complete the messages that 0.1.0 stored without their attachments."""
    whole = {message.id: message for message in messages}
    completed = [
        replace(episode, text=message.text, pasted=message.pasted)
        for episode in episodes.by_id(store.graph, whole)
        if (message := whole[episode.id]).text.startswith(f"{episode.text}\n\n")
    ]
    if completed:
        with store.reflecting:
            store.put(one for one in completed if episodes.known(store.graph, [one.id]))  # unless just forgotten
