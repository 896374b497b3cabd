from collections.abc import Iterator

import click

from soulgraph.cli.common import as_of_option, call_here, json_option, local_day, plain, project_option, show
from soulgraph.cli.queries import queries, stdin_option
from soulgraph.protocol import ops
from soulgraph.protocol.results.memory import RecallResult


@click.command()
@click.argument("words", metavar="PROMPT", nargs=-1)
@project_option
@as_of_option
@click.option("--explain", is_flag=True, help="Show why each candidate came or did not.")
@stdin_option
@json_option
def command(
    words: tuple[str, ...], project: str | None, as_of: str | None, explain: bool, stdin: bool, as_json: bool
) -> None:
    """Show what would be added to this prompt, in this folder's project unless one is named."""
    for arguments in queries(words, stdin, project, as_of):
        show(call_here(ops.recall, **arguments, explain=explain), as_json or stdin, _lines)


def _lines(answer: RecallResult) -> Iterator[str]:
    yield plain(answer["context"]) or "Nothing would be added."
    if not (explanation := answer.get("explanation")):
        return
    if explanation["silence"]:
        yield f"\nNo memory was looked for: {explanation['silence']}."
        return
    yield plain(f"\nTerms: {' '.join(explanation['terms'])}")
    if not explanation["candidates"]:
        yield "Nothing matches them."
    for one in explanation["candidates"]:
        where = plain(f"{local_day(one['time'])}  {one['project'] or ''}  {one['id']}")
        yield f"\n{click.style(one['outcome'], bold=True)}  {click.style(where, dim=True)}"
        yield f"  {plain(one['excerpt'])}"
        cosine = "no vector" if one["cosine"] is None else f"cosine {one['cosine']}"
        yield f"  confidence {one['chance']:.0%}: {cosine}, {one['coverage']:.0%} of the terms' weight"
        yield f"  score {one['score']}: " + ", ".join(f"{name} {value:+}" for name, value in one["steps"].items())
