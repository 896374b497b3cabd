"""What soulgraph writes in each soul file. Any agent may read them, so isolated projects stay out."""

from collections.abc import Callable
from itertools import islice

from soulgraph.cognition.briefs import cite
from soulgraph.cognition.daydream import seeds
from soulgraph.cognition.frameworks import repository, tensions, tiers
from soulgraph.cognition.meditation import insights
from soulgraph.cognition.recap import handoff
from soulgraph.cognition.recap.quotes import plural, quoted
from soulgraph.cognition.soul.page import KEY
from soulgraph.core import days
from soulgraph.core.items import Item, Principle
from soulgraph.reflection.principles import trends, verdicts
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

MOST_LINES = 60
_WARNING = "<!-- soulgraph generates this file and overwrites any change to it. -->"
TEMPLATES = {
    "SOUL": "# Soul\n\n<!-- Who you are and how you like to work. What you write here starts every session. -->",
    "SHADOW": "# Shadow\n\n<!-- The agent's blind spots. What you write here starts every session. -->",
    "STORY": "# Story\n\n<!-- The timeline of your work together. Each meditation adds a line. -->",
    "CORRECTIONS": (
        "# Corrections\n\n<!-- The principles in force. A new list item becomes a rule for every project. "
        "Editing a line rewords its principle, and deleting it rejects it. -->"
    ),
}


def _shared[T: Item](store: Store, found: list[T]) -> list[T]:
    return Visibility.shared(store).shown(found)


def has_real_repeats(principle: Principle) -> bool:
    """Whether the principle's count of repeats can be trusted: it is in force, or a model has read it.

    Without a model's reading, prompts that only share words can be grouped as one.
    """
    return principle.is_live or (principle.status == "candidate" and principle.details is not None)


def _shadow(store: Store) -> dict[str, str]:
    hidden = {store.graph.project_names[key] for key in Visibility.shared(store).hidden}
    known = {one.id: one for one in _shared(store, verdicts.listed(store)) if has_real_repeats(one)}
    lines = {}
    for row in trends.patterns_of(store, known):
        if (principle := known.get(row["principle"] or "")) and row["project"] not in hidden:
            sessions = plural(row["sessions"], "session")
            lines[row["id"][:KEY]] = f"{principle.text.rstrip('.')}. Said in {sessions} ({row['stage']})."
    return dict(islice(lines.items(), MOST_LINES))


def _story(store: Store) -> dict[str, str]:
    told = reversed(_shared(store, insights.listed(store, MOST_LINES)))
    return {insight.id[:KEY]: f"{insight.gist} {cite(insight)}" for insight in told}


def _corrections(store: Store) -> dict[str, str]:
    lines = {}
    for one in _shared(store, verdicts.listed(store)):
        if one.is_live and one.origin not in repository.ORIGINS:
            where = "/".join(filter(None, [one.project, one.directory])) or "everywhere"
            standing = where if one.status == "rule" else f"{where}, unconfirmed"
            why = f"; why: {one.details.because.rstrip('.')}" if one.details and one.details.because else ""
            lines[one.id[:KEY]] = f"{one.text} _({standing}{why})_"
    return lines


# For the files that the person also writes in: the functions that make the generated lines, by key.
LINES: dict[str, Callable[[Store], dict[str, str]]] = {"SHADOW": _shadow, "STORY": _story, "CORRECTIONS": _corrections}


def _document(title: str, sections: dict[str, list[str]], empty: str) -> str:
    parts = [
        "\n".join([f"## {heading}\n", *(f"- {line}" for line in lines)]) for heading, lines in sections.items() if lines
    ]
    return "\n\n".join([f"# {title}", _WARNING, *(parts or [empty])]) + "\n"


def _tensions(store: Store) -> list[str]:
    found = tensions.find(store) if store.settings.cognition.tensions else []
    return [
        f"{quoted(one.earlier.text)} and {quoted(one.later.text)} {one.reason}"
        for one in found
        if Visibility.shared(store).hidden.isdisjoint((one.earlier.project_id, one.later.project_id))
    ]


def state(store: Store) -> str:
    known = _shared(store, verdicts.listed(store))
    counts = {status: sum(one.status == status for one in known) for status in ("rule", "mature", "candidate")}
    totals = f"{counts['rule']} approved, {counts['mature']} in force but unconfirmed, {counts['candidate']} proposed."
    notes = _shared(store, store.cached(handoff.RecentHandoffs).notes)
    stopped = [f"{one.project}, {line}" for one in notes if (line := handoff.stopping_point(one, store.now()))]
    sections = {
        "Latest meditation": [f"{one.gist} {cite(one)}" for one in _shared(store, insights.listed(store, 5))[:1]],
        "Where sessions stopped": stopped[:10],
        "Principles": [totals] if any(counts.values()) else [],
        "Tensions to settle": _tensions(store),
        "Seeds to keep or drop": [
            f"{days.local_date(seed.at)}: {seeds.gist(seed)} {cite(seed)}"
            for seed in _shared(store, seeds.listed(store, "new"))[:10]
        ],
    }
    return _document("State", sections, "Nothing yet. It fills in as you work.")


def frameworks(store: Store) -> str:
    found = _shared(store, repository.listed(store))
    sections = {
        stage.capitalize(): [
            f"{one.text} ({repository.summary(one)}) {cite(one)}" for one in found if repository.stage(one) == stage
        ]
        for stage in ("validated", "observed", "hypothesis", "merged", "retired")
    }
    deep = tiers.thresholds(store)["deep"]
    empty = f"None yet. Deep reflection looks for them every {deep} signals; `soulgraph init --starter` adds a few."
    return _document("Frameworks", sections, empty)


GENERATED: dict[str, Callable[[Store], str]] = {"STATE": state, "FRAMEWORKS": frameworks}
