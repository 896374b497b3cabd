"""What else must go when an episode that a model has read is forgotten. Findings that quote it go by themselves."""

from collections.abc import Iterator, Sequence

from soulgraph.core.items import Item
from soulgraph.graph import episodes
from soulgraph.graph import reading as read_marks
from soulgraph.index.words import terms
from soulgraph.reflection.findings import Finding, Findings, Knowledge, Teaching
from soulgraph.reflection.reading import log
from soulgraph.reflection.reading.records import Readings
from soulgraph.store.store import Store


def forget(store: Store, forgotten: Sequence[Item]) -> None:
    """A principle goes with the words that its sentence was made from. What is left of its evidence is read again."""
    texts = {item.id: item.text for item in forgotten if item.kind == "episode"}
    findings = store.cached(Findings)
    doomed = [one for one in findings.by_id.values() if not texts.keys().isdisjoint(one.sources)]
    doomed += _echoing(store, texts)
    doomed += [other for one in doomed if one.action == "add" for other in findings.about(one.targets[0])]
    to_read_again = {source for one in doomed if isinstance(one, Teaching | Knowledge) for source in one.sources}
    read_marks.mark(store.graph, to_read_again - texts.keys(), None)
    log.remove(store, doomed)


def _echoing(store: Store, texts: dict[str, str]) -> Iterator[Finding]:
    """A model may use a message without citing it. Its findings then have a term that only that message had."""
    for reading in store.cached(Readings).by_id.values():
        if gone := texts.keys() & set(reading.episodes):
            kept = episodes.by_id(store.graph, set(reading.episodes) - gone)
            unique = {term for key in gone for term in terms(texts[key])}.difference(*(terms(one.text) for one in kept))
            for finding in store.cached(Findings).by_id.values():
                if finding.reading == reading.id and not unique.isdisjoint(terms(finding.wording)):
                    yield finding
