"""The profile's claims that need no model: from the person's principles, repeated requests and figures."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from soulgraph.core.items import Details, Principle
from soulgraph.profile import wording
from soulgraph.profile.habits import HABITS
from soulgraph.profile.history import PUSHBACK, History, Prompt
from soulgraph.profile.metrics import accepts
from soulgraph.profile.quotes import Quoter
from soulgraph.profile.report_types import Claim, Metrics, Section
from soulgraph.profile.wording import count, of, share
from soulgraph.text.clipping import one_line
from soulgraph.text.phrases import phrases

SESSIONS = 3  # the fewest sessions behind a claim. As for a principle, twice may be chance
SESSION_SHARE = 0.02  # the least share of sessions for a habit: in a long history anything is said three times
ONE_PROJECT = 0.8  # a request with this share of its sessions in one project is a habit of that project only
SAMPLE = 20  # the fewest replies for which a rate is compared with another
SIGNIFICANT = 2.33  # standard errors. Chance gives this one time in a hundred, and a dozen kinds of turn are compared
_NO_WORK = ("talk", "question", "long_reply", "apology")  # little pushback on these is no reason for trust
# The twin may accept an offer after this many yeses, if at least half of all answers were yes and few were no.
FEWEST_YESES, MOST_DECLINED = 5, 0.15

# The words that file a claim under each section, as arguments for `phrases`: "run the tests" is verification.
_SECTIONS: dict[Section, tuple[str, str]] = {
    "recovery": (
        r"root cause|debug\w*|revert\w*|stuck|guess\w*|workarounds?|(?:when|if) .{0,30}(?:fails?|breaks?)",
        "根因",
    ),
    "verification": (
        r"tests?|testing|lint\w*|verify|type ?check\w*|coverage|ci|pytest|mypy|e2e",
        "[测測][试試]|[验驗][证證]|テスト",
    ),
    "workflows": (
        r"commit\w*|branch\w*|prs?|pull requests?|push\w*|merg\w+|rebas\w+|plans?|releas\w+|deploy\w*|changelog"
        r"|issues?",
        "提交|分支|コミット",
    ),
    "substitution": (r"ask|asking|permission|confirm\w*|sub-?agents?", "[问問]我"),
}
_SECTION_PATTERNS = {section: phrases(*patterns) for section, patterns in _SECTIONS.items()}
# The offers that the twin may accept, each with the wording of a principle that rules this out: "never commit".
_DELEGABLE = {
    "change": phrases(r"(?:ask|confirm|approv|plan|discuss)\w* .{0,30}(?:before|first)|without (?:asking|approval)"),
    "commit": phrases(
        r"(?:never|not|don'?t|only|ask)\b.{0,25}commit(?:ting)?(?! messages?)", "(?:不要|[别別]).{0,6}(?:提交|commit)"
    ),
    "check": phrases(r"(?:never|not|don'?t|only|ask)\b.{0,25}(?:run|running|build)"),
    "docs": phrases(r"(?:never|not|don'?t|only|ask)\b.{0,35}(?:docs?|documentation|readme|changelog)"),
    "look": phrases(r"(?:never|not|don'?t|only|ask)\b.{0,25}investigat\w+"),
}


def section_of(text: str) -> Section:
    return next(
        (section for section, pattern in _SECTION_PATTERNS.items() if pattern.search(text.lower())), "preferences"
    )


def _section_of_principle(text: str, details: Details) -> Section:
    if details.moments:
        return "verification" if "finish" in details.moments else "workflows"
    return section_of(text)


def of_principle(principle: Principle, quoter: Quoter, name_of: Callable[[str | None], str]) -> Claim:
    projects = [name_of(key) for key in (principle.project_id, *principle.also_in) if key]
    project = " and ".join(projects) if principle.project_id else None
    where = f"In {project or 'every project'}"
    if overruled := principle.overruled:
        where += f", except {' and '.join(map(name_of, overruled))}"
    where += f", under {principle.directory}/" if principle.directory else ""
    reason, details = principle.reason.rstrip("."), principle.details or Details()
    standing = f"{reason[:1].upper()}{reason[1:]}, as of {quoter.day(principle.history[-1].at)}."
    because = details.because.rstrip(".")
    occasion = f" Occasion: {details.when.rstrip('.')}." if details.when else ""
    force = "without asking again" if principle.status == "rule" else "unless the task says otherwise"
    return Claim(
        text=one_line(principle.text, 600),
        why=f"{because[:1].upper()}{because[1:]}. {standing}" if because else standing,
        how=f"{where}, {force}.{occasion}",
        basis="rule" if principle.status == "rule" else "unconfirmed",
        section=_section_of_principle(principle.text, details),
        project=project,
        id=principle.id,
        evidence=quoter.cite(principle.sources[::-1][:12], about=principle.text, exact=principle.quoted),
    )


def _sessions(prompts: Sequence[Prompt]) -> int:
    return len({prompt.session for prompt in prompts})


def _sessions_by_project(prompts: Sequence[Prompt]) -> Counter[str | None]:
    return Counter({prompt.session: prompt.project_id for prompt in prompts}.values())


def of_habits(history: History, quoter: Quoter, name_of: Callable[[str | None], str]) -> Iterator[Claim]:
    """Yield a claim for each request that the person makes in many sessions, overall or in one project."""
    all_by_project = _sessions_by_project(history.prompts)
    for name, prompts in sorted(history.under("asks").items(), key=lambda entry: -_sessions(entry[1])):
        by_project = _sessions_by_project(prompts)
        project_id, most = by_project.most_common(1)[0]
        asked = by_project.total()
        is_local = project_id and most >= ONE_PROJECT * asked and asked - most < SESSIONS
        if is_local:
            prompts, asked = [prompt for prompt in prompts if prompt.project_id == project_id], most
        among = all_by_project[project_id] if is_local else history.sessions
        if asked >= max(SESSIONS, SESSION_SHARE * among):
            project = name_of(project_id) if is_local else None
            span = project or count(len(by_project), "project")
            yield Claim(
                text=f"Repeatedly asks {HABITS[name].asks}.",
                why=f"In {of(asked, among)} sessions, in {span}.",
                basis="habit",
                section=HABITS[name].section,
                project=project,
                evidence=quoter.prompts(reversed(prompts), habit=name),
            )


def delegated(history: History, metrics: Metrics, quoter: Quoter, principles: Sequence[Claim]) -> Iterator[Claim]:
    """The questions that the person answers with a yes so reliably that the twin may answer for them."""
    for name, objection in _DELEGABLE.items():
        offer = metrics.offers.get(name)
        accepted = [prompt for prompt in history.tagged.get(f"offer:{name}", ()) if accepts(prompt)]
        if not offer or offer.accepted < max(FEWEST_YESES, offer.total / 2) or _sessions(accepted) < SESSIONS:
            continue
        if offer.declined > MOST_DECLINED * offer.total or any(objection.search(p.text.lower()) for p in principles):
            continue
        yield Claim(
            text=f"Whether to {wording.OFFERS[name]}: yes, if it is part of the task and can be undone.",
            why=f"Said yes to {of(offer.accepted, offer.total)} such offers, and declined {offer.declined}.",
            basis="measured",
            section="substitution",
            evidence=quoter.prompts(reversed(accepted), context=True),
        )
    advice, taken = metrics.recommended, [choice for choice in history.choices if choice.taken]
    is_common = advice.accepted >= FEWEST_YESES and len({choice.session for choice in taken}) >= SESSIONS
    if is_common and advice.declined <= MOST_DECLINED * advice.total:
        yield Claim(
            text="Which of several reversible options to take, when the agent recommends one: the recommended one.",
            why=f"Took the recommended option in {of(advice.accepted, advice.total)} questions.",
            basis="measured",
            section="substitution",
            evidence=quoter.cite(list({choice.session: choice.id for choice in taken}.values())[-6:]),
        )


def trust(history: History, metrics: Metrics, quoter: Quoter) -> Iterator[Claim]:
    """The kinds of turn that draw clearly more, or clearly less, pushback than the others."""
    every = metrics.convergence
    error = math.sqrt(every.rate * (1 - every.rate))
    for name, after in sorted(metrics.preceded_by.items(), key=lambda entry: -entry[1].rate):
        others = every.total - after.total
        if min(after.total, others) < SAMPLE:
            continue
        otherwise = (every.pushback - after.pushback) / others
        gap = after.rate - otherwise
        # The gap must also be five percentage points, since in a long history even the smallest is significant.
        if abs(gap) < max(0.05, SIGNIFICANT * error * math.sqrt(1 / after.total + 1 / others)):
            continue
        if gap < 0 and name in _NO_WORK:
            continue
        wanted = PUSHBACK if gap > 0 else ("approval",)
        shown = [prompt for prompt in history.tagged[f"after:{name}"] if prompt.stance in wanted]
        if _sessions(shown) >= SESSIONS:
            advice = "Look twice" if gap > 0 else "Expect less trouble"
            yield Claim(
                text=f"{advice} when the agent {wording.PRECEDED_BY[name]}.",
                why=f"{share(after.pushback, after.total)} of {after.total:,} such turns drew pushback, "
                f"against {otherwise:.0%} of the others.",
                basis="estimated" if metrics.is_estimate else "measured",
                section="verification",
                evidence=quoter.prompts(sorted(shown, key=lambda p: (-p.confidence, -p.at)), context=True),
            )
