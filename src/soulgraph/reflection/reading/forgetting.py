"""Removal of the findings that depend on a forgotten episode, including those that do not quote it."""

from collections.abc import Iterator, Sequence

from soulgraph.core.items import Item
from soulgraph.graph import episodes
from soulgraph.graph import reading as read_marks
from soulgraph.reflection.findings import Finding, Findings, Knowledge, Teaching
from soulgraph.reflection.reading import log
from soulgraph.reflection.reading.records import Readings
from soulgraph.store.store import Store
from soulgraph.text.terms import terms


def forget(store: Store, forgotten: Sequence[Item]) -> None:
    """Remove the findings that quote or echo the forgotten episodes.

    If one of them added a principle, all findings about that principle go too, since its sentence was made from the
    forgotten words. The other episodes that removed findings cited are marked as unread, to be read again.
    """
    texts = {item.id: item.text for item in forgotten if item.kind == "episode"}
    findings = store.cached(Findings)
    to_remove = [one for one in findings.by_id.values() if not texts.keys().isdisjoint(one.sources)]
    to_remove += _echoing(store, texts)
    to_remove += [other for one in to_remove if one.action == "add" for other in findings.about(one.targets[0])]
    to_read_again = {source for one in to_remove if isinstance(one, Teaching | Knowledge) for source in one.sources}
    read_marks.mark(store.graph, to_read_again - texts.keys(), None)
    log.remove(store, to_remove)


def _echoing(store: Store, texts: dict[str, str]) -> Iterator[Finding]:
    """Yield the findings that seem to use a forgotten message without citing it.

    Such a finding has a term that, among the messages of its reading, only the forgotten ones had.
    """
    for reading in store.cached(Readings).by_id.values():
        if gone := texts.keys() & set(reading.episodes):
            kept = episodes.by_id(store.graph, set(reading.episodes) - gone)
            unique = {term for key in gone for term in terms(texts[key])}.difference(*(terms(one.text) for one in kept))
            for finding in store.cached(Findings).by_id.values():
                if finding.reading == reading.id and not unique.isdisjoint(terms(finding.wording)):
                    yield finding
