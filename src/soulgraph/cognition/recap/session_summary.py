"""A session, or one day's part of it, as turns: what the person asked, and what came of it."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from soulgraph.cognition.recap import action_summary, quotes
from soulgraph.core.items import Episode
from soulgraph.core.messages import Action
from soulgraph.graph import session_parts
from soulgraph.reflection.findings import Findings, Summary
from soulgraph.store.store import Store

MAIN_BRANCHES = ("main", "master", "trunk", "develop", "HEAD")
REQUEST_WORDS = 2  # the words of substance (see `quotes.substance`) that make a prompt a request
RESULT_WORDS = 5  # those that make a reply more than a remark
RECENT_TURNS = 4  # the last work is looked for among this many turns that say something
SUMMARY = 800  # characters shown of a summary


class EpisodeQuote(NamedTuple):
    text: str
    episode: Episode


@dataclass
class Turn:
    """A prompt, with the agent's replies and tool calls up to the next prompt."""

    prompt: Episode | None  # none where the agent was still at work from the day before
    replies: list[Episode] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)

    @property
    def episodes(self) -> list[Episode]:
        return [one for one in (self.prompt, *self.replies) if one]

    @cached_property
    def request(self) -> EpisodeQuote | None:
        """The start of the prompt. None for a prompt that only steers, such as "yes, commit it"."""
        if not self.prompt or self.prompt.via == "answer":
            return None
        text = quotes.opening(self.prompt.own_words)
        return EpisodeQuote(text, self.prompt) if quotes.substance(text) >= REQUEST_WORDS else None

    @property
    def is_finished(self) -> bool:
        """Whether the turn ends in a reply. A reply that is followed by tool calls only announces them."""
        return bool(self.replies) and all(action.at < self.replies[-1].at for action in self.actions)

    @cached_property
    def is_work(self) -> bool:
        """Whether the agent changed a file or ran a check."""
        return any(action_summary.is_edit(action) or action_summary.is_check(action) for action in self.actions)

    @cached_property
    def says_something(self) -> bool:
        """Whether its prompt or its last reply names a subject, which thanks and goodbyes do not."""
        return bool(self.request) or any(quotes.substance(one.text) >= REQUEST_WORDS for one in self.replies[-1:])

    @cached_property
    def result(self) -> EpisodeQuote | None:
        """How the agent's closing reply begins."""
        text = quotes.opening(self.replies[-1].text) if self.is_finished else ""
        return EpisodeQuote(text, self.replies[-1]) if text else None


@dataclass
class SessionTask:
    """A request, and the turns that only steered it."""

    turns: list[Turn]

    @property
    def request(self) -> EpisodeQuote | None:
        return self.turns[0].request

    @cached_property
    def actions(self) -> list[Action]:
        return [action for turn in self.turns for action in turn.actions]

    @cached_property
    def commits(self) -> list[str]:
        return action_summary.commits(self.actions)

    @property
    def result(self) -> EpisodeQuote | None:
        """The result of the turn that made the most edits."""
        told = [turn for turn in self.turns if turn.result]
        return max(told, key=lambda turn: sum(map(action_summary.is_edit, turn.actions))).result if told else None

    @property
    def episodes(self) -> list[Episode]:
        return [one for turn in self.turns for one in turn.episodes]

    @cached_property
    def weight(self) -> float:
        """The task's importance. Commits count most, then edits, then a request that says a lot."""
        said = min(quotes.substance(self.request.text), 10) / 5 if self.request else 0
        edits = sum(map(action_summary.is_edit, self.actions))
        return said + math.log1p(edits) + 1.5 * math.log1p(len(self.commits)) + 0.3 * math.log1p(len(self.actions))


@dataclass
class SessionPart:
    """The episodes and tool calls of one session, within one project and one span of time."""

    episodes: Sequence[Episode]
    actions: Sequence[Action]
    summaries: Sequence[Summary] = ()  # a model's summaries that end within this span, oldest first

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
    def tasks(self) -> list[SessionTask]:
        return _tasks(self.turns)

    @cached_property
    def unsummarised(self) -> list[SessionTask]:
        """The tasks that no summary covers, such as those done after a model read the session."""
        spans = []
        for summary in self.summaries:
            covered = set(summary.covers)
            times = [summary.at, *(one.at for one in self.episodes if one.id in covered)]
            spans.append((min(times), max(times)))
        return _tasks(turn for turn in self.turns if not any(a <= turn.episodes[-1].at <= b for a, b in spans))

    @property
    def closing_summary(self) -> Summary | None:
        """The last summary, if nothing was said after it."""
        has_gone_on = self.unsummarised and self.unsummarised[-1].turns[-1] is self.turns[-1]
        return None if has_gone_on else self.summaries[-1]

    @property
    def goal(self) -> EpisodeQuote | None:
        """The first request that names a subject."""
        return next((task.request for task in self.tasks if task.request), None)

    @cached_property
    def last_work(self) -> Turn:
        """The turn whose reply best tells how the work stands.

        Sessions often close with a commit, a side question or a goodbye. So among the last few turns, one that changed
        or checked something is preferred, then one with any tool call, then one whose reply says more than a few words.
        """
        telling = [turn for turn in self.turns if turn.replies and (turn.is_work or turn.says_something)]

        def preference(turn: Turn) -> tuple[bool, ...]:
            return turn.is_work, bool(turn.actions), quotes.substance(turn.replies[-1].text) >= RESULT_WORDS

        return max(reversed(telling[-RECENT_TURNS:]), key=preference, default=self.turns[-1])

    @cached_property
    def failing(self) -> str:
        """The check that still fails, or "". Only the last two tasks with work count: the others were left behind."""
        worked_on = [task for task in self.tasks if any(turn.is_work for turn in task.turns)]
        return action_summary.failing([action for task in worked_on[-2:] for action in task.actions])

    @property
    def unanswered(self) -> EpisodeQuote | None:
        return self.turns[-1].request if self.last.role == "user" else None


def _tasks(turns: Iterable[Turn]) -> list[SessionTask]:
    tasks: list[SessionTask] = []
    for turn in turns:
        if turn.request or not tasks:
            tasks.append(SessionTask([]))
        tasks[-1].turns.append(turn)
    return tasks


def session_parts_of(store: Store, spoken: Iterable[Episode], start: float = 0, end: float = 1e18) -> list[SessionPart]:
    """Group episodes by project and session, and add the tool calls from `start` to `end`.

    Groups in which the person said nothing are left out.
    """
    grouped = defaultdict(list)
    for episode in spoken:
        grouped[episode.project_id, episode.session or ""].append(episode)
    return [
        SessionPart(
            found,
            session_parts.actions_of(store.graph, session, project_id, start, end),
            [one for one in store.cached(Findings).summaries(project_id, session) if found[0].at <= one.at < end],
        )
        for (project_id, session), found in grouped.items()
        if any(episode.role == "user" for episode in found)
    ]
