from collections.abc import Iterator

import click

from soulgraph.cli.commands.decisions import decision_lines
from soulgraph.cli.common import (
    as_of_option,
    call,
    count,
    json_option,
    local_day,
    one_line,
    plain,
    project_option,
    show,
)
from soulgraph.protocol import ops
from soulgraph.protocol.results.decisions import Timeline


def _lines(timeline: Timeline) -> Iterator[str]:
    places = [
        f"{count(number, 'mention')} in {project or 'no project'}" for project, number in timeline["mentions"].items()
    ]
    yield plain(f"{timeline['entity']} ({timeline['type'].lower()}){': ' if places else ''}{', '.join(places)}")
    for event in timeline["events"]:
        if event["event"] == "decided":
            yield from decision_lines(event)
            continue
        span = " to ".join(local_day(time) for time in (event["time"], event.get("invalid_at")) if time)
        heading = [span, event["project"], event["event"], event["id"]]
        yield click.style(plain("  ".join(filter(None, heading))), dim=True)
        # Start 80 characters before the entity's name. Only its first letters are looked for, as its form may vary.
        start = max(0, event["text"].lower().find(timeline["entity"].lower()[:6]) - 80)
        yield f"  {'…' if start else ''}{one_line(event['text'][start:])}"


@click.command()
@click.argument("entity")
@project_option
@as_of_option
@json_option
def command(entity: str, project: str | None, as_of: str | None, as_json: bool) -> None:
    """Show what was decided and said about a tool, file, service or topic, oldest first."""
    show(call(ops.timeline, entity=entity, project=project, as_of=as_of), as_json, _lines)
