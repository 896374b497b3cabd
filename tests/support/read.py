"""What a model's reading leaves in the store, made by hand."""

from dataclasses import replace

from soulgraph.core.ids import make_id
from soulgraph.core.items import Details
from soulgraph.daemon import pipelines
from soulgraph.graph import episodes, items
from soulgraph.reflection.decisions import decision_sync
from soulgraph.reflection.findings import Correction, Findings, Knowledge, Quote, Retirement, Summary, Teaching
from soulgraph.reflection.knowledge import sync


def _stored(store, message):
    return episodes.by_id(store.graph, [message.id])[0]


def _about(store, message, text, words=None):
    """The fields that all findings have."""
    said = _stored(store, message)
    quote = Quote(
        episode=said.id, words=words or said.text, at=said.at, session=said.session, project_id=said.project_id
    )
    ids = {"id": make_id("finding", said.id, text), "reading": "test", "route": "backend"}
    return ids | {"text": text, "at": said.at, "project_id": said.project_id, "quotes": (quote,)}


def _add(store, finding):
    with store.reflecting:
        store.cached(Findings).add([finding])
    return finding


def mark_read(store, messages):
    found = episodes.by_id(store.graph, [message.id for message in messages])
    store.put(replace(episode, read="whole") for episode in found)
    store.revisit(episode.session for episode in found)


def summary(store, messages, text):
    """Also marks the messages as read."""
    mark_read(store, messages)
    fields = _about(store, messages[-1], text) | {"quotes": ()}
    return _add(store, Summary(**fields, session=messages[-1].session, covers=tuple(one.id for one in messages)))


def correction(store, message, category=None, words=None):
    store.revisit([message.session])
    return _add(store, Correction(**_about(store, message, "correction", words), category=category))


def rule(store, message, text, *, words=None, strength="lasting", action="add", **details):
    """Findings with one text are about one principle."""
    details = Details(is_harmless=True, **details) if action == "add" else None
    fields = _about(store, message, text, words)
    return _add(store, Teaching(**fields, action=action, principle=make_id(text), strength=strength, details=details))


def _derive(store, project_id):
    with store.reflecting:
        decision_sync.reread(store, project_id, [])
        sync(store, project_id)
    pipelines.reflect(store)


def knowledge(store, message, kind, text):
    """A decision, fact or lesson: the finding, and the item that is derived from it."""
    fields = _about(store, message, text)
    finding = Knowledge(**fields, action=kind, item=make_id(kind, fields["id"]), subject=text[:20], object=text[-20:])
    _add(store, finding)
    _derive(store, finding.project_id)
    return items.by_id(store.graph, [finding.item])[0]


def retire(store, item):
    """Close a decision, fact or lesson a minute after it was found."""
    fields = {"id": make_id("retire", item.id), "reading": "test", "route": "backend", "text": "", "at": item.at + 60}
    _add(store, Retirement(**fields, project_id=item.project_id, target=item.id))
    _derive(store, item.project_id)
