"""A week's summary as one screen of text. Each list shows its first few entries, and names the command for the rest."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

import click

from soulgraph.cli.common import count, one_line, plain
from soulgraph.protocol.results.summary import Cost, Guarding, Memories, Recurrence, Week, Work

MOST = 2  # entries shown of a list
SHORT_ID = 8


def lines(week: Week) -> Iterator[str]:
    where, span = plain(week["project"] or "all projects"), f"{week['first_day']} to {week['last_day']}"
    is_one_project = bool(week["project"])
    body = [*_work(week["work"], is_one_project=is_one_project)]
    body += [*_changes(week), *_corrections(week), *_calls(week["guards"])]
    if not body and not _has_counts(week["memories"], week["cost"]):
        last = week["last_active_day"]
        earlier = f"The last active day was {last}: add `--as-of {last}` to see that week."
        yield f"Nothing happened in {where} from {span}. {earlier if last else 'Nothing earlier is stored.'}"
        return
    yield click.style(f"{where}, {span}", bold=True)
    if not week["work"]["sessions"]:
        last = week["last_active_day"]
        yield "No sessions." + (f" The last active day was {last}: add `--as-of {last}` to see it." if last else "")
    yield from body
    if week["routines"]:
        yield _heading("Often asked for", "`soulgraph routines save ID` makes one a slash command")
    yield from (_entry(one, f"in {one['sessions']} sessions") for one in week["routines"])
    yield from _memories(week["memories"])
    yield from _cost(week["cost"], is_one_project=is_one_project)
    yield click.style("`soulgraph show ID` shows any of these whole.", dim=True)


def _has_counts(memories: Memories | None, cost: Cost | None) -> bool:
    return bool(memories and (memories["given"] or memories["rules"])) or bool(
        cost and (cost["injected_tokens"] or cost["model_calls"])
    )


def _heading(title: str, text: str) -> str:
    return f"{click.style(title, bold=True)}: {text}"


def _entry(item: Mapping[str, Any], note: str = "") -> str:
    """Return an item's id, as much of its text as the terminal's width allows, and a note."""
    note = f" ({plain(note)})" if note else ""
    room = max(30, min(shutil.get_terminal_size((100, 24)).columns, 120) - SHORT_ID - len(note) - 5)
    return f"  {click.style(item['id'][:SHORT_ID], dim=True)}  {one_line(item['text'], room)}{note}"


def _listing(title: str, noun: str, found: Sequence[Mapping[str, Any]], command: str) -> Iterator[str]:
    if found:
        yield _heading(title, count(len(found), noun) + (f"; `soulgraph {command}` has all" if found[MOST:] else ""))
        yield from map(_entry, found[:MOST])


def _since(counted: Guarding | Memories | Cost) -> str:
    if not (since := counted["counted_since"]):
        return ""
    return f" (counted since {datetime.fromisoformat(since).astimezone():%Y-%m-%d %H:%M})"


def _work(work: Work, *, is_one_project: bool) -> Iterator[str]:
    if not work["sessions"]:
        return
    counts = (
        count(work["sessions"], "session"),
        count(work["prompts"], "prompt"),
        count(work["corrections"], "correction"),
    )
    yield _heading("Worked on", ", ".join(counts))
    for one in work["largest"]:
        notes = ["" if is_one_project else one["project"], count(one["commits"], "commit") if one["commits"] else ""]
        # Without a model's summary, the commits tell more than the opening request.
        text = one["text"] if one["is_summary"] else "; ".join(one["commit_subjects"]) or one["text"]
        yield _entry({**one, "text": text}, ", ".join(filter(None, notes)))


def _changes(week: Week) -> Iterator[str]:
    yield from _listing("Decided", "decision", week["decisions"], "decisions")
    yield from _listing("Learned", "rule", week["learned"], "principles")
    yield from _listing("Retired", "rule", week["retired"], "principles")


def _corrections(week: Week) -> Iterator[str]:
    def total(found: list[Recurrence]) -> str:
        return count(len(found), "correction") + ("; --json has all" if found[MOST:] else "")

    if week["recurring"]:
        yield _heading("Said again", total(week["recurring"]))
    for one in week["recurring"][:MOST]:
        yield _entry(one, f"in {one['said_in']} of {one['sessions']} sessions, {one['said_this_week']} this week")
        if step := one["next_step"]:
            yield f"{'':12}{'A guard can enforce it' if one['guard'] == 'proposed' else 'Make it a rule'}: `{step}`"
    if week["stopped"]:
        yield _heading("No longer said", total(week["stopped"]))
    for one in week["stopped"][:MOST]:
        before = one["sessions"] - one["sessions_since"]
        yield _entry(one, f"in {one['said_in']} of {before} sessions, then 0 of {one['sessions_since']}")


def _calls(guards: Guarding | None) -> Iterator[str]:
    if not guards or not (rules := guards["rules"]):
        return
    totals = (
        ("denied", sum(one["denied"] for one in rules), "call"),
        ("asked you about", sum(one["asked"] for one in rules), "call"),
        ("sent the agent back", sum(one["sent_back"] for one in rules), "time"),
    )
    done = ", ".join(f"{verb} {count(number, noun)}" for verb, number, noun in totals if number)
    yield _heading("Guards", done + _since(guards))
    yield from (_entry(one, count(one["denied"] + one["asked"] + one["sent_back"], "time")) for one in rules[:MOST])


def _memories(memories: Memories | None) -> Iterator[str]:
    if not memories:
        yield _heading("Given to agents", "not counted in this week")
        return
    given = f"{memories['given']:,} {'memory' if memories['given'] == 1 else 'memories'}"
    used = f", of which {memories['used']:,} visibly used" if memories["given"] else ""
    yield _heading("Given to agents", f"{count(memories['rules'], 'rule')} and {given}{used}{_since(memories)}")
    yield from (_entry(one, f"used {count(one['used'], 'time')}") for one in memories["most_used"][:1])


def _cost(cost: Cost | None, *, is_one_project: bool) -> Iterator[str]:
    if not cost:
        yield _heading("Cost", "not counted in this week")
        return
    calls = count(cost["model_calls"], "model call")
    if cost["model_calls"]:
        dollars = f", ${cost['model_dollars']:,.2f}" if cost["model_dollars"] else ""
        calls += f"{' for all projects' if is_one_project else ''} ({count(cost['model_tokens'], 'token')}{dollars})"
    yield _heading("Cost", f"{count(cost['injected_tokens'], 'injected token')} and {calls}{_since(cost)}")
    if cost["injected_at"]:
        parts = ", ".join(f"{occasion} {tokens:,}" for occasion, tokens in cost["injected_at"].items())
        yield f"  Estimated from characters: {parts}"
