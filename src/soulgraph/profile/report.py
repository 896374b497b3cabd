"""Builds the profile's report from the store."""

import re
from collections.abc import Iterator
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from soulgraph.cognition.soul.contents import has_real_repeats
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import Pattern, Principle, only
from soulgraph.graph import items
from soulgraph.profile import claims, deep, wording
from soulgraph.profile.authority import grants_too_much
from soulgraph.profile.history import PUSHBACK, Prompt, covers, load
from soulgraph.profile.metrics import measure, recovery
from soulgraph.profile.quotes import LENGTH, Quoter
from soulgraph.profile.report_types import Gotcha, Metrics, ProfileReport
from soulgraph.profile.wording import count, of
from soulgraph.reflection.principles import verdicts
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.text.clipping import one_line

# With a shorter history, the report makes no claims from habits or figures: they could be due to one afternoon.
ENOUGH_SESSIONS, ENOUGH_PROMPTS = 5, 30
MOST_PRINCIPLES, MOST_REPEATS, MOST_LESSONS = 100, 10, 20


def time_zone(name: str) -> tzinfo:
    """From a name such as Europe/Oslo, or an offset such as +0900."""
    try:
        if offset := re.fullmatch(r"([+-])(\d\d)(\d\d)", name):
            sign = -1 if offset[1] == "-" else 1
            return timezone(sign * timedelta(hours=int(offset[2]), minutes=int(offset[3])))
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise SoulgraphError(f"{name[:40]!r} is not a time zone. Set TZ to a name such as Europe/Oslo.") from None


def report(store: Store, scope: str | None, zone_name: str) -> ProfileReport:
    def name_of(project_id: str | None) -> str:
        name = store.graph.project_names.get(project_id or "", "(no project)")
        return name if covers(store, scope, project_id) else "another project"

    zone = time_zone(zone_name)
    history, quoter = load(store, scope), Quoter(store, scope, zone)
    metrics = measure(history, zone, name_of)
    too_little = metrics.sessions < ENOUGH_SESSIONS or metrics.prompts < ENOUGH_PROMPTS
    notes: list[str] = []
    live = _principles(store, scope, notes)
    principles = [claims.of_principle(principle, quoter, name_of) for principle in live]
    found = [claim for claim in principles if not grants_too_much(claim.text)]
    if withheld := [str(claim.id) for claim in principles if claim not in found]:
        notes.append(f"Principles that would allow something destructive are left out: {', '.join(withheld)}.")
    if unconfirmed := sum(claim.basis == "unconfirmed" for claim in found):
        notes.append(f"Not confirmed yet: {count(unconfirmed, 'learned rule')}. `soulgraph review` goes through them.")
    if not scope and (isolated := len(Visibility.shared(store).hidden)):
        notes.append(f"Left out: {count(isolated, 'isolated project')}. `--project` makes a profile of one.")
    if not too_little:
        found += [*claims.of_habits(history, quoter, name_of), *deep.claims(store, scope, history, quoter)]
    surest_first = sorted(history.prompts, key=lambda prompt: (prompt.confidence, prompt.at), reverse=True)
    known = [prompt for prompt in surest_first if prompt.is_judged or prompt.stance not in PUSHBACK]
    return ProfileReport(
        day=quoter.day(store.now()),
        zone=zone_name,
        project=scope and name_of(scope),
        too_little=too_little,
        metrics=metrics,
        claims=found,
        decides=[] if too_little else list(claims.delegated(history, metrics, quoter, principles)),
        trust=[] if too_little else list(claims.trust(history, metrics, quoter)),
        gotchas=list(_gotchas(surest_first, metrics, quoter)),
        repeats=list(_repeats(store, scope, quoter)),
        lessons=list(_lessons(store, scope, quoter)),
        examples={
            stance: quoter.prompts(prompt for prompt in known if prompt.stance == stance)
            for stance in ("opening", "approval", *PUSHBACK)
        },
        notes=notes,
    )


def _principles(store: Store, scope: str | None, notes: list[str]) -> list[Principle]:
    """Return the principles in force that the profile shows. If there are too many, add a line to `notes`."""
    live = []
    for principle in verdicts.listed(store, project_id=scope):
        # The agent already reads the person's own files, and a starter says nothing about the person.
        is_learned = principle.origin not in ("file", "starter") or principle.sources
        is_covered = principle.project_id is None or covers(store, scope, principle.project_id)
        if principle.is_live and is_covered and is_learned:
            live.append(principle)
    if len(live) > MOST_PRINCIPLES:
        notes.append(f"These are the strongest {of(MOST_PRINCIPLES, len(live))} principles. The twin can look up all.")
    return live[:MOST_PRINCIPLES]


def _gotchas(prompts: list[Prompt], metrics: Metrics, quoter: Quoter) -> Iterator[Gotcha]:
    corrections = [prompt for prompt in prompts if prompt.category]
    for category, number in metrics.categories.items():
        if number >= claims.SESSIONS and category != "other":
            found = [prompt for prompt in corrections if prompt.category == category]
            cost = recovery(found)
            detail = f"{of(number, len(corrections))} corrections of a known kind."
            if cost.settled >= claims.SESSIONS:
                later = count(cost.median or 0, "prompt")
                detail += f" {cost.settled:,} were followed by an approval, a median of {later} later."
            title = wording.CATEGORIES.get(category, category)
            yield Gotcha(title=title, detail=detail, evidence=quoter.prompts(found, context=True))


def _repeats(store: Store, scope: str | None, quoter: Quoter) -> Iterator[Gotcha]:
    """Patterns that were corrections more than once, and that a model has read or that are in force."""
    known = {one.id: one for one in verdicts.listed(store) if has_real_repeats(one)}
    patterns = []
    for pattern in only(Pattern, items.select(store.graph, "pattern")):
        is_repeated = pattern.corrections > 1 and len(pattern.occasions) >= claims.SESSIONS
        if is_repeated and pattern.principle_id in known:
            is_covered = scope in pattern.projects if scope else all(covers(store, None, p) for p in pattern.projects)
            if is_covered:
                patterns.append(pattern)
    for pattern in sorted(patterns, key=lambda pattern: (-pattern.corrections, pattern.id))[:MOST_REPEATS]:
        occasions = pattern.occasions
        detail = f"Said in {count(len(occasions), 'session')}, last on {quoter.day(max(at for _, at in occasions))}."
        principle = known[pattern.principle_id]
        evidence = quoter.cite(pattern.sources[::-1][:12], about=pattern.text, exact=principle.quoted)
        yield Gotcha(title=one_line(principle.text, LENGTH), detail=detail, evidence=evidence)


def _lessons(store: Store, scope: str | None, quoter: Quoter) -> Iterator[Gotcha]:
    """Yield the newest lessons that still hold."""
    found = reversed(items.select(store.graph, "lesson", project_id=scope))
    current = [one for one in found if one.until is None and covers(store, scope, one.project_id)]
    for lesson in current[:MOST_LESSONS]:
        detail = ", ".join(filter(None, [quoter.day(lesson.at), lesson.project, lesson.id]))
        yield Gotcha(title=one_line(lesson.text, 600), detail=f"({detail})", evidence=[])
