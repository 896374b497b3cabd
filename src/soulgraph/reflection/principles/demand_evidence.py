"""The evidence that a group's demands give for a principle: in how many sessions, in which words, and where."""

from collections import Counter
from functools import cached_property

from soulgraph.core.items import PrincipleScope
from soulgraph.reflection.principles.meaning import is_harmless
from soulgraph.reflection.signals.demands import Demand
from soulgraph.reflection.signals.detector import LASTING
from soulgraph.reflection.signals.subjects import mass, subjects
from soulgraph.text.sentences import word_count
from soulgraph.text.terms import ROUTINE

GLOBAL_PROJECTS = 3  # projects that make a principle global; in two, it holds in just those two
REPEATS = 3  # separate sessions that make a pattern a principle
_LEAST_MEAN_CORRECTION = 0.33  # the mean correction score that those sessions need
_LEAST_WORDING_CORRECTION = 0.3  # the correction score that a demand needs to serve as the wording
_BRIEF = 14  # words: a correction this short has no room for anything but its point
_RESEND_SECONDS = 600  # the same prompt within this time was sent again, and is no new evidence
_WEIGHED = 12  # a group's wording and strength are decided by the demands of this many first sessions


def _is_alike(a: Demand, b: Demand) -> bool:
    """Whether two demands come from long prompts that are much the same."""
    return bool(a.sketch) and len(set(a.sketch) & set(b.sketch)) >= len(a.sketch) / 2


def _is_copy(a: Demand, b: Demand) -> bool:
    """Whether two demands count as one: a forked session, a prompt sent again, or two uses of one template."""
    if (a.copy and a.copy == b.copy) or _is_alike(a, b):
        return True
    said = a.about or a.text
    return abs(a.at - b.at) < _RESEND_SECONDS and said == (b.about or b.text) and word_count(said) >= 8


class DemandEvidence:
    """An immutable summary of a group's demands, in the order they were made. `plus` returns a new one."""

    def __init__(self, demands: tuple[Demand, ...] = (), occasions: tuple[Demand, ...] = ()) -> None:
        self.demands = demands  # the early demands and the standing instructions, without copies
        self.occasions = occasions  # the first demand of each session

    def has_copy(self, demand: Demand) -> bool:
        return any(_is_copy(demand, other) for other in (*self.demands, *self.occasions[-_WEIGHED:]))

    def has_template_of(self, demand: Demand) -> bool:
        """Whether much the same long prompt was sent on another occasion, rather than forked or sent again."""
        others = (
            one for one in self.demands if one.session != demand.session and not (one.copy and one.copy == demand.copy)
        )
        return any(_is_alike(demand, one) and demand.at - one.at > _RESEND_SECONDS for one in others)

    def plus(self, demand: Demand) -> "DemandEvidence":
        """Return the evidence with this demand added, or this same object if the demand adds nothing."""
        is_new = all(
            (other.session, other.project_id) != (demand.session, demand.project_id) for other in self.occasions
        )
        is_early = len(self.occasions) < _WEIGHED and len(self.demands) < 2 * _WEIGHED
        is_weighed = is_early or demand.form == "standing"
        if not is_new and not is_weighed:
            return self
        demands, occasions = self.demands[-3 * _WEIGHED :], self.occasions
        if is_weighed:
            demands += (demand,)
        if is_new:
            occasions += (demand,)
        return DemandEvidence(demands, occasions)

    @cached_property
    def core(self) -> frozenset[str]:
        """The terms that at least half of the demands share."""
        counts = Counter(term for demand in self.demands for term in demand.terms)
        least = min(len(self.demands), max(2, len(self.demands) / 2))
        return frozenset(term for term, count in counts.items() if count >= least)

    @cached_property
    def wording(self) -> Demand:
        """The demand that would best serve as the principle."""

        def merit(demand: Demand) -> tuple[float, ...]:
            own = subjects(demand.text)
            fit = mass(own & self.core) - 0.2 * mass(own - self.core) + 0.1 * min(word_count(demand.text), 8)
            score = (1 if demand.instructs else 0) + demand.lasting + fit / 4
            return demand.form == "standing", self._can_be_principle(demand), score

        return max(self.demands, key=merit)

    def _can_be_principle(self, demand: Demand) -> bool:
        """Whether the demand's text could serve unchanged as the group's principle."""
        own = subjects(demand.text)
        is_the_point = demand.correction >= _LEAST_WORDING_CORRECTION and mass(own & self.core) >= mass(own) / 3
        is_meant = demand.form == "standing" or (
            demand.instructs and is_the_point and word_count(demand.text) <= _BRIEF
        )
        return is_meant and demand.alone and is_harmless(demand.text)

    @property
    def is_stated(self) -> bool:
        """Whether the person gave it as a standing instruction."""
        return any(demand.form == "standing" for demand in self.demands)

    @cached_property
    def is_repeated(self) -> bool:
        """Whether three sessions corrected one thing, and one of them said plainly what is wanted."""
        if len(self.occasions) < REPEATS or not (len(self.core) > 1 or self.core - ROUTINE):
            return False
        short = (one for one in self.demands if (one.is_complaint or one.edit) and one.terms & self.core)
        scores = {one.session: one.correction for one in sorted(short, key=lambda one: one.correction)}
        # If most sessions that raise the subject do not object, it is everyday work that sometimes goes wrong.
        mean = sum(scores.values()) / len({one.session for one in self.demands})
        return len(scores) >= REPEATS and mean >= _LEAST_MEAN_CORRECTION and self._can_be_principle(self.wording)

    @property
    def is_worth_review(self) -> bool:
        return self.rule_likelihood >= LASTING or self.is_repeated

    @cached_property
    def rule_likelihood(self) -> float:
        """How likely it is that a lasting rule is meant. Each further session that says it adds a little."""
        return max(demand.lasting for demand in self.demands) + 0.05 * min(3, len(self.occasions) - 1)

    @property
    def projects(self) -> list[str | None]:
        return list(dict.fromkeys(demand.project_id for demand in self.occasions))

    @property
    def place(self) -> tuple[PrincipleScope, str | None, str | None]:
        """The narrowest scope that spans the evidence, with its project and directory."""
        said = {demand.scope for demand in self.demands}
        projects = self.projects
        if "global" in said or projects == [None] or (len(projects) >= GLOBAL_PROJECTS and None in said):
            return "global", None, None
        folders = {demand.directory for demand in (*self.demands, *self.occasions)}
        # Where a session happened to be counts only when every one of several was there.
        is_shown = "directory" in said or len(self.occasions) >= REPEATS
        if is_shown and len(projects) == len(folders) == 1 and None not in folders and "project" not in said:
            return "directory", projects[0], folders.pop()
        return "project", next(filter(None, projects)), None
