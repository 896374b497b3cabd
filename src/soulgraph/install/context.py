"""What the steps of `init` are given, and what a check of `doctor` finds."""

import sys
from dataclasses import dataclass, field
from typing import Any, Literal

import click

from soulgraph.core.paths import Home
from soulgraph.protocol.calls import Call


@dataclass(frozen=True)
class Setup:
    home: Home
    call: Call
    yes: bool
    options: dict[str, Any] = field(default_factory=dict)
    quiet: bool = False  # standard output is kept for JSON

    @property
    def interactive(self) -> bool:
        return not self.yes and sys.stdin.isatty()

    def say(self, text: str = "") -> None:
        click.echo(text, err=self.quiet)

    def offer(self, question: str, *, default: bool) -> bool:
        """Ask, or take the default under --yes."""
        return click.confirm(question, default=default, err=True) if self.interactive else default


@dataclass(frozen=True)
class CheckResult:
    level: Literal["ok", "warning", "failure"]
    subject: str
    detail: str  # unless all is well: the cause, then the cure
