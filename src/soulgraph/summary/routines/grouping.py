"""Finds the requests that recur, step for step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from soulgraph.core.times import day
from soulgraph.summary.routines.requests import Request, Step
from soulgraph.text.similarity import jaccard

FEWEST_SESSIONS = 3
FEWEST_DAYS = 2  # the same prompt in several sessions of one day is usually one task, started again
SAME_STEP = 0.5  # the share of their terms that two wordings of a step have in common
SAME_REQUEST = 0.75  # the share of a routine's steps that a prompt must ask for
ABOUT_NOTHING_ELSE = 0.75  # the share of a routine's wording that its recurring steps must make up


@dataclass(frozen=True, slots=True)
class Routine:
    wording: Request  # the prompt that best stands for all, since it asks for the routine and little else
    asked: Sequence[Request]  # oldest first

    @property
    def sessions(self) -> int:
        return _sessions(self.asked)


def routines_in(requests: Sequence[Request]) -> list[Routine]:
    """Return the routines, the most often asked for first. A prompt counts for one only: that with the most steps."""
    found: list[Routine] = []
    taken: set[str] = set()
    for one in sorted(_candidates(requests), key=_preference):
        asked = [request for request in one.asked if request.prompt.id not in taken]
        if one.wording.prompt.id not in taken and _recurs(asked):
            found.append(Routine(one.wording, asked))
            taken.update(request.prompt.id for request in asked)
    return sorted(found, key=lambda one: -one.sessions)


def is_same(a: Request, b: Request) -> bool:
    """Whether each of two requests asks for most of the steps of the other."""

    def share(ours: Request, theirs: Request) -> float:
        matched = [step for step in ours.steps if any(jaccard(step, other) >= SAME_STEP for other in theirs.steps)]
        return len(matched) / len(ours.steps)

    return min(share(a, b), share(b, a)) >= SAME_REQUEST


def _preference(one: Routine) -> tuple[int, int, int]:
    return -len(one.wording.steps), -one.sessions, len(one.wording.prompt.text)


def _candidates(requests: Sequence[Request]) -> Iterator[Routine]:
    """Yield each request that could be a routine's wording, with all the requests that ask for the same."""
    steps_by_term: dict[str, set[Step]] = defaultdict(set)
    positions_by_step: dict[Step, set[int]] = defaultdict(set)
    for position, request in enumerate(requests):
        for step in request.steps:
            positions_by_step[step].add(position)
            for term in step:
                steps_by_term[term].add(step)

    @cache
    def asking_for(step: Step) -> set[int]:
        related = {other for term in step for other in steps_by_term[term]}
        return {n for other in related if jaccard(step, other) >= SAME_STEP for n in positions_by_step[other]}

    for request in requests:
        askers = [asking_for(step) for step in request.steps]
        needed = SAME_REQUEST * len(askers)
        same = {n for n in set().union(*askers) if sum(n in found for found in askers) >= needed}
        usual = [step for step, found in zip(request.steps, askers, strict=True) if 2 * len(found & same) > len(same)]
        asked = [requests[n] for n in sorted(same)]
        if _recurs(asked) and request.share_of(usual) >= ABOUT_NOTHING_ELSE:
            yield Routine(request, asked)


def _sessions(asked: Sequence[Request]) -> int:
    return len({request.prompt.session for request in asked})


def _recurs(asked: Sequence[Request]) -> bool:
    return _sessions(asked) >= FEWEST_SESSIONS and len({day(one.prompt.at) for one in asked}) >= FEWEST_DAYS
