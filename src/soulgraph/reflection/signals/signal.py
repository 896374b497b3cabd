"""A signal, and how to read them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from soulgraph.core.ids import make_id
from soulgraph.core.items import Episode, Item
from soulgraph.graph import signals
from soulgraph.store.store import Store

type SignalType = Literal[
    "correction",
    "demand",  # one thing that the person asks of the agent's way of working
    "edit",  # the person reverted or reworked the agent's code
    "interrupt",
    "rejection",
    "approval",
    "gratitude",
    "success",
    "confusion",
    "rephrasing",
    "disengagement",
    "depth_change",
    "topic_shift",
    "identity_drift",
    "finding",  # something that a model found in it
    "verdict",  # not a turn: something done to a principle, such as approving it
]

# Each category of correction, and the nearest of claude-soul's.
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
QUOTE = 400  # characters of the prompt that a signal repeats


@dataclass(frozen=True, slots=True, kw_only=True)
class Signal(Item):
    @property
    def type(self) -> SignalType:
        found: SignalType = self.data["type"]
        return found

    @property
    def episode_id(self) -> str | None:
        """The person's episode. A verdict, or an edit seen in a file, may have none."""
        return self.sources[0] if self.sources else None

    @property
    def confidence(self) -> float:
        return float(self.data.get("confidence", 1.0))

    @property
    def category(self) -> str | None:
        return self.data.get("category")

    def to_json(self) -> dict[str, Any]:
        shown = Item.to_json(self) | {"type": self.type, "confidence": self.confidence}
        if self.type == "correction":
            shown |= {
                "category": self.category,
                "claude_soul_category": self.data["claude_soul"],
                "lasting": self.data["lasting"],
            }
        return shown


def values(item: Item) -> dict[str, Any]:
    return {field.name: getattr(item, field.name) for field in fields(Item)}


def signal_id(kind: SignalType, episode_id: str, key: str = "") -> str:
    return make_id("signal", kind, episode_id, key)


def signal_of(
    kind: SignalType, episode: Episode, data: Mapping[str, Any] | None = None, *, text: str = "", key: str = ""
) -> Item:
    return Item(
        id=signal_id(kind, episode.id, key),
        kind="signal",
        group="raw",
        text=text or (episode.own_words or episode.text)[:QUOTE],
        at=episode.at,
        project_id=episode.project_id,
        session=episode.session,
        role="user",
        source_id=episode.source_id,
        sources=(episode.id,),
        data={"type": kind, **(data or {})},
    )


def read(
    store: Store,
    *types: SignalType,
    project_id: str | None = None,
    session: str | None = None,
    start: float | None = None,
    end: float | None = None,
) -> list[Signal]:
    """Signals of these types (all, if none is named) with `start <= at < end`, oldest first."""
    found = signals.select(store.graph, types, project_id=project_id, session=session, start=start, end=end)
    return [Signal(**values(item)) for item in found]
