from collections.abc import Iterator

import click

from soulgraph.cli.changing import show_change
from soulgraph.cli.common import call, json_option, local_day, one_line, plain, project_option, show
from soulgraph.core.items import CorrectionJson
from soulgraph.protocol import ops


def _lines(corrections: list[CorrectionJson]) -> Iterator[str]:
    for one in corrections:
        notes = [one["category"], f"{one['confidence']:.2f}", "lasting" if one["lasting"] else "", one["id"]]
        yield click.style(plain("  ".join(filter(None, [local_day(one["time"]), one["project"], *notes]))), dim=True)
        yield f"  {one_line(one['text'])}"
    yield "Not a correction? `soulgraph corrections --false ID`" if corrections else "No corrections found yet."


@click.command()
@project_option
@click.option("--limit", type=click.IntRange(min=0), default=0, help="Only the latest N.")
@click.option("--false", "false_id", metavar="ID", help="Mark a detection as false. The detector learns from it.")
@click.option("--missed", "missed_id", metavar="ID", help="Mark a prompt as a correction. The detector learns from it.")
@json_option
def command(project: str | None, limit: int, false_id: str | None, missed_id: str | None, as_json: bool) -> None:
    """List the times you corrected the agent, oldest first."""
    if false_id and missed_id:
        raise click.UsageError("Give --false or --missed, not both.")
    if marked := false_id or missed_id:
        verdict = "a correction" if missed_id else "not a correction"
        item = call(ops.mark_correction, id=marked, is_correction=bool(missed_id))
        show_change(item, as_json, lambda item: f"Marked as {verdict}: {one_line(item['text'])}")
    else:
        show(call(ops.corrections, project=project, limit=limit), as_json, _lines)
