"""The candidate lines for a day's meditation: cited notes under headings, the most important first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import batched

from soulgraph.cognition.briefs import CitedLine
from soulgraph.cognition.recap import action_summary, quotes
from soulgraph.cognition.recap.quotes import plural, quoted
from soulgraph.cognition.recap.session_summary import MAIN_BRANCHES, SUMMARY, SessionPart, SessionTask, session_parts_of
from soulgraph.core import days
from soulgraph.core.items import CorrectionSignal, Decision, Episode, Fact, Item, only
from soulgraph.graph import items, periods
from soulgraph.reflection.findings import Correction, Findings, to_item
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.signals.marks import CorrectionMarks
from soulgraph.store.store import Store

EARLIER_DAYS = 14  # what a day is compared with
ENOUGH_PROMPTS = 15  # needed on the day and in the earlier days, before their rates of correction are compared
COMMITS_NAMED = 2  # commits listed beside the request that led to them
_BECAME = {"mature": "Became a principle, unconfirmed", "rule": "Became a rule", "deprecated": "No longer a principle"}


@dataclass(frozen=True)
class Note(CitedLine):
    """A line that a meditation may include."""

    at: float = 0
    project: str = ""  # where lines are grouped by project, and within it by branch
    branch: str = ""
    is_read: bool = False  # the text is a model's sentence, not a quote


def _place_label(part: SessionPart) -> str:
    project, branch = part.last.project or "no project", part.branch
    return f"{project}, {branch}" if branch and branch not in MAIN_BRANCHES else project


def _is_read(item: Item) -> bool:
    return isinstance(item, Fact) or (isinstance(item, Decision) and item.is_read)


def _item_text(item: Item, most: int) -> str:
    """Return the item's text, in quotation marks unless a model wrote it."""
    return quotes.one_line(item.text, 2 * most) if _is_read(item) else quoted(item.text, most)


def _project_and_branch(part: SessionPart, branch: str | None) -> tuple[str, str]:
    """The project and the branch that a line about this session is listed under."""
    return part.last.project or "no project", branch if branch and branch not in MAIN_BRANCHES else ""


@dataclass
class Day:
    """One day's conversations, and the notes that can be made of them under each heading."""

    store: Store
    date: date
    spoken: Sequence[Episode]

    @cached_property
    def parts(self) -> list[SessionPart]:
        return session_parts_of(self.store, self.spoken, *days.bounds(self.date))

    @cached_property
    def projects(self) -> dict[str | None, str]:
        """Names by id, the busiest first."""
        prompts = (prompt for part in self.parts for prompt in part.prompts)
        counts = Counter((prompt.project_id, prompt.project or "no project") for prompt in prompts)
        return dict(project for project, _ in counts.most_common())

    @cached_property
    def _derived(self) -> list[Item]:
        found = periods.between(self.store.graph, ("signal", "decision", "fact", "lesson"), *days.bounds(self.date))
        return [item for item in found if item.project_id in self.projects]

    @cached_property
    def corrections(self) -> list[Episode]:
        """The prompts that a model or the person judged to be corrections. The detector's guesses are left out."""
        found = {key for one in only(CorrectionSignal, self._derived) for key in one.sources}
        marked = self.store.cached(CorrectionMarks).by_episode
        return [one for one in self.spoken if one.id in found and (one.is_read or one.id in marked)]

    @property
    def is_read(self) -> bool:
        return all(prompt.read == "whole" for part in self.parts for prompt in part.prompts)

    @cached_property
    def decisions(self) -> list[Decision]:
        return [one for one in only(Decision, self._derived) if not one.repeats]

    @property
    def prompts(self) -> int:
        return sum(len(part.prompts) for part in self.parts)

    def _project_prefix(self, item: Item) -> str:
        return f"{item.project}: " if len(self.projects) > 1 and item.project else ""

    def headline(self) -> str:
        done = [action for part in self.parts for action in part.actions]
        counts = {
            "prompt": self.prompts,
            "commit": len(action_summary.commits(done)),
            "changed file": len(action_summary.files(done)),
        }
        names = list(self.projects.values())
        where = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
        figures = ", ".join(plural(count, noun) for noun, count in counts.items() if count)
        return f"{self.date:%A} {self.date}: {plural(len(self.parts), 'session')} in {where}; {figures}."

    def worked_on(self) -> Iterator[Note]:
        """Yield notes on summaries and tasks, by weight, and then on further commits.

        A task's weight is discounted by its rank in its session, so that one session does not fill the page.
        """
        ranked: list[tuple[float, Note]] = []
        commits = []
        for part in self.parts:
            for summary in part.summaries:
                covered = set(summary.covers)
                weight = sum(task.weight for task in part.tasks if any(one.id in covered for one in task.episodes))
                text, place = quotes.one_line(summary.text, SUMMARY), _project_and_branch(part, part.branch)
                ranked.append((weight, Note(text, [to_item(summary)], summary.at, *place, is_read=True)))
            for rank, task in enumerate(sorted(part.unsummarised, key=lambda task: -task.weight)):
                if note := _task_note(part, task):
                    ranked.append((task.weight * 0.85**rank, note))
                    commits += [  # an agent left to itself gets much done on one request
                        replace(note, text=f"Also committed {_subjects(more)}", cites=task.episodes[-1:])
                        for more in batched(task.commits[COMMITS_NAMED:], COMMITS_NAMED + 1)
                    ]
        yield from (note for _, note in sorted(ranked, key=lambda entry: -entry[0]))
        yield from commits

    def _lasted(self, item: Item) -> bool:
        """Whether the item still held at the end of the day."""
        return item.until is None or item.until >= days.bounds(self.date)[1]

    def decided(self) -> Iterator[Note]:
        for one in sorted(self.decisions, key=lambda one: not _is_read(one)):
            if self._lasted(one) and not one.replaces:
                by_agent = " (the agent's choice)" if one.how == "agent" else ""
                yield Note(
                    f"{self._project_prefix(one)}{_item_text(one, 200)}{by_agent}", [one], one.at, is_read=_is_read(one)
                )

    def reversed(self) -> Iterator[Note]:
        for one in self.decisions:
            for old in items.by_id(self.store.graph, one.replaces[:1]):
                then = days.local_date(old.at)
                when = "earlier that day" if then == self.date else f"from {then}"
                text = f"{self._project_prefix(one)}{_item_text(one, 140)} (replaces, {when}: {_item_text(old, 110)})"
                yield Note(text, [one, old], one.at, is_read=_is_read(one))

    def learned(self) -> Iterator[Note]:
        """Lessons first, then facts."""
        for kind in ("lesson", "fact"):
            for one in self._derived:
                if one.kind == kind and self._lasted(one):
                    yield Note(f"{self._project_prefix(one)}{_item_text(one, 200)}", [one], one.at, is_read=True)

    def corrected(self) -> Iterator[Note]:
        for prompt in self.corrections:
            found = (one for one in self.store.cached(Findings).about(prompt.id) if isinstance(one, Correction))
            chosen = (quote.words for one in found for quote in one.quotes if quote.episode == prompt.id)
            if words := next(chosen, "") or quotes.opening(prompt.own_words):
                yield Note(f"{self._project_prefix(prompt)}{quoted(words)}", [prompt], prompt.at)

    def left_open(self) -> Iterator[Note]:
        """Yield the failing checks and unanswered requests of the last session on each branch."""
        final = {(s.last.project_id, s.branch): s for s in sorted(self.parts, key=lambda s: s.last.at)}
        for part in sorted(final.values(), key=lambda part: (not part.failing, -len(part.episodes))):
            place, last = _place_label(part), part.last
            if part.failing:
                yield Note(f"{place}: the last run of {quoted(part.failing, 80)} failed.", [last], last.at)
            if asked := part.unanswered:
                yield Note(f"{place}: {quoted(asked.text)} got no answer.", [asked.episode], last.at)

    def against_earlier_days(self) -> Iterator[Note]:
        yield from self._principles()
        start = days.instant(self.date)
        tallies = periods.tallies(self.store.graph, start - EARLIER_DAYS * days.DAY, start)
        earlier = {row["project_id"]: row for row in tallies if row["project_id"] in self.projects}
        prompts, corrections = (int(sum(row[key] for row in earlier.values())) for key in ("prompts", "corrections"))
        are_read = self.is_read and not any(row["unread"] for row in earlier.values())
        if are_read and min(prompts, self.prompts) >= ENOUGH_PROMPTS and (corrections or self.corrections):
            yield Note(
                f"{len(self.corrections)} of {self.prompts} prompts were corrections "
                f"({len(self.corrections) / self.prompts:.0%}), against {corrections / prompts:.0%} "
                f"in the {EARLIER_DAYS} days before."
            )
        if fresh := [name for key, name in self.projects.items() if key and key not in earlier]:
            yield Note(f"No work on {', '.join(fresh[:5])} in the {EARLIER_DAYS} days before.")
        branches = {(one.project_id, one.branch or "") for part in self.parts for one in part.prompts}
        older = (branch for key, branch in branches if key in earlier and branch in earlier[key]["branches"])
        if carried := sorted(set(older) - set(MAIN_BRANCHES)):
            yield Note(f"Carried on from earlier days: {', '.join(carried[:5])}.")

    def _principles(self) -> Iterator[Note]:
        """Principles that changed on this day, and what had to be said again."""
        start, end = days.bounds(self.date)
        said = {episode.id for episode in self.spoken}
        for latest in verdicts.listed(self.store):
            times = (*latest.said_at, *(version.at for version in latest.history))
            if not any(start <= at < end for at in times):
                continue
            now, before = latest.as_of(end), latest.as_of(start)
            if not now or not now.sources or (now.project_id and now.project_id not in self.projects):
                continue
            wording = quotes.one_line(now.text, 2 * quotes.QUOTE) if now.details else quoted(now.text)
            if now.status in _BECAME and now.status != (before and before.status):
                if now.is_live or (before and before.is_live):
                    yield Note(f"{_BECAME[now.status]}: {wording}", [now])
            elif before and before.sources and now.is_live and said.intersection(now.sources):
                first = days.local_date(now.said_at[0])
                yield Note(f"Said again, first on {first}: {wording}", [now])

    def sections(self) -> dict[str, list[Note]]:
        return {
            "Worked on": list(self.worked_on()),
            "Decided": list(self.decided()),
            "Reversed": list(self.reversed()),
            "Learned": list(self.learned()),
            "Corrected": list(self.corrected()),
            "Left open": list(self.left_open()),
            "Against earlier days": list(self.against_earlier_days()),
        }


def _subjects(commits: Sequence[str]) -> str:
    return ", ".join(quoted(subject, 90) for subject in commits)


def _task_note(part: SessionPart, task: SessionTask) -> Note | None:
    """Describe a task: what was asked, then its commits, or else the agent's reply, or else the changed files."""
    parts, cited = [], []
    if task.request:
        parts.append(quoted(task.request.text, 140))
        cited.append(task.request.episode)
    if task.commits:
        more = f" and {len(task.commits) - COMMITS_NAMED} more" if len(task.commits) > COMMITS_NAMED else ""
        parts.append(f"committed {_subjects(task.commits[:COMMITS_NAMED])}{more}")
        cited.append(task.episodes[-1])
    elif task.result and (task.request or action_summary.files(task.actions)):
        parts.append(quoted(task.result.text, 150))
        cited.append(task.result.episode)
    elif changed := action_summary.files(task.actions):
        parts.append(f"changed {', '.join(changed[:3])}")
        cited.append(task.episodes[-1])
    if not parts:
        return None
    return Note(" → ".join(parts), cited, cited[0].at, *_project_and_branch(part, task.episodes[-1].branch))
