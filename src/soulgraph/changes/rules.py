"""What a change to one principle does to its guard and to other principles."""

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import Principle
from soulgraph.guards.repository import GuardRepository
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store
from soulgraph.text.clipping import one_line


class NeedsConfirmation(SoulgraphError):
    """The change would do more than the person may expect. The message is the question to ask them."""


def reword(store: Store, principle: Principle, text: str) -> list[str]:
    """Reword a principle. Its guard stays unless the new words ask for something else; a sentence then says so."""
    guards = store.cached(GuardRepository)
    entry = guards.entry(principle)
    reworded = verdicts.edit(store, principle.id, text)
    if entry and not guards.carry_over(entry, reworded) and entry.state == "active":
        return ["The new words ask for something else, so this turns the rule's guard off until you accept one again."]
    return []


def live(store: Store) -> list[Principle]:
    return [one for one in store.cached(PrincipleCache).ever_live if one.is_live]


def retirements(store: Store, was_live: list[Principle], changed: Principle) -> list[str]:
    """Return a sentence for each principle that a change has ended by setting it against another."""
    known = store.cached(PrincipleCache).all
    sentences = []
    for now in filter(None, (known.get(one.id) for one in was_live)):
        if now.superseded_by == changed.id:
            sentences.append(f'This retires "{one_line(now.text, 200)}", which asks for the opposite.')
        elif now.id == changed.id and (later := known.get(now.superseded_by or "")):
            sentences.append(
                f'This ends the rule, since the later "{one_line(later.text, 200)}" asks for the opposite.'
            )
    return sentences
