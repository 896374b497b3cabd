"""Every figure of the profile. docs/profile.md defines them."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, timedelta, tzinfo

from soulgraph.profile.history import PUSHBACK, History, Plan, Prompt, ranked
from soulgraph.profile.report_types import Drift, Metrics, Offer, Plans, ProjectFigures, Recovery, Stances

MOST_PERIODS = 16  # columns that a chart can label
LONGEST_COST = 6  # higher recovery costs are counted with this one, as "6+"
# A verb has drifted when it was used this often, and its rate changed by this factor and by this many uses.
DRIFT_USES, DRIFT_FACTOR, DRIFT_GAP = 5, 1.5, 2
DRIFTS_SHOWN = 6


def measure(history: History, zone: tzinfo, name_of: Callable[[str | None], str]) -> Metrics:
    prompts = history.prompts
    times = [datetime.fromtimestamp(prompt.at, zone) for prompt in prompts]
    days = [time.date() for time in times]
    hours, weekdays = Counter(time.hour for time in times), Counter(day.weekday() for day in days)
    period = _period_namer(days[0], days[-1]) if days else date.isoformat
    periods = {day: period(day) for day in set(days)}
    by_period, by_project, plans = defaultdict(list), defaultdict(list), defaultdict(list)
    for prompt, day in zip(prompts, days, strict=True):
        by_period[periods[day]].append(prompt)
        by_project[prompt.project_id].append(prompt)
    for plan in history.plans:
        plans[period(datetime.fromtimestamp(plan.at, zone).date())].append(plan)
    recent = prompts[len(prompts) - len(prompts) // 4 :]
    drifts = _drifts(history, recent)
    slash_commands = history.total("slash")
    projects = [
        ProjectFigures(
            name=name_of(project_id),
            sessions=len({prompt.session for prompt in found}),
            prompts=len(found),
            replies=stances(found),
            checks=ranked(history.counts[project_id], "check"),
        )
        for project_id, found in by_project.items()
    ]
    offered, taken = sum(c.offered for c in history.choices), sum(c.taken for c in history.choices)
    return Metrics(
        sessions=history.sessions,
        prompts=len(prompts),
        active_days=len(periods),
        first_day=days[0].isoformat() if days else None,
        last_day=days[-1].isoformat() if days else None,
        opening_words=median([prompt.words for prompt in prompts if prompt.stance == "opening"]),
        reply_words=median([prompt.words for prompt in prompts if prompt.stance != "opening"]),
        interruptions=len(history.tagged.get("cut_in", ())),
        hours=[hours[hour] for hour in range(24)],
        weekdays=[weekdays[day] for day in range(7)],
        convergence=stances(prompts),
        convergence_over_time={name: stances(found) for name, found in by_period.items()},
        estimated_replies=sum(prompt.stance != "opening" and not prompt.is_judged for prompt in prompts),
        recovery=recovery(prompts),
        categories=ranked(Counter(prompt.category for prompt in prompts if prompt.category)),
        preceded_by={name: stances(found) for name, found in history.under("after").items()},
        plans=plan_figures(history.plans),
        plans_over_time={name: plan_figures(found) for name, found in plans.items()},
        verbs=_prompt_counts(history, "verb"),
        recent_prompts=len(recent),
        rising=[drift for change, drift in reversed(drifts) if change > 0][:DRIFTS_SHOWN],
        fading=[drift for change, drift in drifts if change < 0][:DRIFTS_SHOWN],
        inputs=len(prompts) - len(history.tagged.get("command", ())) + sum(slash_commands.values()),
        slash_commands=slash_commands,
        languages={name.replace("_", " "): count for name, count in _prompt_counts(history, "in").items()},
        file_types=history.total("file"),
        calls=history.total("call"),
        refused_calls=history.total("refused"),
        offers={
            name: Offer(total=len(found), accepted=sum(map(accepts, found)), declined=sum(map(declines, found)))
            for name, found in history.under("offer").items()
        },
        recommended=Offer(total=offered, accepted=taken, declined=offered - taken),
        projects=sorted(projects, key=lambda project: (-project.prompts, project.name)),
    )


def median(values: Sequence[int]) -> float | None:
    return statistics.median(values) if values else None


def stances(prompts: Iterable[Prompt]) -> Stances:
    return Stances.model_validate(Counter([prompt.stance for prompt in prompts]))


def recovery(prompts: Iterable[Prompt]) -> Recovery:
    pushbacks = [prompt for prompt in prompts if prompt.stance in PUSHBACK]
    costs = sorted(prompt.cost for prompt in pushbacks if prompt.cost)
    spread = Counter(min(cost, LONGEST_COST) for cost in costs)
    by_cost = {str(cost): spread[cost] for cost in range(1, LONGEST_COST)}
    by_cost[f"{LONGEST_COST}+"] = spread[LONGEST_COST]
    return Recovery(
        pushbacks=len(pushbacks),
        settled=len(costs),
        median=median(costs),
        p90=costs[math.ceil(9 * len(costs) / 10) - 1] if costs else None,  # by nearest rank
        costs=by_cost,
    )


def plan_figures(plans: Sequence[Plan]) -> Plans:
    return Plans(
        total=len(plans),
        out_of_scope=sum(plan.out_of_scope for plan in plans),
        verification=sum(plan.verification for plan in plans),
        approved=sum(plan.outcome == "ok" for plan in plans),
        refused=sum(plan.outcome == "rejected" for plan in plans),
    )


def declines(prompt: Prompt) -> bool:
    return "no" in prompt.tags or prompt.stance in PUSHBACK


def accepts(prompt: Prompt) -> bool:
    """Whether the prompt is a plain yes. "Thanks" approves of the work, but does not answer the offer."""
    return "yes" in prompt.tags and not declines(prompt)


def _prompt_counts(history: History, prefix: str) -> dict[str, int]:
    return ranked(Counter({name: len(found) for name, found in history.under(prefix).items()}))


def _period_namer(first: date, last: date) -> Callable[[date], str]:
    """Return a function that names a day's week, month, quarter or year: the finest period that fits a chart."""
    span = (last - first).days
    if span < 7 * (MOST_PERIODS - 1):
        return lambda day: (day - timedelta(day.weekday())).isoformat()
    if span < 30 * (MOST_PERIODS - 1):
        return lambda day: f"{day:%Y-%m}"
    if span < 91 * (MOST_PERIODS - 1):
        return lambda day: f"{day.year} Q{(day.month + 2) // 3}"
    return lambda day: str(day.year)


def _drifts(history: History, recent: Sequence[Prompt]) -> list[tuple[float, Drift]]:
    """Verbs whose rate in the newest quarter of the prompts differs from before, from most faded to most risen."""
    if not recent:
        return []
    earlier = len(history.prompts) - len(recent)
    lately = Counter(tag for prompt in recent for tag in prompt.tags)
    found = []
    for verb, uses in history.under("verb").items():
        drift = Drift(verb=verb, before=len(uses) - lately[f"verb:{verb}"], recent=lately[f"verb:{verb}"])
        then, now = drift.before / earlier, drift.recent / len(recent)
        has_moved = max(then, now) >= DRIFT_FACTOR * min(then, now) and abs(now - then) * len(recent) >= DRIFT_GAP
        if len(uses) >= DRIFT_USES and has_moved:
            found.append((now - then, drift))
    return sorted(found, key=lambda entry: entry[0])
