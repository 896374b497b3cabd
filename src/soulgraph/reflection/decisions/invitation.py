"""When to ask the host agent to write down the decision that the person has just made."""

from soulgraph.graph import episodes
from soulgraph.graph.model import Episode
from soulgraph.reflection.decisions import offers, prompts
from soulgraph.store.store import Store

TEXT = (
    "<soulgraph-invitation>This prompt seems to make a decision. If it is one that will matter in later sessions, "
    "soulgraph's record_decision tool can keep it, with its subject, choice and reason.</soulgraph-invitation>"
)


def is_due(store: Store, prompt: str, pasted: tuple[tuple[int, int], ...], session: str | None) -> bool:
    """Only for wording that leaves little doubt, since invitations are few and each costs the agent a tool call."""
    words = Episode(id="", group="raw", text=prompt, at=0, role="user", pasted=pasted).own_words
    before = ""
    if session and offers.may_pick(words):  # the only case worth a read of the graph
        last = episodes.select(store.graph, session=session, role="assistant", newest=1)
        before = last[0].text if last else ""
    return prompts.is_firm(words, before)
