"""What `learn`, `model` and `init` share: the estimate, reading under a progress bar, and the closing list of rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import click

from soulgraph.cli.common import Time, call, count, local_day, one_line, plain, showing_progress
from soulgraph.cli.principle_text import where
from soulgraph.core import progress
from soulgraph.core.errors import SoulgraphError
from soulgraph.daemon.client import Client
from soulgraph.protocol import ops
from soulgraph.protocol.results.principles import Proposal
from soulgraph.protocol.results.reading import Estimate, ReadingOutcome

since_option = click.option(
    "--since", type=Time("start"), help='Only what was said from then on: a date, a time or "last week".'
)

MOST_LISTED = 10
WHAT_IS_SENT = (
    "What is sent, with secrets redacted: your prompts, the end of each reply, approved plans, failed commands, your "
    "rule files, and the rules and decisions already known."
)
_NOUNS = {
    "add": "principle",
    "rule": "written rule",
    "correction": "correction",
    "decision": "decision",
    "fact": "fact",
    "lesson": "lesson",
}


def estimate_line(estimate: Estimate) -> str:
    if not estimate["calls"]:
        return "There is nothing that a model has not read."
    unread = " and ".join(count(number, kind.removesuffix("s")) for kind, number in estimate["items"].items())
    tokens = count(round(estimate["input_tokens"] + estimate["output_tokens"], -2), "token")
    cost = "" if estimate["dollars"] is None else f" (${estimate['dollars']:.2f})"
    days = estimate["days"] or 0
    duration = f", over {count(days, 'day')} at the daily cap" if days > 1 else ""
    return f"{unread}: about {count(estimate['calls'], 'call')} and {tokens}{cost}{duration}."


@dataclass
class Tally:
    """Running totals of the readings that one command has made."""

    calls: int = 0
    prompts: int = 0
    applied: Counter[str] = field(default_factory=Counter)
    refused: int = 0
    problems: list[str] = field(default_factory=list)

    def add(self, outcome: ReadingOutcome) -> None:
        self.calls += 1
        self.prompts += outcome["prompts"]
        self.applied.update(outcome["applied"])
        self.refused += len(outcome["refused"])

    def lines(self) -> Iterator[str]:
        found = ", ".join(count(self.applied[action], noun) for action, noun in _NOUNS.items() if self.applied[action])
        yield f"Read {count(self.prompts, 'prompt')} in {count(self.calls, 'call')}: {found or 'nothing new'}."
        if self.applied:
            yield "`soulgraph learn log` shows each change, and `soulgraph learn undo ID` takes one back."


def read_through(estimate: Estimate, since: str | None, tally: Tally, *, one_project: bool = False) -> None:
    """Have the back end read the estimate's projects, and add the outcomes to `tally`.

    It makes one call at a time, so an interrupt loses only that call. A project that fails does not hold up the rest.
    """
    client, total = Client(is_one_command=True), estimate["items"].get("prompts", 0) + 1
    with showing_progress():
        for project in estimate["projects"]:
            try:
                while True:
                    progress.report(f"Reading {plain(project['name'])}", tally.prompts, total)
                    outcome = client.call(ops.read_next, project_id=project["id"], since=since, agreed_once=one_project)
                    if not outcome:
                        break
                    tally.add(outcome)
            except SoulgraphError as error:
                if str(error) in tally.problems:  # the same error twice: the model is at fault, not the project
                    return
                tally.problems.append(str(error))
        try:
            if not one_project and not tally.problems:
                while outcome := client.call(ops.compare_projects):
                    tally.add(outcome)
        except SoulgraphError as error:
            tally.problems.append(str(error))


def offer_rules(*, interactive: bool, err: bool = False) -> None:
    """List the best unconfirmed principles with the person's own quotes, to keep or drop in one go."""
    waiting = [one for one in call(ops.proposals) if one["status"] == "mature"]
    if not (listed := waiting[:MOST_LISTED]):
        return
    click.echo("\nIn force from now on, marked unconfirmed until you keep them:", err=err)
    for number, principle in enumerate(listed, 1):
        for line in _rule_lines(number, principle):
            click.echo(line, err=err)
    if interactive:
        _keep_or_drop(listed, err)
    if not interactive or len(waiting) > len(listed):
        click.echo("`soulgraph review` shows the evidence for all of them, to keep or reject each.", err=err)


def _rule_lines(number: int, principle: Proposal) -> Iterator[str]:
    yield f"{number:>3}. {one_line(principle['text'], 300)}" + click.style(f"  ({where(principle)})", dim=True)
    said = {one_line(quote["words"] or quote["text"], 90): local_day(quote["time"]) for quote in principle["quotes"]}
    for words, date in list(said.items())[-2:]:
        yield click.style(f"       “{words}” {date}", dim=True)


def _keep_or_drop(listed: list[Proposal], err: bool) -> None:
    def parse_answer(text: str) -> set[int] | str:
        """Return the numbers to drop, or "later"."""
        words = text.lower().replace(",", " ").split()
        if words == ["keep"]:
            return set()
        if words == ["later"]:
            return "later"
        if not words or not all(word.isdecimal() and 1 <= int(word) <= len(listed) for word in words):
            raise click.BadParameter(f'Type "keep", "later", or numbers from 1 to {len(listed)}.')
        return set(map(int, words))

    question = '\nType "keep" for all of them, or the numbers to drop and the rest are kept'
    dropped = click.prompt(question, default="later", value_proc=parse_answer, err=True)
    if dropped == "later":
        return
    for number, principle in enumerate(listed, 1):
        call(ops.judge_principle, id=principle["id"], verdict="reject" if number in dropped else "approve")
    click.echo(f"Kept {len(listed) - len(dropped)}, dropped {len(dropped)}.", err=err)
