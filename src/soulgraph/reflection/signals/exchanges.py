"""Loads prompts from the graph, each with the messages and tool calls around it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from soulgraph.agents import all_agents
from soulgraph.core.items import Episode
from soulgraph.core.messages import Action
from soulgraph.core.tools import EDITING_TOOLS, PERSONS_TOOLS
from soulgraph.graph import session_parts, signals
from soulgraph.graph.connection import Graph
from soulgraph.reflection.signals.features import DetectorInput


@dataclass(frozen=True, slots=True)
class PromptInContext:
    """A prompt, with the agent's turn before it and the agent's answer to it."""

    episode: Episode
    turn: DetectorInput
    reply: Episode | None  # the agent's last message before it
    actions: Sequence[Action]  # the whole session's edits, rejected calls and commands of the person's own
    start: float  # when the previous prompt was sent
    end: float  # when the next one was


def prompts_affected_by(graph: Graph, new: Sequence[Episode]) -> list[PromptInContext]:
    """Return the prompts among the new episodes, and the stored prompts that the new episodes answer or precede."""
    fresh = defaultdict(list)
    for episode in new:
        if episode.session and not episode.thread:
            fresh[episode.session].append(episode)
    oldest = {session: min(episode.at for episode in found) for session, found in fresh.items()}
    newest = {session: max(episode.at for episode in found) for session, found in fresh.items()}
    times = signals.prompt_times(graph, fresh)
    firsts = {}  # by session: the time of the first prompt to return
    starts = {}  # by session: the time from which to load it, if the new episodes are not the whole of it
    for session, said in times.items():
        position = bisect_left(said, oldest[session])
        firsts[session] = said[max(0, position - 1)]
        if position or said[-1] > newest[session] or not _is_whole(fresh[session]):
            # One more prompt is loaded, as context for the first one that is returned.
            starts[session] = said[position - 2] if position > 1 else 0.0
    threads = {session: [] if session in starts else fresh[session] for session in times}
    for episode in signals.conversations(graph, starts):
        threads[episode.session or ""].append(episode)
    actions = defaultdict(list)
    for action in signals.actions_with_tools(graph, threads, EDITING_TOOLS + PERSONS_TOOLS):
        actions[action.session].append(action)
    found = []
    for session, members in threads.items():
        moments = [(episode.at, episode.project_id) for episode in sorted(members, key=lambda e: (e.at, e.seq))]
        for project in {episode.project_id for episode in members}:  # two projects may have the same session name
            thread = sorted((e for e in members if e.project_id == project), key=lambda e: (e.at, e.seq))
            found += [
                exchange
                for exchange in of_thread(thread, session_parts.done_in(project, actions[session], moments))
                if exchange.episode.at >= firsts[session] and exchange.start <= newest[session]
            ]
    return sorted(found, key=lambda exchange: exchange.episode.at)


def _is_whole(found: Sequence[Episode]) -> bool:
    """Whether each episode's predecessor, if it has one, is among these episodes too."""
    ids = {episode.id for episode in found}
    return all(episode.previous is None or episode.previous in ids for episode in found)


def of_thread(thread: Sequence[Episode], actions: Sequence[Action]) -> Iterator[PromptInContext]:
    """Yield each prompt of a conversation with its context. Both arguments must be in order of time."""
    prompts = [position for position, episode in enumerate(thread) if episode.role == "user"]
    edits = [action for action in actions if action.tool in EDITING_TOOLS]
    edit_times = [action.at for action in edits]
    first_edited: dict[str | None, float] = {action.path: action.at for action in reversed(edits)}

    def edited(start: float, end: float) -> set[str | None]:
        return {action.path for action in edits[bisect_left(edit_times, start) : bisect_left(edit_times, end)]}

    with_actions = {agent.name for agent in all_agents()}  # the origins that record tool calls
    reply = None
    for number, position in enumerate(prompts):
        episode = thread[position]
        before = prompts[number - 1] if number else None
        following = prompts[number + 1] if number + 1 < len(prompts) else None
        start = thread[before].at if before is not None else 0.0
        end = thread[following].at if following is not None else float("inf")
        reply = next((e for e in reversed(thread[before or 0 : position]) if e.role == "assistant"), reply)
        earlier, later = edited(start, episode.at), edited(episode.at, end)
        turn = DetectorInput(
            text=episode.text,
            own=episode.own_words,
            reply=reply.text if reply else "",
            earlier=thread[before].text if before is not None else "",
            pause=episode.at - start if start else 60,
            interrupted=episode.interrupted,
            via=episode.via,
            after=tuple(e.text for e in thread[position:following] if e.role == "assistant"),
            edited=bool(earlier),
            edits=bool(later),
            returns=any(first_edited[path] < episode.at for path in later),
        )
        if episode.origin not in with_actions and turn.reply_cues & {"reports_edit", "claims_done"}:
            turn = replace(turn, edited=True)  # no tool calls were recorded, so the agent's claim is believed
        yield PromptInContext(episode, turn, reply, actions, start, end)
