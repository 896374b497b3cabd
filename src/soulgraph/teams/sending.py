"""The shared rules of a checkout, as a device sends them to the store."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from soulgraph.core.ids import make_id
from soulgraph.ingest.redact import redact
from soulgraph.teams import block, rule_folder
from soulgraph.teams.rule_folder import Problem
from soulgraph.teams.rule_format import LONGEST_RULE, SharedRule


@dataclass(frozen=True, slots=True)
class SentRule:
    file: str
    text: str
    directory: str
    guard: str  # in YAML; empty if it has none
    at: float  # when the file was last changed
    source: str | None  # see `unchanged_source`
    listed_in: list[str]  # which of AGENTS.md and CLAUDE.md bring it to the agent


@dataclass(frozen=True, slots=True)
class SentFolder:
    rules: list[SentRule]
    broken: list[str]  # the files that could not be read, or the folder itself


def sealed(source: str, rule: SharedRule) -> str:
    """Return a file's `source` field: the name of the principle that it is written from, and a digest of the rule."""
    return f"{source}-{make_id(rule.text, rule.directory, rule.guard_yaml)[:8]}"


def source_of(rule: SharedRule) -> str:
    return rule.source.partition("-")[0]


def unchanged_source(rule: SharedRule) -> str | None:
    """Return the name of the principle that a file was written from, unless someone has changed the rule since."""
    return source_of(rule) if rule.source == sealed(source_of(rule), rule) else None


def read(root: Path) -> tuple[list[SentRule], list[Problem]]:
    """Return the checkout's shared rules, redacted, and what is wrong with the other files."""
    rules, problems = rule_folder.read(root)
    listed = block.listed_lines(root) if rules else {}
    sent = []
    for file, rule in rules.items():
        guard = rule.guard_yaml
        if any(redact(part) != part for part in (guard, rule.directory, file)):  # redacted, they would be wrong
            problems.append(Problem(file, 1, "Its guard, directory or name seems to hold a secret. Remove that."))
            continue
        listed_in = [name for name, lines in listed.items() if block.line_of(rule) in lines]
        text = redact(rule.text)[:LONGEST_RULE]
        with suppress(FileNotFoundError):  # git may be at work
            at = os.path.getmtime(root / file)
            sent.append(SentRule(file, text.strip(), rule.directory, guard, at, unchanged_source(rule), listed_in))
    return sent, problems
