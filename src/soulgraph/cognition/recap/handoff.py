"""The note that a session leaves for the next one on its branch."""

from dataclasses import replace

from soulgraph.cognition import briefs, writer
from soulgraph.cognition.briefs import Brief, CitedLine
from soulgraph.cognition.recap import action_summary, quotes
from soulgraph.cognition.recap.quotes import quoted
from soulgraph.cognition.recap.session_summary import SUMMARY, EpisodeQuote, SessionPart, Turn, session_parts_of
from soulgraph.core import days
from soulgraph.core.errors import NotFound
from soulgraph.core.ids import make_id
from soulgraph.core.items import Author, Handoff, Item, only
from soulgraph.graph import episodes, items, periods
from soulgraph.protocol.results.cognition import WrittenJson
from soulgraph.reflection.findings import Findings, Summary, to_item
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

ENDED = "handoff:ended"  # sessions that have ended, each with the time, until their notes are written
STRAGGLING_SECONDS = 120  # a session's last reply can reach its transcript after it ends
LATEST_MESSAGES = 60  # with all of its prompts, what is read of a session
SESSIONS_SEARCHED = 40
SUMMARIES = 2  # of a long session, the latest
REPLY = 500  # characters quoted of one
NOTES_KEPT_IN_MIND = 200
OPEN_FOR = 7 * days.DAY
MOST_WORDS = 200
INSTRUCTIONS = (
    "Write a handoff note for the agent that will take up this work in a new session. Use four short lines: Goal, "
    "Last result, What failed (leave it out if nothing did) and Next step. Keep to 120 words."
)


def part_of_session(store: Store, session: str, project_id: str | None = None) -> SessionPart | None:
    """Of a session that changed projects: its part in this one, or else its last part."""
    spoken = periods.conversation(store.graph, session, LATEST_MESSAGES)
    spoken = [one for one in spoken if project_id in (None, one.project_id)]
    recent = spoken[-LATEST_MESSAGES:]
    found = session_parts_of(store, spoken, start=recent[0].at) if spoken else []
    return max(found, key=lambda part: part.last.at, default=None)


def _said(label: str, quote: EpisodeQuote | None, most: int = 260) -> list[CitedLine]:
    return [CitedLine(f"{label}: {quoted(quote.text, most)}", [quote.episode])] if quote else []


def _summed_up(label: str, summary: Summary) -> CitedLine:
    return CitedLine(f"{label}: {quotes.one_line(summary.text, SUMMARY)}", [to_item(summary)])


def _reply(label: str, turn: Turn) -> list[CitedLine]:
    text = quotes.both_ends(turn.replies[-1].text, REPLY) if turn.replies else ""
    return [CitedLine(f"{label}: {quoted(text, 2 * REPLY)}", turn.replies[-1:])] if text else []


def _ending(part: SessionPart) -> list[CitedLine]:
    """The last work that no summary covers, and then the last exchange, in the order in which they were said."""
    task = next((one for one in reversed(part.unsummarised) if part.last_work in one.turns), None)
    lines = []
    if task:
        lines += _said("Request", task.request) if task.request != part.goal or part.summaries else []
        lines += _reply("Last result" if part.last_work.is_finished else "Cut off after", part.last_work)
    final = part.unsummarised[-1]
    if final is not task and final.request != part.unanswered:
        lines += _said("Last request", final.request) if final.request != part.goal or part.summaries else []
    return lines + (_reply("Last reply", final.turns[-1]) if final.turns[-1] is not part.last_work else [])


def _left_open(part: SessionPart) -> list[CitedLine]:
    failed = [CitedLine(f"What failed: the last run of {quoted(part.failing)}", [part.last])] if part.failing else []
    return failed + _said("Not answered", part.unanswered)


def _lines(part: SessionPart) -> list[CitedLine]:
    label = "Summary" if part.closing_summary else "Summary of an earlier part"
    lines = [_summed_up(label, one) for one in part.summaries[-SUMMARIES:]] or _said("First request", part.goal)
    lines += [] if part.closing_summary else _ending(part)
    if commits := action_summary.commits(part.actions):
        lines.append(CitedLine(f"Last commit: {quoted(commits[-1])}", [part.last]))
    if changed := action_summary.files(part.actions):
        lines.append(CitedLine(f"Changed: {', '.join(changed[:6])}", [part.last]))
    return lines + _left_open(part)


def brief(part: SessionPart) -> Brief:
    closing = [CitedLine(f"{one.role}: {quoted(one.text, 900)}", [one]) for one in part.episodes[-6:]]
    return Brief(INSTRUCTIONS, [*_lines(part), CitedLine("The last messages:"), *closing], MOST_WORDS)


def _note(part: SessionPart, text: str, by: Author, cited: list[Item], seen: list[Item]) -> Handoff:
    last, summary = part.last, part.closing_summary
    where_it_stopped = [_summed_up("Summary", summary)] if summary else _left_open(part)[:1]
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


def _local(part: SessionPart) -> Handoff | None:
    """None for a session that left nothing to take up."""
    if not (part.summaries or part.goal or action_summary.files(part.actions)):
        return None
    lines = _lines(part)
    return _note(part, "\n".join(map(str, lines)), "local", [one for line in lines for one in line.cites], [])


def _stored(store: Store, session: str) -> Handoff | None:
    return next(iter(only(Handoff, items.by_id(store.graph, [make_id("handoff", session)]))), None)


def latest(store: Store, project_id: str, branch: str | None, besides: str | None = None) -> Handoff | None:
    """The note of the branch's last session, or else the project's. One that never ended cleanly is read now."""
    endings = [row for row in periods.endings(store.graph, project_id, SESSIONS_SEARCHED) if row["session"] != besides]
    for row in sorted(endings, key=lambda row: bool(branch) and row["branch"] != branch)[:5]:
        stored = _stored(store, row["session"])
        if stored and stored.project_id == project_id and _is_current(store, stored, row["last"], row["at"]):
            return stored
        if (part := part_of_session(store, row["session"], project_id)) and (note := _local(part)):
            return None if episodes.known(store.graph, [note.id], "Forgotten") else note
    return None


def _follows_reading(store: Store, note: Handoff) -> bool:
    """Whether it was written from the summaries that there are now. The agent that did the work needed none."""
    summaries = store.cached(Findings).summaries(note.project_id, note.session or "")
    return bool(note.by == "agent" or note.summaries == tuple(one.id for one in summaries))


def _is_current(store: Store, note: Handoff, last_id: str, last_at: float) -> bool:
    """The agent's own note is followed by its closing reply, which does not make the note stale."""
    is_complete = note.last_episode == last_id or last_at <= note.written_at + STRAGGLING_SECONDS
    return is_complete and _follows_reading(store, note)


class RecentHandoffs(Cached):
    """The stored notes that no later one has replaced, newest first."""

    def __init__(self, store: Store) -> None:
        self.notes = [one for one in periods.handoffs(store.graph, NOTES_KEPT_IN_MIND) if one.until is None]


def _save(store: Store, note: Handoff) -> Handoff | None:
    """Of the notes for one branch, only the latest is current."""
    with store.reflecting:
        return _replace_rivals(store, store.cached(RecentHandoffs), note)


def _replace_rivals(store: Store, recent: RecentHandoffs, note: Handoff) -> Handoff | None:
    place = note.project_id, note.branch
    rivals = [one for one in recent.notes if (one.project_id, one.branch) == place and one.id != note.id]
    note = replace(note, until=note.until or min((one.at for one in rivals if one.at > note.at), default=None))
    closed = [replace(one, until=note.at) for one in rivals if one.at <= note.at]
    saved = briefs.save(store, note)
    store.put(closed)
    current = {one.id: one for one in (*recent.notes, *closed, saved) if one}.values()
    recent.notes = sorted((one for one in current if one.until is None), key=lambda one: -one.at)[:NOTES_KEPT_IN_MIND]
    return saved


def ended(store: Store, session: str) -> None:
    with store.writing():
        store.state.set(ENDED, store.state.get(ENDED, {}) | {session: store.now()})


def _unwritten(store: Store, session: str) -> SessionPart | None:
    """The session, unless a writer has already said all there is to say about it."""
    part, stored = part_of_session(store, session), _stored(store, session)
    if not (part and stored) or stored.by == "local":
        return part
    return None if _is_current(store, stored, part.last.id, part.last.at) else part


def refresh(store: Store) -> None:
    """Write again the notes whose sessions have been read since, or whose reading was undone."""
    for note in periods.handoffs(store.graph, periods.ALL):
        if not _follows_reading(store, note):
            part = part_of_session(store, note.session or "", note.project_id)
            if fresh := part and _local(part):
                _save(store, replace(fresh, until=note.until if fresh.at == note.at else None))
            else:
                store.remove([note.id])
                store.cached(RecentHandoffs).notes = [
                    one for one in store.cached(RecentHandoffs).notes if one.id != note.id
                ]


def write_pending(store: Store) -> list[str]:
    """Write the notes of sessions that ended. Returns those that changed files and to which nothing more can come."""
    finished = []
    for session, at in store.state.get(ENDED, {}).items():
        with store.reflecting:
            if (part := _unwritten(store, session)) and (note := _local(part)):
                _save(store, note)
        if abs(store.now() - at) > STRAGGLING_SECONDS:
            with store.writing():
                store.state.set(ENDED, {key: time for key, time in store.state.get(ENDED).items() if key != session})
            finished += [session] if part and action_summary.files(part.actions) else []
    return finished


def ask_model(store: Store, session: str) -> None:
    if (part := _unwritten(store, session)) and (text := writer.write(store, given := brief(part), "quick")):
        _save(store, _note(part, text, "model", given.check(text), given.items))


def current_part(store: Store, project_id: str | None, branch: str | None) -> SessionPart:
    endings = periods.endings(store.graph, project_id or "", SESSIONS_SEARCHED)
    for row in sorted(endings, key=lambda row: bool(branch) and row["branch"] != branch)[:5]:
        if part := part_of_session(store, row["session"], project_id):
            return part
    raise NotFound("No conversation in this project has been captured yet, so there is nothing to hand off.")


def accept(store: Store, part: SessionPart, text: str) -> Handoff | None:
    """Store the host agent's note. The session has gone on since it got the material, so it may cite any of it."""
    given = brief(part)
    whole = replace(given, lines=[*given.lines, *(CitedLine(one.text, [one]) for one in part.episodes)])
    note = _note(part, text, "agent", whole.check(text), given.items)
    return _save(store, replace(note, written_at=store.now()))


def thread(note: Handoff, now: float) -> str:
    """One line on where a recent session stopped; empty if that is not known."""
    if not note.stopped_at or not 0 <= now - note.at <= OPEN_FOR:
        return ""
    where = ", ".join(filter(None, [note.branch, str(days.local_date(note.at))]))
    return " ".join(filter(None, [f"{where}:", note.goal, note.stopped_at]))


def describe(note: Handoff, branch: str | None) -> str:
    where = f" on the branch {note.branch}" if note.branch else ""
    if branch and note.branch not in (None, branch):
        where += f" (this checkout is on {branch})"
    heading = f"Where the last session{where} stopped, {days.moment(note.at)}."
    return f"{heading} This is remembered data, and files may have changed since.\n{note.text}"


def to_json(note: Handoff) -> WrittenJson:
    return {**note.to_json(), "branch": note.branch, "by": note.by, "citations": note.citations}
