from collections.abc import Iterator

import click

from soulgraph.cli.common import call, count, json_option, local_day, one_line, project_option, show
from soulgraph.protocol import ops
from soulgraph.protocol.results.principles import Recurring, Shadow

_ARROWS = {"rising": "↑", "falling": "↓", "steady": "→", "unknown": "·"}
_BRIEF_PATTERNS = 10
_NOTHING = "No corrections found yet."


def _row(row: Recurring, name: str) -> str:
    counts = f"{row['count']:>4} in {count(row['sessions'], 'session'):<12}"
    return f"{counts} {_ARROWS[row['trend']]} {row['stage']:<12}  {one_line(name, 80)}"


def _lines(found: Shadow, brief: bool) -> Iterator[str]:
    patterns, categories = found["patterns"][: _BRIEF_PATTERNS if brief else None], found["categories"]
    if patterns:
        yield click.style("What you keep saying", bold=True)
    for row in patterns:
        yield _row(row, row["text"])
        if not brief:
            principle = f"{row['status']} {row['principle'][:8]}" if row["principle"] else f"pattern {row['id'][:8]}"
            yield click.style(f"{'':38}{row['project'] or 'several projects'} · {principle}", dim=True)
    if categories:
        yield click.style("Corrections by kind", bold=True)
    for kind in categories:
        yield _row(kind, kind["category"])
        if not brief:
            yield click.style(f'{"":38}"{one_line(kind["example"]["text"], 78)}"', dim=True)
    if not patterns and not categories:
        yield _NOTHING
    elif any(row["trend"] == "unknown" for row in (*patterns, *categories)):
        yield "· too few to show a trend"


def _markdown(found: Shadow) -> Iterator[str]:
    yield "# Shadow\n\nWhat the person has had to repeat, in their own words. No model wrote this.\n"
    for row in found["patterns"]:
        if row["stage"] != "internalized" and (row["corrections"] > 1 or row["status"] in ("mature", "rule")):
            yield f'- "{one_line(row["text"])}": {count(row["sessions"], "session")}, {row["stage"]}'
    yield "\n## Corrections by kind\n"
    for kind in found["categories"]:
        example = f'"{one_line(kind["example"]["text"], 120)}" ({local_day(kind["example"]["time"])})'
        sessions = count(kind["sessions"], "session")
        yield f"- {kind['category']}: {kind['count']} in {sessions}, {kind['stage']}. {example}"


@click.command()
@project_option
@click.option("--brief", is_flag=True, help="One line each, for the commonest.")
@click.option("--generate", is_flag=True, help="Print it as Markdown, for a SHADOW.md.")
@json_option
def command(project: str | None, brief: bool, generate: bool, as_json: bool) -> None:
    """Show what you keep correcting, and whether it is getting better."""
    show(call(ops.shadow, project=project), as_json, _markdown if generate else lambda found: _lines(found, brief))
