"""The note that a session leaves for the next one on its branch."""

from dataclasses import replace
from typing import Any

from soulgraph.config.errors import NotFound
from soulgraph.graph import episodes, items, periods
from soulgraph.graph.model import Item, make_id
from soulgraph.reflection import briefs, days, writer
from soulgraph.reflection.briefs import Author, Brief, Line
from soulgraph.reflection.findings import Findings, Summary, to_item
from soulgraph.reflection.recap import deeds, quotes
from soulgraph.reflection.recap.quotes import quoted
from soulgraph.reflection.recap.sitting import SUMMARY, Quote, Sitting, Turn, sittings
from soulgraph.store.store import Store

TYPE = "handoff"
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


def sitting_of(store: Store, session: str, project_id: str | None = None) -> Sitting | None:
    """Of a session that changed projects: its part in this one, or else its last part."""
    spoken = periods.conversation(store.graph, session, LATEST_MESSAGES)
    spoken = [one for one in spoken if project_id in (None, one.project_id)]
    recent = spoken[-LATEST_MESSAGES:]
    found = sittings(store, spoken, start=recent[0].at) if spoken else []
    return max(found, key=lambda sitting: sitting.last.at, default=None)


def _said(label: str, quote: Quote | None, most: int = 260) -> list[Line]:
    return [Line(f"{label}: {quoted(quote.text, most)}", [quote.episode])] if quote else []


def _summed_up(label: str, summary: Summary) -> Line:
    return Line(f"{label}: {quotes.one_line(summary.text, SUMMARY)}", [to_item(summary)])


def _reply(label: str, turn: Turn) -> list[Line]:
    text = quotes.both_ends(turn.replies[-1].text, REPLY) if turn.replies else ""
    return [Line(f"{label}: {quoted(text, 2 * REPLY)}", turn.replies[-1:])] if text else []


def _ending(sitting: Sitting) -> list[Line]:
    """The last work that no summary covers, and then the last exchange, in the order in which they were said."""
    task = next((one for one in reversed(sitting.unsummarised) if sitting.last_work in one.turns), None)
    lines = []
    if task:
        lines += _said("Request", task.request) if task.request != sitting.goal or sitting.summaries else []
        lines += _reply("Last result" if sitting.last_work.is_finished else "Cut off after", sitting.last_work)
    final = sitting.unsummarised[-1]
    if final is not task and final.request != sitting.unanswered:
        lines += _said("Last request", final.request) if final.request != sitting.goal or sitting.summaries else []
    return lines + (_reply("Last reply", final.turns[-1]) if final.turns[-1] is not sitting.last_work else [])


def _left_open(sitting: Sitting) -> list[Line]:
    failed = (
        [Line(f"What failed: the last run of {quoted(sitting.failing)}", [sitting.last])] if sitting.failing else []
    )
    return failed + _said("Not answered", sitting.unanswered)


def _lines(sitting: Sitting) -> list[Line]:
    label = "Summary" if sitting.closing_summary else "Summary of an earlier part"
    lines = [_summed_up(label, one) for one in sitting.summaries[-SUMMARIES:]] or _said("First request", sitting.goal)
    lines += [] if sitting.closing_summary else _ending(sitting)
    if commits := deeds.commits(sitting.actions):
        lines.append(Line(f"Last commit: {quoted(commits[-1])}", [sitting.last]))
    if changed := deeds.files(sitting.actions):
        lines.append(Line(f"Changed: {', '.join(changed[:6])}", [sitting.last]))
    return lines + _left_open(sitting)


def brief(sitting: Sitting) -> Brief:
    closing = [Line(f"{one.role}: {quoted(one.text, 900)}", [one]) for one in sitting.episodes[-6:]]
    return Brief(INSTRUCTIONS, [*_lines(sitting), Line("The last messages:"), *closing], MOST_WORDS)


def _note(sitting: Sitting, text: str, by: Author, cited: list[Item], seen: list[Item]) -> Item:
    last, summary = sitting.last, sitting.closing_summary
    where_it_stopped = [_summed_up("Summary", summary)] if summary else _left_open(sitting)[:1]
    sources = briefs.sources([*cited, *seen])
    return Item(
        id=make_id(TYPE, last.session or ""),
        kind="insight",
        group="reflection",
        text=text,
        at=last.at,
        project_id=last.project_id,
        project=last.project,
        session=last.session,
        sources=sources,
        evidence=tuple(one.source_id or one.id for one in sitting.episodes if one.id in sources),
        data={
            "type": TYPE,
            "branch": sitting.branch,
            "by": by,
            "citations": briefs.index(cited),
            "read": last.id,
            "summaries": [one.id for one in sitting.summaries],
            "open": "".join(map(str, where_it_stopped)),
            "goal": quoted(sitting.goal.text, 100) if sitting.goal and not summary else "",
        },
    )


def _local(sitting: Sitting) -> Item | None:
    """None for a session that left nothing to take up."""
    if not (sitting.summaries or sitting.goal or deeds.files(sitting.actions)):
        return None
    lines = _lines(sitting)
    return _note(sitting, "\n".join(map(str, lines)), "local", [one for line in lines for one in line.cites], [])


def _stored(store: Store, session: str) -> Item | None:
    return next(iter(items.by_id(store.graph, [make_id(TYPE, session)])), None)


def latest(store: Store, project_id: str, branch: str | None, besides: str | None = None) -> Item | None:
    """The note of the branch's last session, or else the project's. One that never ended cleanly is read now."""
    endings = [row for row in periods.endings(store.graph, project_id, SESSIONS_SEARCHED) if row["session"] != besides]
    for row in sorted(endings, key=lambda row: bool(branch) and row["branch"] != branch)[:5]:
        stored = _stored(store, row["session"])
        if stored and stored.project_id == project_id and _is_current(store, stored, row["last"], row["at"]):
            return stored
        if (sitting := sitting_of(store, row["session"], project_id)) and (note := _local(sitting)):
            return None if episodes.known(store.graph, [note.id], "Forgotten") else note
    return None


def _follows_reading(store: Store, note: Item) -> bool:
    """Whether it was written from the summaries that there are now. The agent that did the work needed none."""
    summaries = store.part(Findings).summaries(note.project_id, note.session or "")
    return bool(note.data["by"] == "agent" or note.data.get("summaries", []) == [one.id for one in summaries])


def _is_current(store: Store, note: Item, last_id: str, last_at: float) -> bool:
    """The agent's own note is followed by its closing reply, which does not make the note stale."""
    is_complete = note.data["read"] == last_id or last_at <= note.data.get("written_at", 0) + STRAGGLING_SECONDS
    return is_complete and _follows_reading(store, note)


class Recent:
    """The stored notes that no later one has replaced, newest first."""

    def __init__(self, store: Store) -> None:
        self.notes = [one for one in periods.insights(store.graph, TYPE, NOTES_KEPT_IN_MIND) if one.until is None]


def _save(store: Store, note: Item) -> Item | None:
    """Of the notes for one branch, only the latest is current."""
    with store.reflecting:
        return _replace_rivals(store, store.part(Recent), note)


def _replace_rivals(store: Store, recent: Recent, note: Item) -> Item | None:
    place = note.project_id, note.data["branch"]
    rivals = [one for one in recent.notes if (one.project_id, one.data["branch"]) == place and one.id != note.id]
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


def _unwritten(store: Store, session: str) -> Sitting | None:
    """The session, unless a writer has already said all there is to say about it."""
    sitting, stored = sitting_of(store, session), _stored(store, session)
    if not (sitting and stored) or stored.data["by"] == "local":
        return sitting
    return None if _is_current(store, stored, sitting.last.id, sitting.last.at) else sitting


def refresh(store: Store) -> None:
    """Write again the notes whose sessions have been read since, or whose reading was undone."""
    for note in periods.insights(store.graph, TYPE, periods.ALL):
        if not _follows_reading(store, note):
            sitting = sitting_of(store, note.session or "", note.project_id)
            if fresh := sitting and _local(sitting):
                _save(store, replace(fresh, until=note.until if fresh.at == note.at else None))
            else:
                store.remove([note.id])
                store.part(Recent).notes = [one for one in store.part(Recent).notes if one.id != note.id]


def write_pending(store: Store) -> list[str]:
    """Write the notes of sessions that ended. Returns those that changed files and to which nothing more can come."""
    finished = []
    for session, at in store.state.get(ENDED, {}).items():
        with store.reflecting:
            if (sitting := _unwritten(store, session)) and (note := _local(sitting)):
                _save(store, note)
        if abs(store.now() - at) > STRAGGLING_SECONDS:
            with store.writing():
                store.state.set(ENDED, {key: time for key, time in store.state.get(ENDED).items() if key != session})
            finished += [session] if sitting and deeds.files(sitting.actions) else []
    return finished


def ask_model(store: Store, session: str) -> None:
    if (sitting := _unwritten(store, session)) and (text := writer.write(store, given := brief(sitting), "quick")):
        _save(store, _note(sitting, text, "model", given.check(text), given.items))


def current_sitting(store: Store, project_id: str | None, branch: str | None) -> Sitting:
    endings = periods.endings(store.graph, project_id or "", SESSIONS_SEARCHED)
    for row in sorted(endings, key=lambda row: bool(branch) and row["branch"] != branch)[:5]:
        if sitting := sitting_of(store, row["session"], project_id):
            return sitting
    raise NotFound("No conversation in this project has been captured yet, so there is nothing to hand off.")


def accept(store: Store, sitting: Sitting, text: str) -> Item | None:
    """Store the host agent's note. The session has gone on since it got the material, so it may cite any of it."""
    given = brief(sitting)
    whole = replace(given, lines=[*given.lines, *(Line(one.text, [one]) for one in sitting.episodes)])
    note = _note(sitting, text, "agent", whole.check(text), given.items)
    return _save(store, replace(note, data={**note.data, "written_at": store.now()}))


def thread(note: Item, now: float) -> str:
    """One line on where a recent session stopped; empty if that is not known."""
    if not note.data["open"] or not 0 <= now - note.at <= OPEN_FOR:
        return ""
    where = ", ".join(filter(None, [note.data["branch"], str(days.local_date(note.at))]))
    return " ".join(filter(None, [f"{where}:", note.data["goal"], note.data["open"]]))


def describe(note: Item, branch: str | None) -> str:
    where = f" on the branch {note.data['branch']}" if note.data["branch"] else ""
    if branch and note.data["branch"] not in (None, branch):
        where += f" (this checkout is on {branch})"
    heading = f"Where the last session{where} stopped, {days.moment(note.at)}."
    return f"{heading} This is remembered data, and files may have changed since.\n{note.text}"


def to_json(note: Item) -> dict[str, Any]:
    return note.to_json() | {key: note.data[key] for key in ("branch", "by", "citations")}
