"""A project's unread conversation as a task: the person's words whole, and only what bears on them of the agent's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from soulgraph.core.items import Episode
from soulgraph.core.messages import Action
from soulgraph.graph import episodes, session_parts
from soulgraph.graph.reading import UnreadSession
from soulgraph.reflection import context_budget
from soulgraph.reflection.reading import known
from soulgraph.reflection.reading.task import Size, Task, indented
from soulgraph.store.store import Store

KNOWN_SHARE = 0.2  # of a task's tokens
MOST_KNOWN = 4000  # tokens
MOST_FAILURES = 2  # commands, for one prompt
# The characters that are kept of the start and of the end of each kind of text.
_TYPED, _PASTED, _CLOSING, _PLAN, _COMMAND = (3000, 1000), (200, 100), (150, 650), (700, 0), (90, 0)


@dataclass(frozen=True, slots=True)
class MaterialLine:
    """A message as the reader sees it or, without an episode, a note between messages."""

    text: str
    episode: Episode | None = None


@dataclass(frozen=True, slots=True)
class Exchange:
    """A prompt, and all that followed it up to the next."""

    episodes: Sequence[Episode]
    lines: Sequence[MaterialLine]

    @property
    def tokens(self) -> int:
        return sum(context_budget.tokens(line.text) + 3 for line in self.lines)


def next_task(store: Store, sessions: Sequence[UnreadSession], since: float, size: Size) -> Task | None:
    """The first unread exchanges of these sessions of one project, as many as fit."""
    known_room = min(MOST_KNOWN, int(KNOWN_SHARE * size.tokens))
    taken = _window(store, sessions, since, Size(size.tokens - known_room, size.prompts))
    if not taken:
        return None
    messages: dict[str, Episode] = {}
    shown = []
    for line in (line for exchange in taken for line in exchange.lines):
        if line.episode:
            messages[f"m{len(messages) + 1}"] = line.episode
        shown.append(f"[m{len(messages)}] {line.text}" if line.episode else line.text)
    covers = tuple(episode for exchange in taken for episode in exchange.episodes)
    project_id, text = sessions[0].project_id, "\n".join(shown)
    labelled, listing = known.listing(store, project_id, text, max(one.at for one in covers), known_room)
    name = indented(store.graph.project_names.get(project_id or "", "no project"))
    return Task(
        kind="conversation",
        project_id=project_id,
        material=f"# Known items\n{listing or 'None yet.'}\n\n# Conversation in {name}\n{text}",
        messages=messages,
        known=labelled,
        covers=covers,
    )


def _window(store: Store, sessions: Sequence[UnreadSession], since: float, size: Size) -> list[Exchange]:
    taken: list[Exchange] = []
    used = 0
    for session in sessions:
        if len(taken) >= size.prompts * 2 / 3 and len(taken) + session.prompts > size.prompts:
            break  # rather than split a session
        for exchange in _exchanges(store, session, since):
            used += exchange.tokens
            if taken and (used > size.tokens or len(taken) == size.prompts):
                return taken
            taken.append(exchange if used <= size.tokens else _shrunk(exchange, size.tokens))
    return taken


def _shrunk(exchange: Exchange, tokens: int) -> Exchange:
    """For a model so small that a single exchange does not fit."""
    share = 0.45 * tokens / exchange.tokens  # of each end, with a margin
    kept = ((line, int(share * len(line.text)) + 20) for line in exchange.lines)
    return Exchange(
        exchange.episodes, [MaterialLine(_ends(line.text, size, size), line.episode) for line, size in kept]
    )


def _exchanges(store: Store, session: UnreadSession, since: float) -> Iterator[Exchange]:
    found = episodes.select(store.graph, session=session.session, start=since)
    thread = [one for one in found if not one.thread and not one.abandoned and one.project_id == session.project_id]
    done = session_parts.actions_of(store.graph, session.session, session.project_id)
    actions = [one for one in done if not one.thread]
    prompts = [position for position, one in enumerate(thread) if one.role == "user"]
    follows_shown = False
    for position, following in zip(prompts, [*prompts[1:], len(thread)], strict=True):
        prompt, after = thread[position], thread[position + 1 : following]
        if prompt.id not in session.ids:
            follows_shown = False
            continue
        end = thread[following].at if following < len(thread) else float("inf")
        lines = [] if follows_shown else _opening(prompt, thread[:position])
        lines += [_said(prompt), *_done(after, [one for one in actions if prompt.at <= one.at < end])]
        follows_shown = True
        yield Exchange([prompt, *after], lines)


def _opening(prompt: Episode, earlier: Sequence[Episode]) -> list[MaterialLine]:
    """A heading and, where the reader joins a session half-way, what the agent had just said."""
    day = datetime.fromtimestamp(prompt.at, UTC).date()
    is_resumed = any(one.role == "user" for one in earlier)
    return [MaterialLine(f"\n## Session of {day}{', continued' if is_resumed else ''}"), *_closing(earlier)]


def _said(prompt: Episode) -> MaterialLine:
    parts, position = [], 0
    spans = () if prompt.via == "answer" else prompt.pasted  # the questions and options are the agent's, but no paste
    for start, end in (*spans, (len(prompt.text), len(prompt.text))):
        parts.append(_ends(prompt.text[position:start], *_TYPED))
        if pasted := prompt.text[start:end].strip():
            parts.append(f"<pasted>{_ends(pasted.replace('</pasted>', ''), *_PASTED)}</pasted>\n")
        position = end
    how = {"rejection": ", refusing a tool call", "answer": ", answering questions", "command": ", with a command"}
    manner = how.get(prompt.via, ", interrupting" if prompt.interrupted else "")
    return MaterialLine(f"PERSON{manner}: {indented(_ends(''.join(parts), 5000, 1000))}", prompt)


def _done(after: Sequence[Episode], actions: Sequence[Action]) -> list[MaterialLine]:
    approvals = {one.at for one in actions if one.tool == "ExitPlanMode" and one.outcome == "ok"}
    plans = [one for one in after if one.via == "plan" and one.at in approvals]
    lines = [MaterialLine(f"approved plan: {indented(_ends(plan.text, *_PLAN))}", plan) for plan in plans]
    return [*lines, *_failures(actions), *_closing(after)]


def _closing(turn: Sequence[Episode]) -> list[MaterialLine]:
    replies = [one for one in turn if one.role == "assistant" and one.via in ("reply", "question")]
    return [MaterialLine(f"agent: {indented(_ends(one.text, *_CLOSING))}", one) for one in replies[-1:]]


def _failures(actions: Sequence[Action]) -> list[MaterialLine]:
    """Commands that failed, each with the next run of the same program that worked."""
    commands = [(one.outcome, " ".join(one.command.split())) for one in actions if one.command and one.command.strip()]
    notes: dict[str, str] = {}
    for position, (outcome, command) in enumerate(commands):
        program = command.partition(" ")[0]
        if outcome == "failed" and program not in notes:
            later = (one for how, one in commands[position:] if how == "ok" and one.partition(" ")[0] == program)
            if worked := next(later, None):
                then = "it" if worked == command else _ends(worked, *_COMMAND)
                notes[program] = f"(failed: {_ends(command, *_COMMAND)}; later worked: {then})"
    return [MaterialLine(note) for note in list(notes.values())[:MOST_FAILURES]]


def _ends(text: str, head: int, tail: int) -> str:
    """The text without its middle, if it is longer than its two ends."""
    return text if len(text) <= head + tail + 20 else f"{text[:head]} … {text[len(text) - tail :]}".rstrip()
