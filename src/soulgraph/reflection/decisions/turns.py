"""An episode with all that bears on its meaning: its neighbours, and what the agent did about it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import episodes
from soulgraph.graph.connection import Graph
from soulgraph.graph.model import Episode

WITH_ACTIONS = ("claude-code", "codex")  # origins whose tool calls are stored


@dataclass(frozen=True, slots=True)
class Turn:
    episode: Episode
    before: Episode | None = None
    after: Episode | None = None
    edited: bool | None = None  # of a prompt: the agent changed files before the next one. None if nobody can tell
    approved: bool = False  # of a plan

    @property
    def heard(self) -> str:
        return self.before.text if self.before and self.before.role == "assistant" else ""

    @property
    def reply(self) -> str:
        return self.after.text if self.after and self.after.role == "assistant" else ""


class _Outline:
    """When a session's prompts, edits and approvals of plans happened."""

    def __init__(self) -> None:
        self.prompts: list[tuple[float, str]] = []
        self.edits: list[float] = []
        self.approvals: set[float] = set()

    def prompt_behind(self, at: float) -> str | None:
        position = bisect_left(self.prompts, (at, ""))
        return self.prompts[position - 1][1] if position else None

    def edited_after(self, at: float) -> bool:
        following = self.prompts[bisect_right(self.prompts, at, key=lambda prompt: prompt[0]) :][:1]
        first = self.edits[bisect_left(self.edits, at) :][:1]
        return bool(first) and (not following or first[0] < following[0][0])


def _outlines(graph: Graph, sessions: set[str]) -> dict[str | None, _Outline]:
    outlines: dict[str | None, _Outline] = defaultdict(_Outline)
    for session, at, episode_id in decision_nodes.prompts(graph, sessions):
        outlines[session].prompts.append((at, episode_id))
    for session, at, tool in decision_nodes.edits_and_approvals(graph, sessions):
        (outlines[session].approvals.add if tool == "ExitPlanMode" else outlines[session].edits.append)(at)
    return dict(outlines)


def _with_neighbours(graph: Graph, known: dict[str, Episode]) -> dict[str, Episode]:
    followed = {episode.previous for episode in known.values()}
    before = episodes.by_id(graph, (key for key in followed if key and key not in known))
    after = decision_nodes.following(graph, (key for key in known if key not in followed))
    return known | {episode.id: episode for episode in (*before, *after)}


def touched_by(graph: Graph, new: Sequence[Episode]) -> list[Turn]:
    """These episodes, and those whose meaning they may have changed: their neighbours, and the prompts they serve."""
    outlines = _outlines(graph, {one.session for one in new if one.session and one.origin in WITH_ACTIONS})
    touched = _with_neighbours(graph, {episode.id: episode for episode in new})
    served = {outlines[one.session].prompt_behind(one.at) for one in new if one.session in outlines}
    touched |= {one.id: one for one in episodes.by_id(graph, (key for key in served if key and key not in touched))}
    known = _with_neighbours(graph, touched)
    after = {episode.previous: episode for episode in known.values()}
    turns = []
    for one in touched.values():
        outline = outlines.get(one.session)
        edited = outline.edited_after(one.at) if outline and one.role == "user" else None
        approved = outline is not None and one.at in outline.approvals
        turns.append(Turn(one, known.get(one.previous or ""), after.get(one.id), edited, approved))
    return turns
