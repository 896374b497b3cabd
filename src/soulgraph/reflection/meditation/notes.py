"""All that a day could be remembered for, as cited lines under their headings, the weightiest first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import batched

from soulgraph.graph import items, periods
from soulgraph.graph.model import Episode, Item
from soulgraph.reflection import days
from soulgraph.reflection.briefs import Line
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.recap import deeds, quotes
from soulgraph.reflection.recap.quotes import plural, quoted
from soulgraph.reflection.recap.sitting import MAIN_BRANCHES, Sitting, Task, sittings
from soulgraph.store.store import Store

EARLIER_DAYS = 14  # what a day is compared with
ENOUGH_PROMPTS = 15  # on both sides, before rates of correction are worth comparing
COMMITS_NAMED = 2  # beside the request that led to them
_BECAME = {"mature": "Became a principle", "rule": "Became a rule", "deprecated": "No longer a principle"}


@dataclass(frozen=True)
class Note(Line):
    at: float = 0
    project: str = ""  # where lines are grouped by project, and within it by branch
    branch: str = ""


def _place(sitting: Sitting) -> str:
    project, branch = sitting.last.project or "no project", sitting.branch
    return f"{project}, {branch}" if branch and branch not in MAIN_BRANCHES else project


def _clarity(decision: Item) -> float:
    """A decision whose wording alone makes it one is surer than one that only the classifier found."""
    return float(decision.data["firm"] + decision.data["confidence"] + min(quotes.substance(decision.text), 8) / 8)


@dataclass
class Day:
    store: Store
    date: date
    spoken: Sequence[Episode]

    @cached_property
    def sittings(self) -> list[Sitting]:
        return sittings(self.store.graph, self.spoken, *days.bounds(self.date))

    @cached_property
    def projects(self) -> dict[str | None, str]:
        """Names by id, the busiest first."""
        counts = Counter((one.project_id, one.project or "no project") for s in self.sittings for one in s.prompts)
        return dict(project for project, _ in counts.most_common())

    @cached_property
    def _derived(self) -> list[Item]:
        found = periods.between(self.store.graph, ("signal", "decision"), *days.bounds(self.date))
        return [item for item in found if item.project_id in self.projects]

    @cached_property
    def corrections(self) -> list[Item]:
        return [item for item in self._derived if item.kind == "signal" and item.data["type"] == "correction"]

    @cached_property
    def decisions(self) -> list[Item]:
        return [item for item in self._derived if item.kind == "decision" and not item.data.get("repeats")]

    @property
    def prompts(self) -> int:
        return sum(len(sitting.prompts) for sitting in self.sittings)

    def _within(self, item: Item) -> str:
        return f"{item.project}: " if len(self.projects) > 1 and item.project else ""

    def headline(self) -> str:
        done = [action for sitting in self.sittings for action in sitting.actions]
        counts = {"prompt": self.prompts, "commit": len(deeds.commits(done)), "changed file": len(deeds.files(done))}
        names = list(self.projects.values())
        where = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
        figures = ", ".join(plural(count, noun) for noun, count in counts.items() if count)
        return f"{self.date:%A} {self.date}: {plural(len(self.sittings), 'session')} in {where}; {figures}."

    def worked_on(self) -> Iterator[Note]:
        """Each session gets its say before any gets a second line, unless that line weighs much more."""
        ranked = []
        for sitting in self.sittings:
            tasks = sorted(sitting.tasks, key=lambda task: -task.weight)
            ranked += [(task.weight * 0.85**rank, sitting, task) for rank, task in enumerate(tasks)]
        told = [(task, _told(sitting, task)) for _, sitting, task in sorted(ranked, key=lambda entry: -entry[0])]
        yield from (note for _, note in told if note)
        for task, note in told:  # an agent left to itself gets much done on one request
            for more in batched(task.commits[COMMITS_NAMED:], COMMITS_NAMED + 1):
                if note:
                    yield replace(note, text=f"Also committed {_subjects(more)}", cites=task.episodes[-1:])

    def decided(self) -> Iterator[Note]:
        end = days.bounds(self.date)[1]
        kept = [one for one in self.decisions if not one.data.get("replaces") and (one.until or end) >= end]
        for one in sorted(kept, key=_clarity, reverse=True):
            if quotes.substance(one.text) >= 2:
                by_agent = " (the agent's choice)" if one.data["how"] == "agent" else ""
                yield Note(f"{self._within(one)}{quoted(one.text, 200)}{by_agent}", [one], one.at)

    def reversed(self) -> Iterator[Note]:
        for one in self.decisions:
            for old in items.by_id(self.store.graph, one.data.get("replaces", [])[:1]):
                then = days.local_date(old.at)
                when = "earlier that day" if then == self.date else f"from {then}"
                text = f"{self._within(one)}{quoted(one.text, 140)} replaces {quoted(old.text, 110)}, {when}."
                yield Note(text, [one, old], one.at)

    def corrected(self) -> Iterator[Note]:
        said = {episode.id: episode for episode in self.spoken}
        for one in sorted(self.corrections, key=lambda one: -one.data["confidence"] - bool(one.data.get("lasting"))):
            episode = said.get(one.sources[0]) if one.sources else None
            if episode and quotes.length(words := quotes.request(episode.own_words)) >= 4:
                yield Note(f"{self._within(one)}{quoted(words)}", [episode], one.at)

    def left_open(self) -> Iterator[Note]:
        """What the last session on each branch left behind, and what the person put off."""
        final = {(s.last.project_id, s.branch): s for s in sorted(self.sittings, key=lambda s: s.last.at)}
        for sitting in sorted(final.values(), key=lambda sitting: (not sitting.failing, -len(sitting.episodes))):
            place, last = _place(sitting), sitting.last
            if sitting.failing:
                yield Note(f"{place}: the last run of {quoted(sitting.failing, 80)} failed.", [last], last.at)
            if step := sitting.next_step:
                unanswered = " got no answer." if step.episode.role == "user" else ""
                yield Note(f"{place}: {quoted(step.text)}{unanswered}", [step.episode], last.at)
        for text, episode in (quote for sitting in self.sittings for quote in sitting.put_off):
            yield Note(f"{self._within(episode)}You put off: {quoted(text)}", [episode], episode.at)

    def against_earlier_days(self) -> Iterator[Note]:
        yield from self._principles()
        start = days.instant(self.date)
        tallies = periods.tallies(self.store.graph, start - EARLIER_DAYS * days.DAY, start)
        earlier = {row["project_id"]: row for row in tallies if row["project_id"] in self.projects}
        prompts, corrections = (int(sum(row[key] for row in earlier.values())) for key in ("prompts", "corrections"))
        if min(prompts, self.prompts) >= ENOUGH_PROMPTS and (corrections or self.corrections):
            yield Note(
                f"{len(self.corrections)} of {self.prompts} prompts read as corrections "
                f"({len(self.corrections) / self.prompts:.0%}), against {corrections / prompts:.0%} "
                f"in the {EARLIER_DAYS} days before."
            )
        if fresh := [name for key, name in self.projects.items() if key and key not in earlier]:
            yield Note(f"No work on {', '.join(fresh[:5])} in the {EARLIER_DAYS} days before.")
        branches = {(one.project_id, one.branch or "") for sitting in self.sittings for one in sitting.prompts}
        older = (branch for key, branch in branches if key in earlier and branch in earlier[key]["branches"])
        if carried := sorted(set(older) - set(MAIN_BRANCHES)):
            yield Note(f"Carried on from earlier days: {', '.join(carried[:5])}.")

    def _principles(self) -> Iterator[Note]:
        """Principles that changed on this day, and what had to be said again."""
        start, end = days.bounds(self.date)
        said = {episode.id for episode in self.spoken}
        for latest in verdicts.listed(self.store):
            times = (*latest.data["said_at"], *(change["at"] for change in latest.data["history"]))
            if not any(start <= at < end for at in times):
                continue
            now, before = latest.as_of(end), latest.as_of(start)
            if not now or not now.sources or (now.project_id and now.project_id not in self.projects):
                continue
            if now.status in _BECAME and now.status != (before and before.status):
                if now.is_live or (before and before.is_live):
                    yield Note(f"{_BECAME[now.status]}: {quoted(now.text)}", [now])
            elif before and before.sources and now.status != "rejected" and said.intersection(now.sources):
                first = days.local_date(now.data["said_at"][0])
                yield Note(f"Said again, first on {first}: {quoted(now.text)}", [now])

    def sections(self) -> dict[str, list[Note]]:
        return {
            "Worked on": list(self.worked_on()),
            "Decided": list(self.decided()),
            "Reversed": list(self.reversed()),
            "Corrected": list(self.corrected()),
            "Left open": list(self.left_open()),
            "Against earlier days": list(self.against_earlier_days()),
        }


def _subjects(commits: Sequence[str]) -> str:
    return ", ".join(quoted(subject, 90) for subject in commits)


def _told(sitting: Sitting, task: Task) -> Note | None:
    """What was asked, then the commits that came of it or else the agent's own account."""
    parts, cited = [], []
    if task.request:
        parts.append(quoted(task.request.text, 140))
        cited.append(task.request.episode)
    if task.commits:
        more = f" and {len(task.commits) - COMMITS_NAMED} more" if len(task.commits) > COMMITS_NAMED else ""
        parts.append(f"committed {_subjects(task.commits[:COMMITS_NAMED])}{more}")
        cited.append(task.episodes[-1])
    elif task.result and (task.request or deeds.files(task.actions)):
        parts.append(quoted(task.result.text, 150))
        cited.append(task.result.episode)
    elif changed := deeds.files(task.actions):
        parts.append(f"changed {', '.join(changed[:3])}")
        cited.append(task.episodes[-1])
    if not parts:
        return None
    branch = task.episodes[-1].branch or ""
    project = sitting.last.project or "no project"
    return Note(" → ".join(parts), cited, cited[0].at, project, "" if branch in MAIN_BRANCHES else branch)
