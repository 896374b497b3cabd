"""What a session is told when it starts, beside the principles."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection

from soulgraph.cognition.frameworks import repository
from soulgraph.cognition.recap import handoff
from soulgraph.cognition.recap.quotes import quoted
from soulgraph.cognition.soul.files import SoulFiles
from soulgraph.core.items import Principle
from soulgraph.index import passages
from soulgraph.reflection import context_budget
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.updater import OPEN_TENSIONS
from soulgraph.store.store import Store

MOST_THREADS = MOST_TENSIONS = 3
MOST_FRAMEWORKS = 8
PIECE = 300  # characters; a longer line of the person's is split, so that its start can be kept without the rest


def _pieces(text: str) -> list[str]:
    lines = filter(str.strip, text[: context_budget.HOOK_CAP].split("\n"))
    return [piece.rstrip() for line in lines for piece in passages.split(line, PIECE)]


def _frameworks(store: Store, project_id: str | None, muted: Collection[str]) -> list[str]:
    """List the frameworks in force, and the starters, which the person asked for. Other hypotheses stay out."""
    shown = [
        one for one in repository.active(store) if (one.is_live or one.origin == "starter") and one.covers(project_id)
    ]
    return [f"- {one.text} ({_label(one)})" for one in shown if one.id not in muted][:MOST_FRAMEWORKS]


def _label(framework: Principle) -> str:
    if framework.status == "rule":
        return "approved"
    return "validated" if framework.is_live else "unproven"


def _tensions(store: Store, project_id: str | None) -> list[str]:
    here = {one.id: one for one in store.cached(PrincipleCache).in_force(project_id)}
    pairs = store.state.get(OPEN_TENSIONS, []) if store.settings.cognition.tensions else []
    found = [f"- {quoted(here[a].text)} and {quoted(here[b].text)}" for a, b in pairs if a in here and b in here]
    return found[:MOST_TENSIONS]


def _threads(store: Store, project_id: str | None, branch: str | None) -> list[str]:
    """List where the project's recent sessions stopped, this branch first."""
    notes = [
        note for note in store.cached(handoff.RecentHandoffs).notes if project_id and note.project_id == project_id
    ]
    lines = (
        handoff.stopping_point(note, store.now()) for note in sorted(notes, key=lambda note: note.branch != branch)
    )
    return [f"- {line}" for line in lines if line][:MOST_THREADS]


def text(
    store: Store,
    files: SoulFiles,
    project_id: str | None,
    *,
    beside: str,
    branch: str | None = None,
    threads: bool = True,
    muted: Collection[str] = (),
) -> str:
    """Return as much context as fits in the budget together with `beside`, the other text that is injected.

    Every section gets a line before any gets another. `muted` holds the ids of frameworks to leave out.
    """
    sections = {
        "From the person's SOUL.md:": _pieces(files.said("SOUL")),
        "Blind spots, from their SHADOW.md:": _pieces(files.said("SHADOW")),
        "Ways of working:": _frameworks(store, project_id, muted),
        "Principles that conflict, which the person has yet to settle:": _tensions(store, project_id),
        "Where earlier sessions stopped, in case the person returns to them:": (
            _threads(store, project_id, branch) if threads and store.settings.cognition.handoff else []
        ),
    }

    # A section's number for each line, in the order in which lines are admitted.
    ranked = sorted((rank, number) for number, lines in enumerate(sections.values()) for rank in range(len(lines)))

    def render(count: int) -> str:
        taken = Counter(number for _, number in ranked[:count])
        kept = []
        for number, (heading, lines) in enumerate(sections.items()):
            if taken[number]:
                kept += [heading, *lines[: taken[number]]]
        return context_budget.block("context", "\n".join(kept)) if kept else ""

    def is_too_long(count: int) -> bool:
        return not context_budget.fits(f"{beside}\n\n{render(count)}", store.settings)

    most_that_fit = bisect_left(range(1, len(ranked) + 1), True, key=is_too_long)
    return render(most_that_fit)
