import sys
from collections.abc import Iterator

import click

from soulgraph.cli.changing import show_change
from soulgraph.cli.common import call, call_here, json_option, plain, project_option
from soulgraph.protocol import ops
from soulgraph.protocol.results.changes import ChangedItem


def _lines(saved: ChangedItem) -> Iterator[str]:
    where = plain(saved["project"] or "every project")
    yield f"Saved {saved['id'][:10]} for {where}. Your agent gets it when the subject comes up."
    yield click.style("For a rule that it gets in every session, use `soulgraph principles add`.", dim=True)


@click.command()
@click.argument("words", metavar="[TEXT]", nargs=-1)
@project_option
@click.option("--everywhere", is_flag=True, help="For every project.")
@json_option
def command(words: tuple[str, ...], project: str | None, everywhere: bool, as_json: bool) -> None:
    """Save something for your agent to recall in this project.

    Without TEXT, or with -, it is read from standard input.
    """
    if everywhere and project is not None:
        raise click.UsageError("Give one of --project, --here and --everywhere.")
    is_piped = words == ("-",) or not (words or sys.stdin.isatty())
    text = click.get_text_stream("stdin", errors="replace").read() if is_piped else " ".join(words)
    if not text.strip():
        raise click.UsageError('Say what to remember, as in: soulgraph remember "Staging is on port 8443".')
    (text,) = call(ops.redacted, texts=[text])  # on this device, before it may go to a server
    show_change(call_here(ops.remember, text=text, project=project, everywhere=everywhere), as_json, _lines)
