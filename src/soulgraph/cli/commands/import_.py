import os
from collections.abc import Iterator
from pathlib import Path

import click

from soulgraph.cli.common import call, count, json_option, plain, show
from soulgraph.protocol import ops
from soulgraph.protocol.results.store import ImportResult


def _lines(report: ImportResult) -> Iterator[str]:
    if report["files"]:
        formats = ", ".join(f"{number:,} {name}" for name, number in report["formats"].items())
        yield f"Added {count(report['episodes'], 'episode')} from {count(report['files'], 'file')} ({formats})."
    elif not report["errors"]:
        yield "Found no coding agent's history on this device. To import something else, give its path."
    for number, noun, what in (
        (report["unchanged"], "file", "had nothing new"),
        (report["withheld"], "message", "left out, by `exclude` or a pause"),
        (report["broken_lines"], "broken line", "skipped"),
        (report["skipped"], "file", "in no known format skipped"),
    ):
        if number:
            yield f"{count(number, noun)} {what}."
    if unknown := report["unknown_records"]:
        yield plain(
            f"{count(sum(unknown.values()), 'record')} of unknown types skipped: {', '.join(list(unknown)[:5])}."
        )


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--again", is_flag=True, help="Read files that were read before, too. Nothing is stored twice.")
@json_option
def command(paths: tuple[str, ...], again: bool, as_json: bool) -> None:
    """Import files or folders; with no PATH, the history of this device's agents.

    \b
    The format is detected from the content:
      sessions of Claude Code, Codex, Gemini CLI, OpenCode, Cursor and Copilot CLI
      ChatGPT and claude.ai exports (the zip, or conversations.json)
      Markdown: notes, decision records, CLAUDE.md, Claude Code's memory files
      a claude-soul folder, a file from `soulgraph export`
      JSON Lines of {"id", "session", "project", "time", "role", "text"}
    """
    if "" in paths:  # an unset shell variable, which must not come to mean the whole working directory
        raise click.UsageError("A PATH is empty.")
    report = call(ops.import_, paths=[Path(os.path.abspath(path)) for path in paths], again=again)
    for warning in report["warnings"]:
        click.echo(plain(f"Warning: {warning}"), err=True)
    show(report, as_json, _lines)
    if report["errors"]:
        raise click.ClickException(plain("\n".join(report["errors"])))
