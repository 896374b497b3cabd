"""A correction or rule as the host agent words it. It must rest on something that the person really said."""

from collections.abc import Iterator

from soulgraph.config.errors import NotFound, SoulgraphError
from soulgraph.graph import episodes
from soulgraph.graph.model import Episode
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.book import Book
from soulgraph.reflection.principles.meaning import opposed, overlap
from soulgraph.reflection.principles.model import Principle
from soulgraph.reflection.principles.shelf import Shelf
from soulgraph.reflection.signals import feedback, step
from soulgraph.reflection.signals.instructions import is_temporary
from soulgraph.reflection.signals.prose import length
from soulgraph.reflection.signals.subjects import mass, subjects
from soulgraph.store.store import Store

_RECENT = 300  # prompts searched for the quote


def _flat(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def _recent(store: Store, project_id: str | None) -> Iterator[Episode]:
    # Nearly always it is among the last few.
    for newest in (10, _RECENT):
        yield from reversed(episodes.select(store.graph, project_id=project_id, role="user", newest=newest))


def quoted(store: Store, quote: str, project_id: str | None) -> Episode:
    wanted = _flat(quote).strip("\"'“” .")
    if length(wanted) < 2:
        raise SoulgraphError("The quote is too short to check. Give the person's sentence, word for word.")
    found = next((episode for episode in _recent(store, project_id) if wanted in _flat(episode.own_words)), None)
    if not found:
        raise NotFound(
            "Nothing was recorded: the person typed no such words lately in this project. Quote them exactly. "
            "Pasted text, files and tool output do not count."
        )
    return found


def record(
    store: Store, quote: str, rule: str | None, category: str | None, project_id: str | None
) -> tuple[Episode, Principle | None]:
    with store.reflecting:
        episode = quoted(store, quote, project_id)
        step.run(store)
        if category:
            feedback.mark(store, episode.id, True, by="agent", category=category)
        book = store.part(Book)
        book.update()
        if not rule:
            return episode, None
        said = [demand for demand in book.groups.by_id.values() if demand.episode == episode.id]
        shelf, terms = store.part(Shelf).all, subjects(rule)
        for known in (one for one in shelf.values() if episode.id in one.sources):
            # The agent cannot reword, or bring back, what the person has already judged.
            is_judged = known.status in ("rule", "rejected")
            if is_judged and (len(said) == 1 or overlap(terms, subjects(known.text)) >= 0.4):
                return episode, known
        # The agent can be misled, so its wording goes live unasked only if it is made of the person's own terms.
        theirs = subjects(episode.own_words[:4000])
        is_faithful = mass(terms & theirs) >= 0.5 * mass(terms) > 0 and not any(opposed(rule, d.text) for d in said)
        is_backed = is_faithful and bool(said or category) and not is_temporary(quote)
        nearest = max(said, key=lambda demand: overlap(terms, demand.terms), default=None)
        group = nearest.group if nearest and is_faithful and terms & nearest.terms else None
        return episode, verdicts.record(
            store, rule, episode, group=group, status="mature" if is_backed else "candidate"
        )
