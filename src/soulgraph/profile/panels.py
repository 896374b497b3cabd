"""Each metric as a panel: a finding, a chart, the full table and the method. `render` puts them in the documents."""

import calendar
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from soulgraph.profile import wording
from soulgraph.profile.charts import Chart, Series
from soulgraph.profile.claims import SAMPLE
from soulgraph.profile.metrics import DRIFT_FACTOR, DRIFT_GAP, DRIFT_USES
from soulgraph.profile.report_types import Inventory, Metrics, ProfileReport, Reviews, Stances
from soulgraph.profile.wording import count, figure, of, share

BARS = 8
CHARTED_REPLIES = 10  # a period with fewer replies is not charted, since its shares would be extreme
_STANCES = ("Replies", "Approve", "Open pushback", "Implicit pushback", "Neither")


@dataclass(frozen=True)
class Panel:
    title: str
    finding: str
    method: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int]]
    chart: Chart | None = None  # without one, the table is shown in its place


def _bars(counts: Mapping[str, int], unit: str) -> Chart | None:
    names = list(counts)[:BARS]
    return Chart(names, [Series(unit, [counts[name] for name in names])]) if names else None


def _tally(title: str, finding: str, method: str, counts: Mapping[str, int], noun: str, unit: str) -> Panel:
    total = sum(counts.values())
    rows: list[list[str | int]] = [[name, number, share(number, total)] for name, number in counts.items()]
    return Panel(
        title, finding if counts else "None found.", method, (noun, unit, "Share"), rows, _bars(counts, unit.lower())
    )


def _stance_cells(stances: Stances) -> list[str | int]:
    parts = (stances.approval, stances.open, stances.implicit, stances.neutral)
    return [stances.total, *(f"{part:,} ({share(part, stances.total)})" for part in parts)]


def panels(report: ProfileReport) -> dict[str, list[Panel]]:
    """Return the report's panels, by heading."""
    metrics = report.metrics
    pushback = [*_convergence(metrics), _recovery(metrics), _preceded_by(metrics)]
    if metrics.is_estimate:
        pushback = [replace(panel, title=f"{panel.title} (estimated)") for panel in pushback]
    return {
        "Steering": [*pushback, *_answers(metrics)],
        "Plans and words": [_plans(metrics), _drift(metrics), *_usage(metrics)],
        "Rhythm": list(_rhythm(metrics, report.zone)),
        "Projects and files": [*_projects(metrics), *_inventory(report.inventory), *_reviews(report.reviews)],
    }


def _convergence(metrics: Metrics) -> Iterator[Panel]:
    overall = metrics.convergence
    periods = {name: stances for name, stances in metrics.convergence_over_time.items() if stances.total}
    charted = {name: one for name, one in periods.items() if one.total >= CHARTED_REPLIES} or periods
    series = [
        Series("approve", [one.approval / one.total for one in charted.values()], "good"),
        Series("open pushback", [one.open / one.total for one in charted.values()], "bad"),
        Series("implicit pushback", [one.implicit / one.total for one in charted.values()], "warn"),
        Series("neither", [one.neutral / one.total for one in charted.values()], "quiet"),
    ]
    captions = [count(one.total, "reply", "replies") for one in charted.values()]
    finding = "No replies yet."
    if overall.total:
        finding = (
            f"Of {count(overall.total, 'reply', 'replies')}, {share(overall.approval, overall.total)} approve, "
            f"{share(overall.open, overall.total)} push back openly "
            f"and {share(overall.implicit, overall.total)} implicitly."
        )
    yield Panel(
        "Convergence",
        finding,
        "A reply is any prompt but a session's first. Pushback is a correction, a refused tool call, a rephrasing or a "
        "reworked edit; it is open if it interrupts or uses a word such as no, wrong or stop. Approval is a yes, "
        "thanks, word that it works, or a request for a commit or a pull request. Approval is told from the wording, "
        "and so are corrections and rephrasings until a model has read the conversation. The chart omits periods "
        f"under {CHARTED_REPLIES} replies.",
        ("Period", *_STANCES),
        [[name, *_stance_cells(one)] for name, one in {"All": overall, **periods}.items()],
        Chart(list(charted), series, upright=True, captions=captions, is_share=True) if periods else None,
    )


def _recovery(metrics: Metrics) -> Panel:
    cost = metrics.recovery
    rows = {"Pushbacks": cost.pushbacks, "Followed by an approval": cost.settled, "Median": cost.median}
    rows |= {"90th percentile": cost.p90} | {f"Settled in {name}": number for name, number in cost.costs.items()}
    finding = "No pushback has been followed by an approval yet."
    if cost.median:
        finding = (
            f"From a pushback to the next approval takes a median of {count(cost.median, 'prompt')}, "
            f"and {cost.p90} at the 90th percentile. "
            f"{of(cost.pushbacks - cost.settled, cost.pushbacks)} pushbacks had no approval after them."
        )
    series = Series("pushbacks, by the prompts it took to settle them", list(cost.costs.values()))
    return Panel(
        "Recovery cost",
        finding,
        "The person's prompts from each pushback to the next approval in its session, counting the approval.",
        ("Figure", "Value"),
        [[name, figure(value)] for name, value in rows.items()],
        Chart(list(cost.costs), [series], upright=True) if cost.settled else None,
    )


def _preceded_by(metrics: Metrics) -> Panel:
    order = sorted(metrics.preceded_by.items(), key=lambda entry: -entry[1].rate)
    after = {wording.PRECEDED_BY[name]: stances for name, stances in order if stances.total}
    common = {name: stances for name, stances in after.items() if stances.total >= SAMPLE}
    captions = [f"{stances.rate:.0%} of {stances.total:,}" for stances in common.values()]
    rates = Series("of replies push back", [stances.rate for stances in common.values()], "warn")
    finding = "Too few replies or pushbacks to compare."
    if common and metrics.convergence.pushback:
        finding = (
            f"Pushback is most frequent after the agent {next(iter(common))}. Over all replies it is "
            f"{metrics.convergence.rate:.0%}."
        )
    return Panel(
        "What precedes pushback",
        finding,
        f"The stance of the reply, by what the agent did since the prompt before. A turn can be of several kinds; the "
        f"chart shows kinds seen {SAMPLE} times or more. These are associations, not causes.",
        ("After the agent", *_STANCES),
        [[name, *_stance_cells(stances)] for name, stances in after.items()],
        Chart(list(common), [rates], captions=captions, is_share=True) if common else None,
    )


def _answers(metrics: Metrics) -> Iterator[Panel]:
    categories = {wording.CATEGORIES.get(name, name): number for name, number in metrics.categories.items()}
    found = count(sum(categories.values()), "correction")
    method = "The kind that a model or the person gave to each correction. The others are left out."
    kinds = _tally("Corrections", f"{found} of a known kind.", method, categories, "Kind", "Corrections")
    yield kinds if categories else replace(kinds, finding="No kind is known. `soulgraph learn` has a model sort them.")
    offers = {text: metrics.offers[name] for name, text in wording.OFFERS.items() if name in metrics.offers}
    if metrics.recommended.total:
        offers["take its recommended option"] = metrics.recommended
    series = [
        Series("yes", [offer.accepted for offer in offers.values()], "good"),
        Series("no", [offer.declined for offer in offers.values()], "bad"),
        Series("something else", [o.total - o.accepted - o.declined for o in offers.values()], "quiet"),
    ]
    accepted, total = sum(offer.accepted for offer in offers.values()), sum(offer.total for offer in offers.values())
    yield Panel(
        "Answers to the agent",
        f"{of(accepted, total)} offers got a plain yes." if total else "The agent has made no offers yet.",
        "Replies to a turn that ends in a yes-or-no offer, and choices in questions that recommend an option. Pushback "
        "counts as a no.",
        ("The agent offered to", "Offers", "Yes", "No"),
        [[name, offer.total, offer.accepted, offer.declined] for name, offer in offers.items()],
        Chart(list(offers), series, captions=[of(o.accepted, o.total) for o in offers.values()]) if offers else None,
    )
    calls, refused = metrics.calls, metrics.refused_calls
    yield Panel(
        "Stepping in",
        f"{of(metrics.interruptions, metrics.prompts)} prompts cut in on the agent, and "
        f"{of(sum(refused.values()), sum(calls.values()))} tool calls were refused.",
        "Prompts that directly follow an interrupt or a refusal, and the outcome of each recorded tool call.",
        ("Tool", "Calls", "Refused"),
        [[name, number, refused.get(name, 0)] for name, number in calls.items()],
    )


def _plans(metrics: Metrics) -> Panel:
    overall, periods = metrics.plans, metrics.plans_over_time
    series = [
        Series("plans with an out-of-scope section", [plans.out_of_scope for plans in periods.values()], "good"),
        Series("without", [plans.total - plans.out_of_scope for plans in periods.values()], "quiet"),
    ]
    captions = [of(plans.out_of_scope, plans.total) for plans in periods.values()]
    finding = "No plans yet."
    if overall.total:
        finding = (
            f"{of(overall.out_of_scope, overall.total)} plans ({share(overall.out_of_scope, overall.total)}) "
            f"say what is out of scope, and {overall.verification:,} how the work will be verified. "
            f"{overall.refused:,} were sent back."
        )
    return Panel(
        "Plan rigour",
        finding,
        "Plans that the agent put up for approval, by their headings.",
        ("Period", "Plans", "Out of scope", "Verification", "Approved", "Sent back"),
        [
            [name, plans.total, plans.out_of_scope, plans.verification, plans.approved, plans.refused]
            for name, plans in ({"All": overall, **periods} if overall.total else {}).items()
        ],
        Chart(list(periods), series, upright=True, captions=captions) if periods else None,
    )


def _drift(metrics: Metrics) -> Panel:
    recent, earlier = metrics.recent_prompts, metrics.prompts - metrics.recent_prompts
    moves = {"Rising": metrics.rising, "Fading": metrics.fading}
    return Panel(
        "Vocabulary drift",
        " ".join(f"{name}: {', '.join(one.verb for one in found)}." for name, found in moves.items() if found)
        or "No steering verb has risen or faded.",
        f"English verbs that open a request, in the newest quarter of the prompts against the rest: those used "
        f"{DRIFT_USES} times or more whose rate changed by a factor of {DRIFT_FACTOR} and by {DRIFT_GAP} uses.",
        ("Verb", "Trend", "Earlier", "Newest quarter"),
        [
            [one.verb, name.lower(), f"{one.before / earlier:.1%}", f"{one.recent / recent:.1%}"]
            for name, found in moves.items()
            for one in found
        ],
    )


def _usage(metrics: Metrics) -> Iterator[Panel]:
    method = "Prompts in which the verb opens a request. Tickets and templates are left out."
    finding = f"Most used: {', '.join(list(metrics.verbs)[:3])}."
    yield _tally("Steering verbs", finding, method, metrics.verbs, "Verb", "Prompts")
    commands = sum(metrics.slash_commands.values())
    finding = f"{of(commands, metrics.inputs)} inputs ({share(commands, metrics.inputs)}) are slash commands."
    method = "Inputs are prompts and slash commands, in sessions that have a prompt."
    yield _tally("Slash commands", finding, method, metrics.slash_commands, "Command", "Uses")
    finding = f"{of(sum(metrics.languages.values()), metrics.prompts)} prompts are long enough to tell."
    yield _tally("Languages", finding, "By script and common words.", metrics.languages, "Language", "Prompts")
    finding = f"{count(sum(metrics.file_types.values()), 'edit')} by the agent."
    yield _tally("Languages edited", finding, "By the file's suffix.", metrics.file_types, "Language", "Edits")


def _rhythm(metrics: Metrics, zone: str | None) -> Iterator[Panel]:
    hours = {f"{hour:02}": number for hour, number in enumerate(metrics.hours)}
    days = dict(zip(calendar.day_abbr, metrics.weekdays, strict=True))
    peak_hour, peak_day = (counts.index(max(counts)) for counts in (metrics.hours, metrics.weekdays))
    weekend = share(sum(metrics.weekdays[5:]), metrics.prompts)
    for title, unit, counts, finding in (
        ("Hour of day", "Hour", hours, f"The busiest hour starts at {peak_hour:02}:00."),
        ("Day of week", "Day", days, f"{calendar.day_name[peak_day]} is the busiest day; {weekend} fall on a weekend."),
    ):
        yield Panel(
            title,
            finding if metrics.prompts else "No prompts yet.",
            f"Prompts, in local time{f' ({zone})' if zone else ''}.",
            (unit, "Prompts"),
            list(counts.items()),
            Chart(list(counts), [Series("prompts", list(counts.values()))], upright=True),
        )


def _projects(metrics: Metrics) -> Iterator[Panel]:
    yield Panel(
        "Projects",
        f"{count(len(metrics.projects), 'project')}.",
        "Sessions in which the person typed a prompt.",
        ("Project", "Sessions", "Prompts", "Pushback"),
        [[p.name, p.sessions, p.prompts, share(p.replies.pushback, p.replies.total)] for p in metrics.projects],
    )
    checks = [(p.name, f"`{name}`", runs) for p in metrics.projects for name, runs in list(p.checks.items())[:3]]
    yield Panel(
        "Checks",
        "The commands that agents check their work with." if checks else "None found.",
        "Test, lint and build commands that ended without an error; the three most run in each project.",
        ("Project", "Command", "Runs"),
        checks,
    )


def _inventory(inventory: Inventory) -> Iterator[Panel]:
    memory, plans = inventory.memory, inventory.plans
    cut = [one.project for one in memory if one.index_is_cut]
    finding = "None on this device."
    if memory:
        finding = f"{count(sum(one.files for one in memory), 'file')} in {count(len(memory), 'project')}."
    if cut:
        finding += f" MEMORY.md is longer than Claude Code loads in: {', '.join(cut)}."
    yield Panel(
        "Claude Code's memory files",
        finding,
        "Markdown files in each project's memory folder on this device, by the type in their front matter.",
        ("Project", "Files", "KB", "Types"),
        [
            [one.project, one.files, figure(one.kilobytes), ", ".join(f"{n} {kind}" for kind, n in one.types.items())]
            for one in memory
        ],
    )
    rows: list[tuple[str, str | int]] = [(f"Lines of {kind}", lines) for kind, lines in inventory.instructions.items()]
    if plans.total:
        rows += [("Plan files", plans.total), ("Median words in a plan", figure(inventory.plan_words))]
        rows += [("With an out-of-scope section", plans.out_of_scope), ("With verification", plans.verification)]
    yield Panel(
        "Plan files and instructions",
        f"{count(plans.total, 'saved plan')} on this device." if rows else "None on this device.",
        "The plans, rules and agents folders and CLAUDE.md in Claude Code's folder, without soulgraph's own files.",
        ("What", "Number"),
        rows,
    )


def _reviews(reviews: Reviews | None) -> Iterator[Panel]:
    if reviews and reviews.comments:
        yield Panel(
            "Pull request comments",
            f"{count(reviews.comments, 'comment')}, with a median of {count(reviews.median_words or 0, 'word')}.",
            "The person's newest comments and reviews on GitHub, read through gh. A comment can have several traits.",
            ("Trait", "Comments", "Share"),
            [[name, number, share(number, reviews.comments)] for name, number in reviews.traits.items()],
            _bars(reviews.traits, "comments"),
        )
