"""De-duplication of incoming messages. A new one is not stored, not forgotten, and not a copy of a stored prompt.

A prompt typed into Claude Code has two copies with no id in common: one in the transcript, and one in the history
list, which may hold only a placeholder for what was pasted. The transcript's is the one to keep.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from soulgraph.core.ids import make_id
from soulgraph.core.items import Episode
from soulgraph.core.messages import Message
from soulgraph.graph import episodes
from soulgraph.graph.connection import Graph

type Said = Message | Episode

HISTORY = "history"  # the origin of Claude Code's list of prompts, which outlives the transcripts
TRANSCRIPT = "claude-code"
OPENING = 60  # characters that identify a prompt within its session
QUEUED_SECONDS = 600  # how far the copies' times may differ: a queued prompt reaches the transcript late
MOMENT_SECONDS = 2  # the width of the time slots by which a forgotten prompt's other copy is recognised
_PLACEHOLDER = re.compile(r"\[(?:Pasted text|\.\.\.Truncated text) #")  # "[Pasted text #"
_IMAGE = re.compile(r"\[Image #\d+\]")  # "[Image #2]"


@dataclass(frozen=True)
class Admitted:
    new: list[Message]
    displaced: list[Episode]  # prompts from the history list whose transcript copy is among the new


def admit(graph: Graph, messages: Sequence[Message]) -> Admitted:
    """Return the messages to store, and the stored prompts that they replace."""
    unique: dict[str, Message] = {}
    for message in messages:
        unique.setdefault(message.id, message)
    stored = episodes.existing_ids(graph, unique)
    new = [message for key, message in unique.items() if key not in stored]
    if not new:
        return Admitted([], [])
    marks = {m.id: [m.id, *_marks(m, m.origin, around=1)] for m in new}
    forgotten = episodes.existing_ids(graph, {mark for each in marks.values() for mark in each}, "Forgotten")
    new = [message for message in new if forgotten.isdisjoint(marks[message.id])]

    listed = [m for m in new if _may_have_copy(m) and m.origin == HISTORY]
    copies = _TranscriptPrompts(m for m in new if _may_have_copy(m) and m.origin != HISTORY)
    displaced = []
    if copies.sessions:
        displaced = [e for e in episodes.prompts_of(graph, copies.sessions, origin=HISTORY) if e in copies]
    if sessions := {m.session for m in listed if m.session}:
        copies.add(episodes.prompts_of(graph, sessions, origin=TRANSCRIPT))
    if times := [m.at for m in listed if not m.session]:  # older versions of the list name no session
        near = episodes.select(graph, role="user", start=min(times) - QUEUED_SECONDS, end=max(times) + QUEUED_SECONDS)
        copies.add(episode for episode in near if episode.origin == TRANSCRIPT)
    return Admitted([m for m in new if m.origin != HISTORY or m not in copies], displaced)


def marks_of(episode: Episode) -> list[str]:
    """The marks that keep a forgotten episode from being imported again: its id, and some for its other copy."""
    return [episode.id, *_marks(episode, TRANSCRIPT if episode.origin == HISTORY else HISTORY, around=0)]


class _TranscriptPrompts:
    """Prompts from transcripts. A prompt from the history list is `in` it if one of them is the same prompt."""

    def __init__(self, prompts: Iterable[Said]) -> None:
        self.sessions: set[str] = set()
        self._openings: set[tuple[str | None, str]] = set()
        self._by_time: dict[int, list[tuple[str | None, str]]] = defaultdict(list)
        self.add(prompts)

    def add(self, prompts: Iterable[Said]) -> None:
        for prompt in prompts:
            entry = prompt.session, _opening(prompt.text)
            if prompt.session:
                self.sessions.add(prompt.session)
            self._openings.add(entry)
            self._by_time[int(prompt.at // QUEUED_SECONDS)].append(entry)

    def __contains__(self, listed: Said) -> bool:
        opening, is_cut = _opening(listed.text), bool(_PLACEHOLDER.search(listed.text))
        if listed.session and not is_cut:
            return (listed.session, opening) in self._openings
        period = int(listed.at // QUEUED_SECONDS)
        return any(
            listed.session in (None, session) and (other.startswith(opening) if is_cut else other == opening)
            for near in (period - 1, period, period + 1)
            for session, other in self._by_time.get(near, ())
        )


def _opening(text: str) -> str:
    """Return the start of a prompt as both copies have it: up to the first paste, without images or white space."""
    words = _PLACEHOLDER.split(text[: 20 * OPENING], maxsplit=1)[0]
    return "".join(_IMAGE.sub("", words).split())[:OPENING]


def _marks(said: Said, origin: str, *, around: int) -> list[str]:
    """Return the ids of the `Forgotten` marks that would stand for this prompt's copy from `origin`.

    One is made from the prompt's opening. Where a paste may hide the opening in one copy, more are made from its time
    slot and the `around` slots on either side.
    """
    if not _may_have_copy(said):
        return []
    opening = _opening(said.text)
    signs = [opening] if opening else []
    if said.origin == TRANSCRIPT or _PLACEHOLDER.search(said.text):
        signs += [f"at {int(said.at // MOMENT_SECONDS) + n}" for n in range(-around, around + 1)]
    return [make_id("forgotten", origin, said.session or "", sign) for sign in signs]


def _may_have_copy(said: Said) -> bool:
    return said.role == "user" and said.origin in (HISTORY, TRANSCRIPT)
