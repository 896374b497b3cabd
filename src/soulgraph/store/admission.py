"""Which messages of a batch are new: not stored, not forgotten, and not another copy of a stored prompt."""

from collections.abc import Sequence
from dataclasses import dataclass

from soulgraph.graph import episodes
from soulgraph.graph.connection import Graph
from soulgraph.graph.model import Episode, Message, make_id

HISTORY = "history"  # the origin of Claude Code's list of prompts, which outlives the transcripts
OPENING = 60  # characters that identify a prompt within its session


@dataclass(frozen=True)
class Admitted:
    new: list[Message]
    displaced: list[Episode]  # prompts from the history list whose transcript copy is among the new


def echo(said: Message | Episode) -> str:
    """What a prompt in the history list shares with its transcript copy, where only a paste differs."""
    words = said.text[: said.pasted[0][0]] if said.pasted else said.text
    words = words.partition("[Pasted text #")[0].partition("<pasted_content")[0]
    return make_id("echo", said.session or "", "".join(words[: 20 * OPENING].split())[:OPENING])


def admit(graph: Graph, messages: Sequence[Message]) -> Admitted:
    unique: dict[str, Message] = {}
    for message in messages:
        unique.setdefault(message.id, message)
    stored = episodes.known(graph, unique)
    new = [message for key, message in unique.items() if key not in stored]
    if not new:
        return Admitted([], [])
    # A forgotten prompt leaves two marks: its id, and an echo that keeps its other copy out.
    marks = {m.id: [m.id, *[mark_against(m, m.origin)] * _has_twin(m)] for m in new}
    forgotten = episodes.known(graph, {mark for both in marks.values() for mark in both}, "Forgotten")
    new = [message for message in new if forgotten.isdisjoint(marks[message.id])]

    listed = {m.session for m in new if m.origin == HISTORY and m.session}
    typed = [m for m in new if m.origin != HISTORY and _has_twin(m)]
    echoes = {echo(message) for message in typed}
    displaced = []
    if typed:
        candidates = episodes.prompts_of(graph, {m.session for m in typed if m.session}, origin=HISTORY)
        displaced = [episode for episode in candidates if echo(episode) in echoes]
    if listed:
        echoes |= {echo(episode) for episode in episodes.prompts_of(graph, listed) if episode.origin != HISTORY}
    return Admitted([m for m in new if m.origin != HISTORY or echo(m) not in echoes], displaced)


def mark_against(said: Message | Episode, origin: str) -> str:
    """The mark that keeps out this prompt's copy from `origin`."""
    return make_id("forgotten", origin, echo(said))


def marks_of(episode: Episode) -> list[str]:
    """The marks that keep a forgotten episode from being imported again."""
    other = "claude-code" if episode.origin == HISTORY else HISTORY
    return [episode.id, *[mark_against(episode, other)] * _has_twin(episode)]


def _has_twin(said: Message | Episode) -> bool:
    return said.role == "user" and said.origin in (HISTORY, "claude-code")
