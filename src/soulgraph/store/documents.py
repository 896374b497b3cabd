"""Updates to stored episodes when their source is imported again."""

from dataclasses import replace

from soulgraph.core.messages import DocumentVersion, Message
from soulgraph.graph import episodes
from soulgraph.store.store import Store


def revise(store: Store, version: DocumentVersion) -> None:
    """Set `until` on a document's sections that are not in this version, and clear it on those that are back.

    A section that is gone stops being current, and stays as history.
    """
    project = store.projects.find(version.place) if version.place else None
    changed = []
    for section in episodes.select(store.graph, session=version.session):
        is_current = section.id in version.sections
        is_of_document = section.via == "document" and section.project_id == (project and project.id)
        if is_of_document and is_current != (section.until is None):
            changed.append(replace(section, until=None if is_current else max(version.at, section.at)))
    if changed:
        with store.reflecting:
            store.put(changed)


def add_attachments(store: Store, messages: list[Message]) -> None:
    """Complete the messages that 0.1.0 stored without their attachments."""
    whole = {message.id: message for message in messages}
    completed = []
    for episode in episodes.by_id(store.graph, whole):
        message = whole[episode.id]
        if message.text.startswith(f"{episode.text}\n\n"):
            completed.append(replace(episode, text=message.text, pasted=message.pasted))
    if completed:
        with store.reflecting:
            store.put(one for one in completed if episodes.existing_ids(store.graph, [one.id]))  # unless just forgotten
