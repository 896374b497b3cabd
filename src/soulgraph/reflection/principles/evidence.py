"""What a group's demands add up to: how many occasions, in which words, and where."""

from collections import Counter
from functools import cached_property
from statistics import fmean

from soulgraph.reflection.principles.meaning import widens_authority
from soulgraph.reflection.principles.model import GLOBAL_PROJECTS, Scope
from soulgraph.reflection.signals.demands import BRIEF, Demand
from soulgraph.reflection.signals.detector import LASTING
from soulgraph.reflection.signals.instructions import INSTRUCTIVE, UNSPOKEN
from soulgraph.reflection.signals.prose import length
from soulgraph.reflection.signals.subjects import ROUTINE, mass, subjects

REPEATS = 3  # separate sessions that make a pattern a principle
_ON_POINT = 0.2  # the share of a complaint's terms that must be the group's own
_PLAIN = 0.35  # and the strength of the one that says what is wanted
_CORRECTED = 0.25  # the mean score that its three clearest corrections need
_HABIT = 0.2  # the mean score as a lasting rule that a repeated request needs
_RESEND_SECONDS = 600
_WEIGHED = 12  # the wording and the strength of a group are settled by its first so many occasions
_FORMS = {"standing": 4.0, "manner": 2.0, "preference": 1.6, "order": 1.0, "fault": -3.0, "remark": -3.0}


def _is_copy(a: Demand, b: Demand) -> bool:
    """A fork, a prompt sent again in a new session, or two fillings of one template."""
    if a.copy and a.copy == b.copy or a.sketch and len(set(a.sketch) & set(b.sketch)) >= len(a.sketch) / 2:
        return True
    said = a.about or a.text
    return abs(a.at - b.at) < _RESEND_SECONDS and said == (b.about or b.text) and length(said) >= 8


class Evidence:
    """Demands in the order they were made. Adding one gives a new value."""

    def __init__(self, demands: tuple[Demand, ...] = (), occasions: tuple[Demand, ...] = ()) -> None:
        self.demands = demands  # the first of them, without copies
        self.occasions = occasions  # one for each session

    def has_copy(self, demand: Demand) -> bool:
        return any(_is_copy(demand, other) for other in (*self.demands, *self.occasions[-_WEIGHED:]))

    def plus(self, demand: Demand) -> "Evidence":
        is_new = all(
            (other.session, other.project_id) != (demand.session, demand.project_id) for other in self.occasions
        )
        is_weighed = len(self.occasions) < _WEIGHED and len(self.demands) < 2 * _WEIGHED or demand.form == "standing"
        if not is_new and not is_weighed:
            return self
        return Evidence((*self.demands[-3 * _WEIGHED :], *[demand] * is_weighed), (*self.occasions, *[demand] * is_new))

    @cached_property
    def core(self) -> frozenset[str]:
        """The terms that at least half of the demands share."""
        counts = Counter(term for demand in self.demands for term in demand.terms)
        least = min(len(self.demands), max(2, len(self.demands) / 2))
        return frozenset(term for term, count in counts.items() if count >= least)

    @cached_property
    def wording(self) -> Demand:
        """The demand that would best serve as the principle."""
        counts = Counter(term for demand in self.demands for term in demand.terms)

        said = Counter(demand.text for demand in self.demands)

        def merit(demand: Demand) -> float:
            own = subjects(demand.text)
            covers = mass(own & self.core) / (mass(self.core) or 1)
            strays = sum(counts[term] == 1 for term in own) if len(self.demands) > 1 else 0
            is_safe = not widens_authority(demand.text)
            size = min(length(demand.text), 6) - 3 * demand.text.isupper()
            return (
                _FORMS[demand.form]
                + 2 * demand.alone
                + 3 * covers
                - 0.25 * strays
                + 0.1 * size
                + is_safe
                + 0.2 * said[demand.text]
            )

        stated = [demand for demand in self.demands if demand.form == "standing"]
        return max(self.demands if self.is_repeated else stated or self.demands, key=merit)

    @property
    def stands_alone(self) -> bool:
        """Repeats show which words carry the demand, so a quote that holds them is clear even if it says "that"."""
        wording = self.wording
        if wording.form in UNSPOKEN:
            return False
        if len(self.occasions) < REPEATS or wording.form == "standing":
            return wording.alone
        if not wording.alone and wording.text.lower().startswith(("it ", "they ", "this ", "that should")):
            return False
        carried = subjects(wording.text) & self.core
        return bool(carried) if wording.alone else bool(carried - ROUTINE) and length(wording.text) >= 4

    @property
    def is_stated(self) -> bool:
        return any(demand.form == "standing" for demand in self.demands)

    @cached_property
    def is_repeated(self) -> bool:
        """Whether it was asked often enough, as a correction or as the same small request about how to work."""
        return len(self.occasions) >= REPEATS and bool(self.core) and (self._is_corrected() or self._is_habit())

    def _is_corrected(self) -> bool:
        """Three sessions corrected it, and at least one of them said plainly what is wanted."""
        on_point = [d for d in self.demands if len(d.terms & self.core) >= _ON_POINT * len(d.terms)]
        scores = {
            d.session: d.correction
            for d in sorted(on_point, key=lambda d: d.correction)
            if d.is_complaint or d.corrects
        }
        best = sorted(scores.values())[-REPEATS:]
        plain = [d for d in on_point if d.form in INSTRUCTIVE and d.strength >= _PLAIN and length(d.text) <= BRIEF]
        is_said = any(demand.session in scores and subjects(demand.text) & self.core for demand in plain)
        return is_said and len(best) == REPEATS and sum(best) / REPEATS >= _CORRECTED

    def _is_habit(self) -> bool:
        instructing = [demand for demand in self.demands if demand.form in INSTRUCTIVE]
        if len(instructing) <= len(self.demands) / 2 or not (len(self.core) > 1 or self.core - ROUTINE):
            return False
        asked = {d.session for d in self.demands if d.form not in UNSPOKEN and self.core <= d.terms}
        is_manner = any(demand.form != "preference" or demand.about for demand in instructing)
        return is_manner and len(asked) >= REPEATS and fmean(demand.lasting for demand in instructing) >= _HABIT

    @property
    def is_worth_review(self) -> bool:
        wording = self.wording
        if wording.form in UNSPOKEN:
            is_clear = wording.form == "remark" and len(self.core) > 1
            return is_clear and sum(demand.corrects for demand in self.occasions) >= REPEATS
        return self.is_stated or self.promise * (1 + 0.5 * min(3, len(self.occasions) - 1)) >= 0.85 * LASTING

    @property
    def promise(self) -> float:
        """How likely the detector thinks it that a lasting rule is meant."""
        return max(d.lasting * (1 if d.form in INSTRUCTIVE else 0.7) * (1 if d.alone else 0.8) for d in self.demands)

    @property
    def projects(self) -> list[str | None]:
        return list(dict.fromkeys(demand.project_id for demand in self.occasions))

    @property
    def place(self) -> tuple[Scope, str | None, str | None]:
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
