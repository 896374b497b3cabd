"""How figures and tags are put into words."""

from soulgraph.profile.digest import LONG_REPLY_WORDS, LONG_RUN_CALLS
from soulgraph.profile.report_types import Metrics

# Each completes "after the agent …".
PRECEDED_BY = {
    "unchecked": "edited code and ran no check",
    "checked": "edited code and then ran a check",
    "failed": "ended on a failed command",
    "shipped": "committed or pushed",
    "delegated": "used sub-agents",
    "long_run": f"made {LONG_RUN_CALLS} or more tool calls",
    "talk": "answered without using a tool",
    "plan": "presented a plan",
    "done": "said the work was done",
    "apology": "conceded a mistake",
    "question": "ended on a question",
    "long_reply": f"wrote {LONG_REPLY_WORDS} words or more",
}
# Each completes "offered to …".
OFFERS = {
    "change": "make the change just described",
    "commit": "make a local commit of finished work",
    "check": "run the tests or the build",
    "docs": "update the documentation",
    "look": "look further into a problem",
    "outward": "push, post or publish",
    "destructive": "delete or rewrite something",
}
CATEGORIES = {
    "premature_done": "Called done too early",
    "wrong_approach": "Wrong approach",
    "misunderstood": "Misread the request",
    "wrong_fact": "Stated something false",
    "process": "Skipped or muddled a step",
    "style": "Style or wording",
    "ignored_instruction": "Ignored an instruction",
    "scope_creep": "Did more than was asked",
    "other": "Other",
}
STANCES = {
    "opening": "Opening a session",
    "approval": "Approving",
    "open": "Pushing back openly",
    "implicit": "Pushing back implicitly",
}
BASES = {
    "rule": "approved rule",
    "unconfirmed": "learned, not confirmed",
    "habit": "repeated request",
    "measured": "measured",
    "estimated": "a detector's estimate",
    "read": "a model's reading",
}


def estimate(metrics: Metrics) -> str:
    """Return the caveat on estimated figures, or "" if there are none."""
    if not metrics.estimated_replies:
        return ""
    return (
        f"For {of(metrics.estimated_replies, metrics.convergence.total)} replies, pushback is a detector's estimate, "
        "which misses some corrections and invents others. Recovery cost and what precedes pushback share its errors. "
        "`soulgraph learn` replaces the estimate with a model's reading."
    )


def count(number: float, noun: str, plural: str = "") -> str:
    return f"{figure(number)} {noun if number == 1 else plural or noun + 's'}"


def figure(number: float | None) -> str:
    return "–" if number is None else f"{number:,.1f}".removesuffix(".0")


def share(part: float, whole: float) -> str:
    return f"{part / whole:.0%}" if whole else "–"


def of(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}"
