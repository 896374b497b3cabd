"""The task of reading a project's unread conversation: the person's prompts, with excerpts of the agent's turns."""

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
from soulgraph.text.clipping import ends

KNOWN_SHARE = 0.2  # the share of a task's tokens that goes to known items
MOST_KNOWN = 4000  # tokens
MOST_FAILURES = 2  # failed commands that are shown for one prompt
# The characters that are kept of the start and of the end of each kind of text.
_TYPED = (3000, 1000)
_PASTED = (200, 100)
_WHOLE_PROMPT = (5000, 1000)
_CLOSING = (150, 650)
_PLAN = (700, 0)
_COMMAND = (90, 0)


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
        return sum(context_budget.tokens(line.text) + 3 for line in self.lines)  # 3 for the line's label


def next_task(store: Store, sessions: Sequence[UnreadSession], since: float, size: Size) -> Task | None:
    """Return a task with the first unread exchanges of these sessions of one project, as many as fit."""
    known_room = min(MOST_KNOWN, int(KNOWN_SHARE * size.tokens))
    taken = _fitting_exchanges(store, sessions, since, Size(size.tokens - known_room, size.prompts))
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


def _fitting_exchanges(store: Store, sessions: Sequence[UnreadSession], since: float, size: Size) -> list[Exchange]:
    """Return the first unread exchanges that fit in `size`. The very first is shortened if it is too long by itself."""
    taken: list[Exchange] = []
    used = 0
    for session in sessions:
        if len(taken) >= size.prompts * 2 / 3 and len(taken) + session.prompts > size.prompts:
            break  # the task is full enough, so do not split a session
        for exchange in _exchanges(store, session, since):
            used += exchange.tokens
            if taken and (used > size.tokens or len(taken) == size.prompts):
                return taken
            taken.append(exchange if used <= size.tokens else _shrunk(exchange, size.tokens))
    return taken


def _shrunk(exchange: Exchange, tokens: int) -> Exchange:
    """Shorten each line of an exchange, for a model whose context is too small for even that one exchange."""
    share = 0.45 * tokens / exchange.tokens  # of each end, with a margin
    kept = ((line, int(share * len(line.text)) + 20) for line in exchange.lines)
    return Exchange(
        exchange.episodes, [MaterialLine(_cut_middle(line.text, size, size), line.episode) for line, size in kept]
    )


def _exchanges(store: Store, session: UnreadSession, since: float) -> Iterator[Exchange]:
    """Yield an exchange for each unread prompt in a session's main thread."""
    found = episodes.select(store.graph, session=session.session, start=since)
    thread = [one for one in found if not one.thread and not one.abandoned and one.project_id == session.project_id]
    done = session_parts.actions_of(store.graph, session.session, session.project_id)
    actions = [one for one in done if not one.thread]
    prompts = [position for position, one in enumerate(thread) if one.role == "user"]
    is_previous_shown = False
    for position, following in zip(prompts, [*prompts[1:], len(thread)], strict=True):
        prompt, after = thread[position], thread[position + 1 : following]
        if prompt.id not in session.ids:
            is_previous_shown = False
            continue
        end = thread[following].at if following < len(thread) else float("inf")
        lines = [] if is_previous_shown else _heading_lines(prompt, thread[:position])
        lines += [_prompt_line(prompt), *_agent_lines(after, [one for one in actions if prompt.at <= one.at < end])]
        is_previous_shown = True
        yield Exchange([prompt, *after], lines)


def _heading_lines(prompt: Episode, earlier: Sequence[Episode]) -> list[MaterialLine]:
    """Return a session heading and, if the reader joins the session half-way, the agent's previous reply."""
    day = datetime.fromtimestamp(prompt.at, UTC).date()
    is_resumed = any(one.role == "user" for one in earlier)
    return [MaterialLine(f"\n## Session of {day}{', continued' if is_resumed else ''}"), *_last_reply(earlier)]


def _prompt_line(prompt: Episode) -> MaterialLine:
    """Format a prompt for the reader, with its pasted parts shortened and tagged."""
    parts, position = [], 0
    # In an answer, `pasted` marks the agent's questions and options, which are not to be shown as a paste.
    spans = () if prompt.via == "answer" else prompt.pasted
    for start, end in (*spans, (len(prompt.text), len(prompt.text))):
        parts.append(_cut_middle(prompt.text[position:start], *_TYPED))
        if pasted := prompt.text[start:end].strip():
            parts.append(f"<pasted>{_cut_middle(pasted.replace('</pasted>', ''), *_PASTED)}</pasted>\n")
        position = end
    how = {"rejection": ", refusing a tool call", "answer": ", answering questions", "command": ", with a command"}
    manner = how.get(prompt.via, ", interrupting" if prompt.interrupted else "")
    return MaterialLine(f"PERSON{manner}: {indented(_cut_middle(''.join(parts), *_WHOLE_PROMPT))}", prompt)


def _agent_lines(after: Sequence[Episode], actions: Sequence[Action]) -> list[MaterialLine]:
    """Format the agent's turn: its approved plans, its failed commands and its last reply."""
    approvals = {one.at for one in actions if one.tool == "ExitPlanMode" and one.outcome == "ok"}
    plans = [one for one in after if one.via == "plan" and one.at in approvals]
    lines = [MaterialLine(f"approved plan: {indented(_cut_middle(plan.text, *_PLAN))}", plan) for plan in plans]
    return [*lines, *_failures(actions), *_last_reply(after)]


def _last_reply(turn: Sequence[Episode]) -> list[MaterialLine]:
    """Format the agent's last reply among these episodes. The list is empty if there is none."""
    replies = [one for one in turn if one.role == "assistant" and one.via in ("reply", "question")]
    return [MaterialLine(f"agent: {indented(_cut_middle(one.text, *_CLOSING))}", one) for one in replies[-1:]]


def _failures(actions: Sequence[Action]) -> list[MaterialLine]:
    """Return a note for each failed command that a successful run of the same program followed."""
    commands = [(one.outcome, " ".join(one.command.split())) for one in actions if one.command and one.command.strip()]
    notes: dict[str, str] = {}
    for position, (outcome, command) in enumerate(commands):
        program = command.partition(" ")[0]
        if outcome == "failed" and program not in notes:
            later = (one for how, one in commands[position:] if how == "ok" and one.partition(" ")[0] == program)
            if worked := next(later, None):
                then = "it" if worked == command else _cut_middle(worked, *_COMMAND)
                notes[program] = f"(failed: {_cut_middle(command, *_COMMAND)}; later worked: {then})"
    return [MaterialLine(note) for note in list(notes.values())[:MOST_FAILURES]]


def _cut_middle(text: str, head: int, tail: int) -> str:
    """Shorten a long text to its first `head` and last `tail` characters."""
    return text if len(text) <= head + tail + 20 else ends(text, head, tail).rstrip()
