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
    """Check every part, and say how to fix what is wrong."""
    checks = list(examine(Home(), call))
    lines = []
    for check in checks:
        level = click.style(f"{check.level:8}", fg=COLOURS[check.level])
        lines.append(f"{level}{check.subject:11} {check.detail}")
    show([asdict(check) for check in checks], as_json, lambda _: lines)
    sys.exit(1 if any(check.level == "failure" for check in checks) else 0)
