"""Meditations as insights in the graph: one for each day, and one more for each isolated project in it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date

from soulgraph.cognition import briefs, writer
from soulgraph.cognition.briefs import Brief
from soulgraph.cognition.meditation import digest
from soulgraph.cognition.meditation.notes import Day
from soulgraph.core import days
from soulgraph.core.ids import make_id
from soulgraph.core.items import Author, Item, Meditation, only
from soulgraph.graph import items, periods
from soulgraph.protocol.results.cognition import MeditationJson
from soulgraph.reflection.findings import Finding, Findings
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

LOST = "meditation:lost"  # state key: the days whose meditations were deleted and must be written again
MOST_WORDS = 500
DIGEST_WORDS = 470  # leaves room for the last line
MATERIAL_WORDS = 1800
READ = "Quotes are your words or the agent's. The summaries, decisions and lessons are a model's reading."
UNREAD = "No model has read all of this day. `soulgraph learn` adds its summaries, lessons and corrections."
INSTRUCTIONS = (
    "Write a meditation on this day of a person's work with their coding agent, addressed to the person. Say what was "
    "worked on, decided, reversed, learned, corrected and left open, and what changed against earlier days. Draw the "
    "threads together: what do the corrections have in common, and what should the agent do differently? Leave out "
    "whatever the material does not show. Write 300 to 500 words of plain prose, and fewer if the day was thin."
)


def read(store: Store, day: date) -> list[Day]:
    """The day across projects, then each isolated project's day. Empty if nobody said anything."""
    shared = Visibility.shared(store)
    by_isolated_project = defaultdict(list)  # "" stands for all the projects that are not isolated
    for episode in periods.spoken(store.graph, *days.bounds(day)):
        by_isolated_project["" if shared.sees(episode.project_id) else episode.project_id].append(episode)
    found = (Day(store, day, spoken) for _, spoken in sorted(by_isolated_project.items()))
    return [one for one in found if one.parts]


def isolated_project(day: Day) -> str | None:
    """The id of the isolated project whose day this is. None for the day across projects."""
    project_id = next(iter(day.projects))
    return None if Visibility.shared(day.store).sees(project_id) else project_id


def _id(day: Day) -> str:
    return make_id("meditation", day.date.isoformat(), *filter(None, [isolated_project(day)]))


def _episodes_digest(day: Day) -> str:
    return make_id(*(episode.id for episode in day.spoken))


def _all_findings(store: Store) -> list[Finding]:
    """Oldest first."""
    return list(store.cached(Findings).by_id.values())


def _findings_digest(findings: Sequence[Finding], day: date, projects: Collection[str | None]) -> str:
    """Hash the ids of the findings of this day in these projects. The hash changes when one is added or undone."""
    first, last = (bisect_left(findings, at, key=lambda finding: finding.at) for at in days.bounds(day))
    found = [one.id for one in findings[first:last] if one.project_id is None or one.project_id in projects]
    return make_id(*found) if found else ""


def _matches_findings(insight: Meditation, findings: Sequence[Finding]) -> bool:
    day = date.fromisoformat(insight.day)
    return bool(insight.findings_digest == _findings_digest(findings, day, insight.projects))


def brief(day: Day) -> Brief:
    return Brief(INSTRUCTIONS, digest.page(day.headline(), day.sections(), MATERIAL_WORDS), MOST_WORDS)


def _save(day: Day, text: str, by: Author, cited: list[Item], seen: list[Item]) -> Meditation | None:
    """Store a meditation.

    A writer may have used an item in `seen` without citing it, so forgetting any of those removes the meditation too.
    """
    main = next(day.worked_on(), None)
    insight = Meditation(
        id=_id(day),
        text=text,
        at=day.spoken[-1].at,
        project_id=next(iter(day.projects)) if len(day.projects) == 1 else None,
        sources=briefs.sources([*cited, *seen, *(main.cites if main else ())]),
        day=day.date.isoformat(),
        by=by,
        citations=briefs.index(cited),
        projects=tuple(key for key in day.projects if key),
        episodes_digest=_episodes_digest(day),
        findings_digest=_findings_digest(_all_findings(day.store), day.date, day.projects),
        gist=f"{day.headline()} {main.text if main else ''}".strip(),
    )
    return briefs.save(day.store, insight)


def accept(day: Day, text: str) -> Meditation | None:
    """Store the host agent's meditation."""
    given = brief(day)
    return _save(day, text, "agent", given.check(text), given.items)


def _current_written(day: Day) -> Meditation | None:
    """Return the meditation by a model or the agent, unless the day's episodes or findings have changed since."""
    found = (one for one in only(Meditation, items.by_id(day.store.graph, [_id(day)])) if one.by != "local")
    complete = (one for one in found if one.episodes_digest == _episodes_digest(day))
    return next((one for one in complete if _matches_findings(one, _all_findings(day.store))), None)


def _save_digest(day: Day) -> Meditation | None:
    """Store a meditation made without a model: the day's notes, cut to a page."""
    lines = digest.page(day.headline(), day.sections(), DIGEST_WORDS)
    cited = [item for line in lines for item in line.cites]
    if not cited:
        day.store.remove([_id(day)])  # whatever an earlier meditation cited has been undone
        return None
    return _save(day, "\n".join([*map(str, lines), "", READ if day.is_read else UNREAD]), "local", cited, [])


def meditate(store: Store, day: date) -> list[Meditation]:
    with store.reflecting:
        return [insight for found in read(store, day) if (insight := _current_written(found) or _save_digest(found))]


def refresh(store: Store) -> None:
    """Write again the meditations whose days have been read since, or whose reading was undone. No model is asked."""
    findings = _all_findings(store)
    for day in {one.day for one in listed(store, periods.NO_LIMIT) if not _matches_findings(one, findings)}:
        meditate(store, date.fromisoformat(day))


def ask_model(store: Store, day: date) -> None:
    for found in read(store, day):
        if _current_written(found):
            continue
        given = brief(found)
        if given.items and (text := writer.write(store, given, "deep")):
            _save(found, text, "model", given.check(text), given.items)


def plan_rewrite(store: Store, forgotten: Sequence[Item]) -> None:
    """Record the days of the meditations that are about to be deleted, so that `restore` writes them again."""
    lost = {item.day for item in only(Meditation, forgotten)}
    store.state.set(LOST, sorted({*store.state.get(LOST, []), *lost}))


def restore(store: Store) -> None:
    while lost := store.state.get(LOST, []):
        with store.reflecting:
            meditate(store, date.fromisoformat(lost[0]))
            store.state.set(LOST, [day for day in store.state.get(LOST) if day != lost[0]])


def listed(store: Store, newest: int) -> list[Meditation]:
    return periods.meditations(store.graph, newest)


def to_json(insight: Meditation) -> MeditationJson:
    return {**insight.to_json(), "day": insight.day, "by": insight.by, "citations": insight.citations}
