"""Makes the signals of a prompt, and lists the corrections among them."""

from typing import TypedDict

from soulgraph.core.ids import make_id
from soulgraph.core.items import CorrectionSignal, Episode, SignalType, only
from soulgraph.core.kinds import Role
from soulgraph.graph import signals
from soulgraph.store.store import Store

# Each category of correction, with the nearest category in the tool claude-soul.
CATEGORIES = {
    "premature_done": "premature_done",
    "wrong_approach": "redirect",
    "misunderstood": "frustration",
    "wrong_fact": "confabulation",
    "process": "quality",
    "style": "over_explaining",
    "ignored_instruction": "frustration",
    "scope_creep": "scope_creep",
    "other": "quality",
}
_QUOTE_CHARS = 400  # characters of the prompt that a signal repeats


def signal_id(kind: SignalType, episode_id: str, key: str = "") -> str:
    return make_id("signal", kind, episode_id, key)


class SignalFields(TypedDict):
    id: str
    type: SignalType
    text: str
    at: float
    project_id: str | None
    session: str | None
    role: Role
    source_id: str | None
    sources: tuple[str, ...]


def signal_fields(episode: Episode, kind: SignalType, *, text: str = "", key: str = "") -> SignalFields:
    """Return the fields that a signal takes from its prompt. `key` tells apart signals of one type in one prompt."""
    return {
        "id": signal_id(kind, episode.id, key),
        "type": kind,
        "text": text or (episode.own_words or episode.text)[:_QUOTE_CHARS],
        "at": episode.at,
        "project_id": episode.project_id,
        "session": episode.session,
        "role": "user",
        "source_id": episode.source_id,
        "sources": (episode.id,),
    }


def corrections(store: Store, project_id: str | None = None, start: float | None = None) -> list[CorrectionSignal]:
    """Return the stored corrections, oldest first."""
    return only(CorrectionSignal, signals.select(store.graph, ["correction"], project_id=project_id, start=start))
