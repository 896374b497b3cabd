"""Handoff notes: what a session leaves for the next one on its branch."""

from dataclasses import replace

from soulgraph.cognition import briefs, writer
from soulgraph.cognition.briefs import Brief, CitedLine
from soulgraph.cognition.recap import action_summary, quotes
from soulgraph.cognition.recap.quotes import quoted
from soulgraph.cognition.recap.session_summary import (
    SUMMARY,
    EpisodeQuote,
    SessionPart,
    Turn,
)
from soulgraph.core import days
from soulgraph.core.errors import NotFound
from soulgraph.core.ids import make_id
from soulgraph.core.items import Author, Handoff, Item, only
from soulgraph.graph import episodes, items, periods, session_ends
from soulgraph.protocol.results.cognition import WrittenJson
from soulgraph.reflection.findings import Findings, Summary, to_item
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

ENDED = "handoff:ended"  # sessions that have ended, each with the time, until their notes are written
LATE_REPLY_SECONDS = 120  # a session's last reply can reach its transcript after it ends
FIRST_PROMPTS = 8  # read from the start of a session, to find its goal
LATEST_MESSAGES = 60  # read from its end
SESSIONS_SEARCHED = 40  # a project's latest, in which those of the branch are looked for
SESSIONS_TRIED = 5  # of those, how many are read until one has something to hand off
SUMMARIES = 2  # a note shows this many of a session's latest summaries
REPLY_LENGTH = 500  # characters quoted of the last result and the last reply. Those between them get half
LATER_TURNS = 3  # the most that are shown of the turns after the last work
NOTES_CACHED = 200
OPEN_FOR = 7 * days.DAY  # the age up to which `stopping_point` mentions a note
MOST_WORDS = 200
INSTRUCTIONS = (
    "Write a handoff note for the agent that will take up this work in a new session. Use four short lines: Goal, "
    "Last result, What failed (leave it out if nothing did) and Next step. Keep to 120 words."
)


def part_of_session(store: Store, session: str, project_id: str | None = None) -> SessionPart | None:
    """Return the part of a session that is in this project or, without a project, its last part."""
    spoken, actions = session_ends.read(
        store.graph, session, project_id, first_prompts=FIRST_PROMPTS, latest=LATEST_MESSAGES
    )
    if not any(one.role == "user" for one in spoken):
        return None
    return SessionPart(spoken, actions, store.cached(Findings).summaries(spoken[-1].project_id, session))


def _quote_lines(label: str, quote: EpisodeQuote | None, most: int = 260) -> list[CitedLine]:
    """Return a labelled line for the quote, or no line if there is no quote."""
    return [CitedLine(f"{label}: {quoted(quote.text, most)}", [quote.episode])] if quote else []


def _summary_line(label: str, summary: Summary) -> CitedLine:
    return CitedLine(f"{label}: {quotes.one_line(summary.text, SUMMARY)}", [to_item(summary)])


def _reply_lines(label: str, turn: Turn, most: int = REPLY_LENGTH) -> list[CitedLine]:
    """Return a line with both ends of the turn's last reply, and one with what it says is left to do."""
    if not turn.replies:
        return []
    reply = turn.replies[-1]
    text, left = quotes.both_ends(reply.text, most), quotes.left_to_do(reply.text, REPLY_LENGTH // 2)
    lines = [CitedLine(f"{label}: {quoted(text, 2 * most)}", [reply])] if text else []
    if left and left[:60] not in text:
        lines.append(CitedLine(f"Left to do: {quoted(left, REPLY_LENGTH)}", [reply]))
    return lines


def _ending(part: SessionPart) -> list[CitedLine]:
    """Return lines on the last work that no summary covers, and on the turns after it that say something."""

    def request_line(label: str, request: EpisodeQuote | None) -> list[CitedLine]:
        # As "Not answered", or as "First request".
        is_shown_elsewhere = request == part.unanswered or (request == part.goal and not part.summaries)
        return [] if is_shown_elsewhere else _quote_lines(label, request)

    work, lines = part.last_work, []
    task = next((one for one in part.unsummarised if work in one.turns), None)
    turns = [turn for one in part.unsummarised for turn in one.turns]
    after_work = turns[turns.index(work) + 1 :] if task else turns
    later = [turn for turn in after_work if turn.replies and turn.says_something][-LATER_TURNS:]
    if task:
        label = "Earlier result" if any(turn.request and turn.actions for turn in later) else "Last result"
        lines += request_line("Request", task.request)
        lines += _reply_lines(label if work.is_finished or later else "Cut off after", work)
    for turn in later[:-1]:
        lines += request_line("Then asked", turn.request) + _reply_lines("Reply", turn, REPLY_LENGTH // 2)
    for turn in later[-1:]:
        lines += request_line("Last request", turn.request)
        lines += _reply_lines("Last reply" if turn.is_finished else "Cut off after", turn)
    return lines


def _left_open(part: SessionPart) -> list[CitedLine]:
    failed = [CitedLine(f"What failed: the last run of {quoted(part.failing)}", [part.last])] if part.failing else []
    return failed + _quote_lines("Not answered", part.unanswered)


def _lines(part: SessionPart) -> list[CitedLine]:
    label = "Summary" if part.closing_summary else "Summary of an earlier part"
    lines = [_summary_line(label, one) for one in part.summaries[-SUMMARIES:]] or _quote_lines(
        "First request", part.goal
    )
    if not part.closing_summary:
        lines += _ending(part)
    if commits := action_summary.commits(part.actions):
        lines.append(CitedLine(f"Last commit: {quoted(commits[-1])}", [part.last]))
    if changed := action_summary.files(part.actions):
        lines.append(CitedLine(f"Changed: {', '.join(changed[:6])}", [part.last]))
    return lines + _left_open(part)


def brief(part: SessionPart) -> Brief:
    closing = [CitedLine(f"{one.role}: {quoted(one.text, 900)}", [one]) for one in part.episodes[-6:]]
    return Brief(INSTRUCTIONS, [*_lines(part), CitedLine("The last messages:"), *closing], MOST_WORDS)


def _note(part: SessionPart, text: str, by: Author, cited: list[Item], seen: list[Item]) -> Handoff:
    """Build a note. `seen` are the items that its writer was shown, which count as sources even if not cited."""
    last, summary = part.last, part.closing_summary
    where_it_stopped = [_summary_line("Summary", summary)] if summary else _left_open(part)[:1]
    sources = briefs.sources([*cited, *seen])
    return Handoff(
        id=make_id("handoff", last.session or ""),
        text=text,
        at=last.at,
        project_id=last.project_id,
        project=last.project,
        session=last.session,
        sources=sources,
        evidence=tuple(one.source_id or one.id for one in part.episodes if one.id in sources),
        branch=part.branch,
        by=by,
        citations=briefs.index(cited),
        last_episode=last.id,
        summaries=tuple(one.id for one in part.summaries),
        stopped_at="".join(map(str, where_it_stopped)),
        goal=quoted(part.goal.text, 100) if part.goal and not summary else "",
    )


def _local_note(part: SessionPart) -> Handoff | None:
    """Build a note without a model. Return None for a session that left nothing to continue."""
    has_result = part.last_work.actions and part.last_work.says_something
    if not (part.summaries or part.goal or has_result or action_summary.files(part.actions)):
        return None
    lines = _lines(part)
    return _note(part, "\n".join(map(str, lines)), "local", [one for line in lines for one in line.cites], [])


def _stored(store: Store, session: str) -> Handoff | None:
    return next(iter(only(Handoff, items.by_id(store.graph, [make_id("handoff", session)]))), None)


def latest(store: Store, project_id: str, branch: str | None, besides: str | None = None) -> Handoff | None:
    """Return the note of the branch's last session, or else of the project's, ignoring the session `besides`.

    If that session has no up-to-date note, as when it never ended cleanly, one is built but not stored.
    """
    endings = [
        row for row in periods.latest_sessions(store.graph, project_id, SESSIONS_SEARCHED) if row["session"] != besides
    ]
    for row in sorted(endings, key=lambda row: bool(branch) and row["branch"] != branch)[:SESSIONS_TRIED]:
        stored = _stored(store, row["session"])
        if stored and stored.project_id == project_id and _is_current(store, stored, row["last"], row["at"]):
            return stored
        if (part := part_of_session(store, row["session"], project_id)) and (note := _local_note(part)):
            return None if episodes.existing_ids(store.graph, [note.id], "Forgotten") else note
    return None


def _matches_summaries(store: Store, note: Handoff) -> bool:
    """Whether the note was written from the session's present summaries. The agent's own note needs no summary."""
    summaries = store.cached(Findings).summaries(note.project_id, note.session or "")
    return bool(note.by == "agent" or note.summaries == tuple(one.id for one in summaries))


def _is_current(store: Store, note: Handoff, last_id: str, last_at: float) -> bool:
    """Whether the note covers the session up to its last episode, and matches its summaries.

    The agent's own note is followed by its closing reply, which does not make the note stale.
    """
    is_complete = note.last_episode == last_id or last_at <= note.written_at + LATE_REPLY_SECONDS
    return is_complete and _matches_summaries(store, note)


class RecentHandoffs(Cached):
    """The stored notes that no later one has replaced, newest first."""

    def __init__(self, store: Store) -> None:
        self.notes = [one for one in periods.handoffs(store.graph, NOTES_CACHED) if one.until is None]


def _save(store: Store, note: Handoff) -> Handoff | None:
    """Store a note. Of the notes for one branch, only the latest stays current."""
    with store.reflecting:
        recent = store.cached(RecentHandoffs)
        place = note.project_id, note.branch
        same_branch = [one for one in recent.notes if (one.project_id, one.branch) == place and one.id != note.id]
        replaced_at = min((one.at for one in same_branch if one.at > note.at), default=None)
        note = replace(note, until=note.until or replaced_at)
        closed = [replace(one, until=note.at) for one in same_branch if one.at <= note.at]
        saved = briefs.save(store, note)
        store.put(closed)
        by_id = {one.id: one for one in (*recent.notes, *closed, saved) if one}
        current = [one for one in by_id.values() if one.until is None]
        recent.notes = sorted(current, key=lambda one: -one.at)[:NOTES_CACHED]
        return saved


def record_end(store: Store, session: str) -> None:
    """Record that a session has ended, so that `write_pending` writes its note."""
    with store.writing():
        store.state.set(ENDED, store.state.get(ENDED, {}) | {session: store.now()})


def _part_needing_note(store: Store, session: str) -> SessionPart | None:
    """Return the session's last part, or None if a model or the agent has written an up-to-date note on it."""
    part, stored = part_of_session(store, session), _stored(store, session)
    if not (part and stored) or stored.by == "local":
        return part
    return None if _is_current(store, stored, part.last.id, part.last.at) else part


def refresh(store: Store) -> None:
    """Write again the notes whose sessions have been read since, or whose reading was undone."""
    for note in periods.handoffs(store.graph, periods.NO_LIMIT):
        if not _matches_summaries(store, note):
            part = part_of_session(store, note.session or "", note.project_id)
            if fresh := part and _local_note(part):
                _save(store, replace(fresh, until=note.until if fresh.at == note.at else None))
            else:
                store.remove([note.id])
                recent = store.cached(RecentHandoffs)
                recent.notes = [one for one in recent.notes if one.id != note.id]


def write_pending(store: Store) -> list[str]:
    """Write the notes of the sessions that have ended.

    Return the sessions that changed files, and that ended so long ago that no late reply can still arrive.
    """
    finished = []
    for session, at in store.state.get(ENDED, {}).items():
        with store.reflecting:
            if (part := _part_needing_note(store, session)) and (note := _local_note(part)):
                _save(store, note)
        if abs(store.now() - at) > LATE_REPLY_SECONDS:
            with store.writing():
                store.state.set(ENDED, {key: time for key, time in store.state.get(ENDED).items() if key != session})
            if part and action_summary.files(part.actions):
                finished.append(session)
    return finished


def ask_model(store: Store, session: str) -> None:
    if not (part := _part_needing_note(store, session)):
        return
    given = brief(part)
    if text := writer.write(store, given, "quick"):
        _save(store, _note(part, text, "model", given.check(text), given.items))


def current_part(store: Store, project_id: str | None, branch: str | None) -> SessionPart:
    """Return the latest session part on this branch, or else in the project."""
    endings = periods.latest_sessions(store.graph, project_id or "", SESSIONS_SEARCHED)
    for row in sorted(endings, key=lambda row: bool(branch) and row["branch"] != branch)[:SESSIONS_TRIED]:
        if part := part_of_session(store, row["session"], project_id):
            return part
    raise NotFound("No conversation in this project has been captured yet, so there is nothing to hand off.")


def accept(store: Store, part: SessionPart, text: str) -> Handoff | None:
    """Store the host agent's note. The session has gone on since it got the material, so it may cite any of it."""
    given = brief(part)
    whole = replace(given, lines=[*given.lines, *(CitedLine(one.text, [one]) for one in part.episodes)])
    note = _note(part, text, "agent", whole.check(text), given.items)
    return _save(store, replace(note, written_at=store.now()))


def stopping_point(note: Handoff, now: float) -> str:
    """One line on where a recent session stopped; empty if that is not known."""
    if not note.stopped_at or not 0 <= now - note.at <= OPEN_FOR:
        return ""
    where = ", ".join(filter(None, [note.branch, str(days.local_date(note.at))]))
    return " ".join(filter(None, [f"{where}:", note.goal, note.stopped_at]))


def describe(note: Handoff, branch: str | None) -> str:
    where = f" on the branch {note.branch}" if note.branch else ""
    if branch and note.branch not in (None, branch):
        where += f" (this checkout is on {branch})"
    heading = f"Where the last session{where} stopped, {days.format_minute(note.at)}."
    return f"{heading} This is remembered data, and files may have changed since.\n{note.text}"


def to_json(note: Handoff) -> WrittenJson:
    return {**note.to_json(), "branch": note.branch, "by": note.by, "citations": note.citations}
