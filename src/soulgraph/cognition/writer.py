"""Asks the model back end to write a text from a brief.

Every job first stores a result that was made without a model, and keeps it until the model's text passes its check.
"""

from collections.abc import Sequence

from pydantic import BaseModel

from soulgraph import llm
from soulgraph.cognition.briefs import Brief, TextRefused
from soulgraph.core.items import Item
from soulgraph.llm import consent
from soulgraph.store.store import Store

REFUSALS = "cognition:refused"  # how many of the model's texts failed their check


class Text(BaseModel):
    text: str


def write(store: Store, brief: Brief, tier: llm.Tier, uncited: Sequence[Item] = ()) -> str | None:
    """Return a text that passes the brief's check at the first or second try, or else None.

    It blocks, and may raise `BackendError`. `uncited` are items that the brief quotes without citing them.
    """
    model, complaint = llm.open_backend(store), ""
    if not model:
        return None
    said_from = consent.oldest(store, [*brief.items, *uncited])
    for _ in range(2):
        prompt = f"{brief.full_instructions}{complaint}\n\n{brief.tagged_material}"
        text = model.ask(prompt, Text, said_from=said_from, tier=tier).text.strip()
        try:
            brief.check(text)
        except TextRefused as refusal:
            store.state.set(REFUSALS, store.state.get(REFUSALS, 0) + 1)
            complaint = f"\n\nThis is your second try. {refusal}"
        else:
            return text
    return None
