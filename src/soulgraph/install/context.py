"""The types that the steps of `init` and the checks of `doctor` share."""

import sys
from dataclasses import dataclass, field
from typing import Any, Literal

import click

from soulgraph.core.paths import Home
from soulgraph.protocol.calls import Call


@dataclass(frozen=True)
class Setup:
    """What each step of `init` or `uninstall` is given: the home, the daemon, and the command's options."""

    home: Home
    call: Call
    yes: bool
    options: dict[str, Any] = field(default_factory=dict)
    quiet: bool = False  # print messages on standard error, because standard output carries JSON

    @property
    def interactive(self) -> bool:
        return not self.yes and sys.stdin.isatty()

    def say(self, text: str = "") -> None:
        click.echo(text, err=self.quiet)

    def offer(self, question: str, *, default: bool) -> bool:
        """Ask a yes-or-no question. Under --yes or without a terminal, return the default."""
        return click.confirm(question, default=default, err=True) if self.interactive else default


@dataclass(frozen=True)
class CheckResult:
    """The outcome of one health check."""

    level: Literal["ok", "warning", "failure"]
    subject: str
    detail: str  # unless all is well: the cause, then how to fix it
