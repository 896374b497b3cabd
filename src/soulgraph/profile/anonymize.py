"""A report that is fit to share: the figures and soulgraph's own sentences, and nothing that anyone typed.

Scrubbing names out of free text fails on the first name that looks like a word, so no free text is kept: no quote,
no principle and no model's reading. Projects are numbered, and only Claude Code's own commands keep their names.
"""

import re
from collections import Counter

from soulgraph.profile.history import ranked
from soulgraph.profile.report_types import Claim, ProfileReport
from soulgraph.profile.wording import count

_BUILT_IN = """add-dir agents clear compact config context copy cost doctor effort exit export help hooks init login mcp
    memory model permissions plan plugin rename resume review rewind security-review simplify status usage"""
_COMMANDS = frozenset(f"/{name}" for name in _BUILT_IN.split())


def anonymized(original: ProfileReport) -> ProfileReport:
    report = original.model_copy(deep=True)
    metrics = report.metrics
    numbers: dict[str, str] = {}

    def alias(name: str) -> str:
        return numbers.setdefault(name, f"Project {len(numbers) + 1}")

    def anonymized_claims(claims: list[Claim]) -> list[Claim]:
        ours = [claim for claim in claims if claim.basis in ("habit", "measured", "estimated")]
        for claim in ours:
            if claim.project:
                name = alias(claim.project)
                claim.why = re.sub(rf"in {re.escape(claim.project)}\.\Z", f"in {name}.", claim.why)
                claim.project = name
            claim.evidence = []
        return ours

    for project in metrics.projects:
        project.name = alias(project.name)
    for memory in report.inventory.memory:
        memory.project = alias(memory.project)
    commands: Counter[str] = Counter()
    for name, uses in metrics.slash_commands.items():
        commands[name if name in _COMMANDS else "(custom)"] += uses
    metrics.slash_commands = ranked(commands)
    # Keep only the year and the month.
    metrics.first_day, metrics.last_day = (day and day[:7] for day in (metrics.first_day, metrics.last_day))
    report.claims, report.decides, report.trust = (
        anonymized_claims(report.claims),
        anonymized_claims(report.decides),
        anonymized_claims(report.trust),
    )
    for gotcha in report.gotchas:
        gotcha.evidence = []
    if report.reviews:
        report.reviews.examples = []
    report.repeats, report.lessons, report.examples = [], [], {}
    report.zone = None
    report.anonymous = True
    report.day = report.day[:7]
    if report.project:
        report.project = alias(report.project)
    dropped = count(len(original.claims) - len(report.claims), "rule")
    report.notes = [
        f"Anonymized: names and quotes are left out, and so are {dropped} in the person's or a model's words."
    ]
    return report
