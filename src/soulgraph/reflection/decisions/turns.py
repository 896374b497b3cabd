"""An episode with the turn before it, which may hold the options that it picks from."""

from collections.abc import Sequence
from dataclasses import dataclass

from soulgraph.core.items import Episode
from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import episodes
from soulgraph.graph.connection import Graph


@dataclass(frozen=True, slots=True)
class EpisodeWithPrevious:
    episode: Episode
    before: Episode | None = None

    @property
    def previous_reply(self) -> str:
        """The text of the agent's message just before this episode, or "" if there is none."""
        return self.before.text if self.before and self.before.role == "assistant" else ""


def touched_by(graph: Graph, new: Sequence[Episode]) -> list[EpisodeWithPrevious]:
    """Return these episodes and the ones right after them, whose meaning they may have changed."""
    followed = {episode.previous for episode in new}
    after = decision_nodes.following(graph, (episode.id for episode in new if episode.id not in followed))
    touched = {episode.id: episode for episode in (*new, *after)}
    before = episodes.by_id(graph, (key for key in followed if key and key not in touched))
    known = touched | {episode.id: episode for episode in before}
    return [EpisodeWithPrevious(one, known.get(one.previous or "")) for one in touched.values()]
