"""The choice of which guessed principles are listed for review."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from soulgraph.reflection.principles.lifecycle import PrincipleState

_LISTED = 2.8  # a project lists this many guesses, times the square root of the number of its demands


class Guess(NamedTuple):
    """What is kept of a candidate that was never stated, in force or judged. The likeliest sorts first."""

    weakness: float
    at: float
    group: str
    project_id: str | None
    corrects: bool

    @classmethod
    def of(cls, group: str, state: PrincipleState) -> "Guess":
        total = state.total
        corrects = any(demand.corrects for demand in total.demands)
        return cls(-total.rule_likelihood, state.history[0].at, group, total.projects[0], corrects)


def listed(guesses: Mapping[str, Guess], sessions: Mapping[str | None, Counter[str | None]]) -> set[str]:
    """Return the groups of the guesses to list. `sessions` counts the demands of each session, by project."""
    by_project = defaultdict(list)
    for guess in guesses.values():
        # A single session is one task, and its instructions are about that task unless they correct the agent.
        if guess.corrects or len(sessions[guess.project_id]) > 1:
            by_project[guess.project_id].append(guess)
    room = {project: round(_LISTED * math.sqrt(sessions[project].total())) for project in by_project}
    return {guess.group for project, found in by_project.items() for guess in sorted(found)[: room[project]]}
