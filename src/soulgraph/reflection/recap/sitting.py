"""A session, or one day's part of it, as turns: what the person asked, and what came of it."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from soulgraph.graph import actions
from soulgraph.graph.connection import Graph
from soulgraph.graph.model import Action, Episode
from soulgraph.reflection.recap import deeds, quotes

MAIN_BRANCHES = ("main", "master", "trunk", "develop", "HEAD")
NAMES_A_SUBJECT = 3  # words of substance


class Quote(NamedTuple):
    text: str
    episode: Episode


@dataclass
class Turn:
    prompt: Episode | None  # none where the agent was still at work from the day before
    replies: list[Episode] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)

    @cached_property
    def request(self) -> Quote | None:
        """None for a prompt that only steers, such as "yes, commit it"."""
        if not self.prompt or self.prompt.via == "answer":
            return None
        text = quotes.request(self.prompt.own_words)
        return Quote(text, self.prompt) if quotes.substance(text) >= NAMES_A_SUBJECT else None

    @cached_property
    def result(self) -> Quote | None:
        text = quotes.outcome(self.replies[-1].text) if self.replies else ""
        return Quote(text, self.replies[-1]) if text else None


@dataclass
class Task:
    """A request, and the turns that only steered it."""

    turns: list[Turn]

    @property
    def request(self) -> Quote | None:
        return self.turns[0].request

    @cached_property
    def actions(self) -> list[Action]:
        return [action for turn in self.turns for action in turn.actions]

    @cached_property
    def commits(self) -> list[str]:
        return deeds.commits(self.actions)

    @property
    def result(self) -> Quote | None:
        """From the turn that did most of the work."""
        told = [turn for turn in self.turns if turn.result]
        return max(told, key=lambda turn: sum(map(deeds.is_edit, turn.actions))).result if told else None

    @property
    def episodes(self) -> list[Episode]:
        return [one for turn in self.turns for one in (turn.prompt, *turn.replies) if one]

    @cached_property
    def weight(self) -> float:
        """Work that was committed counts most, then work that changed files, then a request that says a lot."""
        said = min(quotes.substance(self.request.text), 10) / 5 if self.request else 0
        edits = sum(map(deeds.is_edit, self.actions))
        return said + math.log1p(edits) + 1.5 * math.log1p(len(self.commits)) + 0.3 * math.log1p(len(self.actions))


@dataclass
class Sitting:
    episodes: Sequence[Episode]
    actions: Sequence[Action]

    @property
    def last(self) -> Episode:
        return self.episodes[-1]

    @property
    def prompts(self) -> list[Episode]:
        return [episode for episode in self.episodes if episode.role == "user"]

    @property
    def branch(self) -> str | None:
        return next((episode.branch for episode in reversed(self.episodes) if episode.branch), None)

    @cached_property
    def turns(self) -> list[Turn]:
        turns: list[Turn] = []
        starts = []
        for episode in self.episodes:
            if episode.role == "user" or not turns:
                turns.append(Turn(episode if episode.role == "user" else None))
                starts.append(episode.at)
            if episode.role != "user":
                turns[-1].replies.append(episode)
        for action in self.actions:
            turns[max(0, bisect_right(starts, action.at) - 1)].actions.append(action)
        return turns

    @cached_property
    def tasks(self) -> list[Task]:
        tasks: list[Task] = []
        for turn in self.turns:
            if turn.request or not tasks:
                tasks.append(Task([]))
            tasks[-1].turns.append(turn)
        return tasks

    @property
    def goal(self) -> Quote | None:
        """The first request that names a subject."""
        return next((task.request for task in self.tasks if task.request), None)

    @property
    def latest_request(self) -> Quote | None:
        return self.tasks[-1].request

    @property
    def result(self) -> Quote | None:
        return next((turn.result for turn in reversed(self.turns[-3:]) if turn.result), None)

    @cached_property
    def failing(self) -> str:
        """A failure that the person has moved on from, by two requests or more, is not left open."""
        return deeds.failing([action for task in self.tasks[-2:] for action in task.actions])

    @property
    def failure(self) -> Quote | None:
        """What the agent's last word says went wrong."""
        text = quotes.failure(self.last.text) if self.last.role == "assistant" else ""
        return Quote(text, self.last) if text else None

    @cached_property
    def next_step(self) -> Quote | None:
        """What the agent left with the person, or a request that got no answer."""
        if self.last.role == "user":
            return self.turns[-1].request
        text = quotes.next_step(self.last.text)
        return Quote(text, self.last) if text else None

    @property
    def put_off(self) -> list[Quote]:
        return [Quote(text, prompt) for prompt in self.prompts if (text := quotes.put_off(prompt.own_words))]


def sittings(graph: Graph, spoken: Iterable[Episode], start: float = 0, end: float = 1e18) -> list[Sitting]:
    """The sessions of these episodes, in which a person took part, with their tool calls from `start` to `end`."""
    grouped = defaultdict(list)
    for episode in spoken:
        grouped[episode.project_id, episode.session or ""].append(episode)
    return [
        Sitting(found, actions.of_session(graph, session, start=start, end=end))
        for (_, session), found in grouped.items()
        if any(episode.role == "user" for episode in found)
    ]
