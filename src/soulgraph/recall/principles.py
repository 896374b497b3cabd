"""Which principles to put in front of the agent, at the start of a session and for each prompt."""

from collections.abc import Collection, Iterable

from soulgraph.core.ids import make_id
from soulgraph.core.items import Principle
from soulgraph.core.times import day
from soulgraph.recall.marks import MemoryMarks
from soulgraph.reflection import context_budget
from soulgraph.reflection.findings import Findings, Retirement
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.relevance import cues_of
from soulgraph.reflection.signals.demands import folder_of
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.store.store import Store

MOST = 20
# With a project's id, the state key for the shared rules that each instruction file lists, as digests.
LISTED = "shared:listed:"
# Characters of principles for one prompt: a little for "commit it", more for a prompt that covers more ground.
_BUDGET, _PER_TERM, _MOST_BUDGET = 330, 30, 2000
_HEADING = "How this person wants you to work, from earlier sessions. What they ask now comes first."


def _in_folder(principle: Principle, folder: str | None) -> bool:
    return not principle.directory or f"{folder}/".startswith(f"{principle.directory}/")


def to_tell(store: Store, project_id: str | None, as_of: float | None = None) -> list[Principle]:
    """The principles in force in a project, without those that the person has muted."""
    marks = store.cached(MemoryMarks)
    return [one for one in store.cached(PrincipleCache).in_force(project_id, as_of) if not marks.of(one)]


def relevant(
    store: Store, prompt: str, project_id: str | None, cwd: str | None = None, as_of: float | None = None
) -> list[Principle]:
    """The live principles in scope that bear on this prompt, the most relevant first."""
    in_force = to_tell(store, project_id, as_of)
    terms = subjects(prompt[:2000]) if in_force else None
    if not terms:
        return []
    folder = folder_of(cwd, store.projects.get(project_id or ""))
    scored = []
    for principle in in_force:
        if principle.origin == "file":  # the agent has read its rule files. A reminder repeats one at the action itself
            continue
        is_named = bool(principle.directory) and subjects((principle.directory or "").split("/")[-1]) <= terms
        # The agent was given frameworks at the session's start, so one must match closely to be repeated.
        needed = 1.5 if principle.origin in ("framework", "starter") else 1
        if (is_named or _in_folder(principle, folder)) and (relevance := cues_of(principle).score(terms)) >= needed:
            scored.append((relevance + principle.confidence / 100, principle))
    scored.sort(key=lambda pair: -pair[0])
    return list(_fitting((one for _, one in scored), min(_MOST_BUDGET, _BUDGET + _PER_TERM * len(terms))))


def sources_of_retracted(store: Store, as_of: float | None) -> set[str]:
    """The episodes behind the principles that the person has since taken back."""
    findings = store.cached(Findings)
    versions = (one.as_of(as_of) for one in store.cached(PrincipleCache).ever_live)
    ended = (one for one in versions if one and one.status == "deprecated")
    retracted = (one for one in ended if any(isinstance(each, Retirement) for each in findings.about(one.id)))
    return {source for one in retracted for source in one.sources}


def session_start_block(
    store: Store, project_id: str | None, cwd: str | None = None, agent_files: Collection[str] = ()
) -> str:
    """Return the block of principles for the start of a session.

    It leaves out rules from files, which the agent reads itself, and frameworks, which `soul.context` adds. A shared
    rule is left out if one of the `agent_files` lists it. Those are the agent's names for a rule file, or CLAUDE.md.
    """
    listed = store.state.get(f"{LISTED}{project_id}", {})
    loaded = {key for name in agent_files or ["CLAUDE.md"] for key in listed.get(name, ())}
    folder = folder_of(cwd, store.projects.get(project_id or ""))
    ours = [
        principle
        for principle in to_tell(store, project_id)
        if (principle.origin in ("learned", "person", "agent") or principle.shared)
        and _in_folder(principle, folder)
        and make_id(principle.directory or "", principle.text) not in loaded
    ]
    ours.sort(key=lambda principle: (-principle.confidence, -principle.at))
    chosen = _fitting(ours, context_budget.for_principles(store.settings) - len(_HEADING) - 60)  # 60 for the tags
    if not chosen:
        return ""
    return context_budget.block("principles", "\n".join([_HEADING, *(f"- {line(one)}" for one in chosen)]))


def _fitting(principles: Iterable[Principle], room: int) -> list[Principle]:
    """Take principles in order, skipping any that does not fit in the `room` characters that are left."""
    chosen: list[Principle] = []
    for principle in principles:
        if len(chosen) == MOST:
            break
        if (size := len(line(principle)) + 3) <= room:  # with its bullet and line break
            chosen.append(principle)
            room -= size
    return chosen


def line(principle: Principle) -> str:
    """One principle as the agent reads it, without a bullet."""
    notes = [f"in {principle.directory}/"] if principle.directory else []
    if principle.status == "mature":
        sessions = min(len(principle.sources), principle.sessions)
        how = "from their edits" if principle.worded_by == "edit" else "said"
        when = f"in {sessions} sessions" if sessions > 1 else day(principle.at)
        notes.append(f"unconfirmed, {how} {when}" if principle.sources else "unconfirmed")
    if principle.shared:
        notes.append("the team's rule")
    if principle.retraction:
        notes.append("they may have taken this back")
    return f"{principle.text} ({'; '.join(notes)})" if notes else principle.text
