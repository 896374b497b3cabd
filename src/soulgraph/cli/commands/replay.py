import os
from collections.abc import Iterator

import click

from soulgraph.cli.common import call, count, json_option, one_line, plain, project_option, show
from soulgraph.cli.replay_text import repeat_lines, stop_lines
from soulgraph.protocol import ops
from soulgraph.protocol.results.guards import Replay

EXAMPLES = 3


@click.command()
@click.argument("principle", metavar="[ID]", required=False)
@project_option
@json_option
def command(principle: str | None, project: str | None, as_json: bool) -> None:
    """Run your history through today's principles and guards.

    Shows the corrections you had to repeat, whether a guard or a reminder would have come first, and the tool calls
    that a guard, accepted or only proposed, would have stopped. With an ID, shows all of them for that principle.
    """
    call(ops.adopt_rules, cwd=os.getcwd())
    results = call(ops.replay, project=project, principle=principle)
    show(results, as_json, lambda found: _lines(found, 100_000 if principle else EXAMPLES))


def _lines(results: list[Replay], most: int) -> Iterator[str]:
    broken = [result for result in results if result["stops"] or result["repeats"]]
    for result in broken:
        heading = [result["id"], result["project"] or "every project", result["file"]]
        if result["guard"]:
            heading.append(f"guard {result['guard']}")
        yield click.style(plain("  ".join(filter(None, heading))), dim=True)
        yield one_line(result["rule"])
        if result["repeats"]:
            yield from (f"  {line}" for line in repeat_lines(result, most))
        if result["guard"]:
            yield from (f"  {line}" for line in stop_lines(result, most))
        yield ""
    yield f"{count(len(results), 'principle')} replayed; the history broke {len(broken)}."
