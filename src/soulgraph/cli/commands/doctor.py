import sys
from dataclasses import asdict

import click

from soulgraph.cli.common import call, json_option, show
from soulgraph.core.paths import Home
from soulgraph.install.doctor import examine

COLOURS = {"ok": "green", "warning": "yellow", "failure": "red"}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Check every part, and say how to cure what is wrong."""
    findings = list(examine(Home(), call))
    lines = [f"{click.style(f'{f.level:8}', fg=COLOURS[f.level])}{f.subject:11} {f.detail}" for f in findings]
    show([asdict(finding) for finding in findings], as_json, lambda _: lines)
    sys.exit(any(finding.level == "failure" for finding in findings))
