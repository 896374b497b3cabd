"""The report as files. In Markdown as in HTML, every value is escaped on its way into a template."""

import functools
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from soulgraph.profile import authority, files, wording
from soulgraph.profile.panels import panels
from soulgraph.profile.report import ENOUGH_PROMPTS, ENOUGH_SESSIONS
from soulgraph.profile.report_types import Claim, ProfileReport
from soulgraph.profile.twin import Spec

if TYPE_CHECKING:
    from jinja2 import Environment

MOST_RULES = 15  # in one rule file: they are loaded into every session
# Control characters, line separators, and the characters that change the direction of text.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# A span such as `uv sync`. The group puts spans at the odd positions of a split.
_CODE = re.compile(r"((?<!`)`[^`]+`(?!`))")
# What Markdown would interpret, such as "*", "<", "&amp;" or a leading "#". Also "@", because Claude Code would load
# the file named after it into every session.
_MARKUP = re.compile(r"[\\`*\[\]<>@~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+=-]|(?<=^\d)[.)]")


def markdown(value: object) -> str:
    """Escape a value for Markdown, on one line. Its code spans are left as they are."""
    if isinstance(value, Markup):
        return value
    text = f"{value:,}" if isinstance(value, int) else _CONTROL.sub(" ", str(value)).strip()
    parts = _CODE.split(text)
    return "".join(part if n % 2 else _MARKUP.sub(r"\\\g<0>", part) for n, part in enumerate(parts))


def _cell(value: object) -> Markup:
    return Markup(markdown(value).replace("|", "\\|"))


def _html(value: object) -> Markup:
    """Text with its code spans set as code."""
    parts = _CODE.split(f"{value:,}" if isinstance(value, int) else _CONTROL.sub(" ", str(value)))
    return Markup().join(Markup("<code>%s</code>") % p[1:-1] if n % 2 else escape(p) for n, p in enumerate(parts))


def _block(lines: Iterable[str]) -> Markup:
    """An indented code block, which nothing in its lines can close."""
    return Markup("\n".join(f"    {_CONTROL.sub(' ', line)}".rstrip() for line in lines))


def _by_project(claims: Iterable[Claim]) -> list[tuple[str | None, list[Claim]]]:
    ordered = sorted(claims, key=lambda claim: claim.project or "")
    return [(project, list(group)) for project, group in groupby(ordered, key=lambda claim: claim.project)]


@functools.cache
def _templates(is_html: bool) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # most daemons never write a profile

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=is_html,
        finalize=None if is_html else markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"cell": _cell, "text": _html, "block": _block, "by_project": _by_project}
    environment.globals |= {"words": wording, "authority": authority, "seal": files.BLANK_SEAL}
    environment.globals |= {"enough_sessions": ENOUGH_SESSIONS, "enough_prompts": ENOUGH_PROMPTS}
    return environment


def _render(name: str, **values: object) -> str:
    text = _templates(name.endswith(".html")).get_template(f"{name}.jinja").render(**values)
    return re.sub(r"\n{3,}", "\n\n", text)


def _summary(report: ProfileReport) -> Iterator[str]:
    """The few findings to read first."""
    for claim in [claim for claim in report.claims if claim.id][:3]:
        yield f"{claim.text} ({', '.join(filter(None, [claim.project, wording.BASES[claim.basis]]))})"
    yield from [f"{claim.text} {claim.why}" for claim in report.claims if claim.basis == "habit"][:3]
    if report.gotchas and not report.metrics.is_estimate:
        gotcha = report.gotchas[0]
        yield f"Your most common complaint: {gotcha.title.lower()} ({gotcha.detail.partition('.')[0]})."
    yield from (f"{claim.text} {claim.why}" for claim in report.trust[:1] if claim.basis == "measured")


def twin(spec: Spec) -> str:
    return _render("twin.md", spec=spec)


def spec_file(spec: Spec) -> str:
    return spec.model_copy(update={"seal": files.BLANK_SEAL}).model_dump_json(indent=2) + "\n"


def documents(report: ProfileReport, folder: Path) -> dict[str, str]:
    """Every file but the twin and its spec, by name."""
    voices = {wording.STANCES[stance]: quotes for stance, quotes in report.examples.items() if quotes}
    if report.reviews and report.reviews.examples:
        voices["On pull requests"] = report.reviews.examples
    values = {"report": report, "metrics": report.metrics, "panels": panels(report), "voices": voices}
    values["summary"] = [] if report.too_little else list(_summary(report))
    found = {name: _render(name, **values) for name in ("PROFILE.md", "PROFILE.html", "gotchas.md", "numbers.md")}
    # Rule files load into every session, so they leave out the agent's words before each quote. Those may have come
    # from anywhere, such as a web page.
    values["report"] = report = report.model_copy(deep=True)
    for cited in (report.decides, report.trust, report.gotchas):
        for quote in (quote for one in cited for quote in one.evidence):
            quote.context = None
    for section, name in zip(files.SECTIONS, files.RULES, strict=True):
        claims = [claim for claim in report.claims if claim.section == section]
        shown, more = claims[:MOST_RULES], claims[MOST_RULES:]
        found[name] = _render("rule.md", section=section, claims=shown, more=more, **values)
    place = "path/to/this/folder" if report.anonymous else str(folder).replace(" ", "\\ ")
    return found | {"CLAUDE-md-patch.md": _render("patch.md", imports=[f"@{place}/{name}" for name in files.RULES])}
