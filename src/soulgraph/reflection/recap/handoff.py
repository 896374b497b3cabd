"""The note that a session leaves for the next one on its branch."""

from dataclasses import replace
from typing import Any

from soulgraph.config.errors import NotFound
from soulgraph.graph import episodes, items, periods
from soulgraph.graph.model import Item, make_id
from soulgraph.reflection import briefs, days, writer
from soulgraph.reflection.briefs import Author, Brief, Line
from soulgraph.reflection.recap import deeds
from soulgraph.reflection.recap.quotes import quoted
from soulgraph.reflection.recap.sitting import Quote, Sitting, sittings
from soulgraph.store.store import Store

TYPE = "handoff"
ENDED = "handoff:ended"  # sessions that have ended, each with the time, until their notes are written
STRAGGLING_SECONDS = 120  # a session's last reply can reach its transcript after it ends
LATEST_MESSAGES = 60  # with all of its prompts, what is read of a session
SESSIONS_SEARCHED = 40
NOTES_KEPT_IN_MIND = 200
OPEN_FOR = 7 * days.DAY
MOST_WORDS = 200
INSTRUCTIONS = (
    "Write a handoff note for the agent that will take up this work in a new session. Use four short lines: Goal, "
    "Last result, What failed (leave it out if nothing did) and Next step. Keep to 120 words."
)


def sitting_of(store: Store, session: str) -> Sitting | None:
    spoken = periods.conversation(store.graph, session, LATEST_MESSAGES)
    recent = spoken[-LATEST_MESSAGES:]
    found = sittings(store.graph, spoken, start=recent[0].at) if spoken else []
    return max(found, key=lambda sitting: sitting.last.at, default=None)


def _said(label: str, quote: Quote | None, most: int = 260) -> list[Line]:
    return [Line(f"{label}: {quoted(quote.text, most)}", [quote.episode])] if quote else []


def _lines(sitting: Sitting) -> list[Line]:
    lines = _said("Goal", sitting.goal)
    lines += _said("Latest request", sitting.latest_request) if sitting.latest_request != sitting.goal else []
    lines += _said("Last result", sitting.result)
    if commits := deeds.commits(sitting.actions):
        lines.append(Line(f"Last commit: {quoted(commits[-1])}", [sitting.last]))
    if changed := deeds.files(sitting.actions):
        lines.append(Line(f"Changed: {', '.join(changed[:6])}", [sitting.last]))
    if sitting.failing:
        lines.append(Line(f"What failed: the last run of {quoted(sitting.failing)}", [sitting.last]))
    if sitting.failure != sitting.result:
        lines += _said("What failed", sitting.failure)
    if sitting.last.role == "user":
        lines += _said("Next step, asked for and not answered", sitting.next_step)
    else:
        lines += _said("Next step", sitting.next_step)
    return lines + [line for quote in sitting.put_off[-2:] for line in _said("Put off", quote)]


def brief(sitting: Sitting) -> Brief:
    closing = [Line(f"{one.role}: {quoted(one.text, 900)}", [one]) for one in sitting.episodes[-6:]]
    return Brief(INSTRUCTIONS, [*_lines(sitting), Line("The last messages:"), *closing], MOST_WORDS)


def _note(sitting: Sitting, text: str, by: Author, cited: list[Item], seen: list[Item]) -> Item:
    last = sitting.last
    return Item(
        id=make_id(TYPE, last.session or ""),
        kind="insight",
        group="reflection",
        text=text,
        at=last.at,
        project_id=last.project_id,
        project=last.project,
        session=last.session,
        sources=briefs.sources([*cited, *seen]),
        evidence=tuple(dict.fromkeys(one.source_id or one.id for one in [*cited, *seen])),
        data={
            "type": TYPE,
            "branch": sitting.branch,
            "by": by,
            "citations": briefs.index(cited),
            "read": last.id,
            "open": next((str(line) for line in _lines(sitting) if line.text.startswith(("What failed", "Next"))), ""),
            "goal": quoted(sitting.goal.text, 100) if sitting.goal else "",
        },
    )


def _local(sitting: Sitting) -> Item | None:
    """None for a session that left nothing to take up."""
    if not (sitting.goal or deeds.files(sitting.actions)):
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
        if stored and _is_current(stored, row["last"], row["at"]):
            return stored
        if (sitting := sitting_of(store, row["session"])) and (note := _local(sitting)):
            return None if episodes.known(store.graph, [note.id], "Forgotten") else note
    return None


def _is_current(note: Item, last_id: str, last_at: float) -> bool:
    """The agent's own note is followed by its closing reply, which does not make the note stale."""
    return bool(note.data["read"] == last_id or last_at <= note.data.get("written_at", 0) + STRAGGLING_SECONDS)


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
    note = replace(note, until=min((one.at for one in rivals if one.at > note.at), default=None))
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
    if sitting and stored and stored.data["by"] != "local" and _is_current(stored, sitting.last.id, sitting.last.at):
        return None
    return sitting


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
        if sitting := sitting_of(store, row["session"]):
            return sitting
    raise NotFound("No conversation in this project has been captured yet, so there is nothing to hand off.")


def accept(store: Store, sitting: Sitting, text: str) -> Item | None:
    """Store the host agent's note. The session has gone on since it got the material, so it may cite any of it."""
    given = brief(sitting)
    whole = replace(given, lines=[*given.lines, *(Line(one.text, [one]) for one in sitting.episodes)])
    note = _note(sitting, text, "agent", whole.check(text), given.items)
    return _save(store, replace(note, data={**note.data, "written_at": store.now()}))


def thread(note: Item, now: float) -> str:
    """One line on what a recent session left open; empty if nothing."""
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
