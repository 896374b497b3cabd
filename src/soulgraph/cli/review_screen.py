"""`review` in a terminal: the best few proposals together, and one key for each verdict."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import click

from soulgraph.cli.changing import effect_lines
from soulgraph.cli.common import TIME, call, count, local_day, one_line, plain
from soulgraph.cli.principle_text import quote_lines, where
from soulgraph.cli.replay_text import guard_lines
from soulgraph.core.errors import SoulgraphError
from soulgraph.protocol import ops
from soulgraph.protocol.results.changes import ChangedPrinciple
from soulgraph.protocol.results.principles import Proposal

SHOWN = 5
_KEYS = "k keep  d drop  e reword  t keep until  K keep all  ↑↓ move  u undo  q quit"
_UP, _DOWN = ("\x1b[A", "\x1bOA"), ("\x1b[B", "\x1bOB", "s", " ")


def drop_verdict(proposal: Proposal) -> Literal["retire", "reject"]:
    """A rule that the person seems to have taken back is retired, so that they can ask for it again."""
    return "retire" if proposal["retraction"] else "reject"


@dataclass
class _Row:
    proposal: Proposal
    result: ChangedPrinciple | None = None  # once it has a verdict
    is_guarded: bool = False

    @property
    def is_kept(self) -> bool:
        return bool(self.result and self.result["status"] == "rule")

    @property
    def outcome(self) -> str:
        if not self.result:
            return ""
        until = f" until {local_day(end)}" if (end := self.result["ends_at"]) else ""
        return f"kept{until}{', guarded' if self.is_guarded else ''}" if self.is_kept else "dropped"


@dataclass
class _Action:
    """What one key did, so that `u` can take all of it back."""

    rows: list[int] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)


class ReviewScreen:
    def __init__(self, proposals: Sequence[Proposal], until: str | None, advice: str) -> None:
        """`until` is the end date for each rule that is kept. `advice` is shown below the first proposals."""
        self._rows, self._until = [_Row(one) for one in proposals], until
        self._current = 0
        self._actions: list[_Action] = []
        self._messages = textwrap.wrap(advice, shutil.get_terminal_size().columns - 1)

    @property
    def _page(self) -> range:
        start = self._current - self._current % SHOWN
        return range(start, min(start + SHOWN, len(self._rows)))

    def run(self) -> tuple[int, int]:
        """Take keys until the person quits, and return how many proposals were kept and dropped."""
        while (key := self._next_key()) not in ("q", "\x1b"):
            try:
                self._press(key)
            except SoulgraphError as error:
                self._messages.append(plain(str(error)))
            except click.Abort:  # Ctrl-C at a question only cancels that question
                continue
        kept = sum(row.is_kept for row in self._rows)
        return kept, sum(bool(row.result) for row in self._rows) - kept

    def _next_key(self) -> str:
        click.clear()
        click.echo("\n".join(self._lines()))
        self._messages = []
        try:
            return click.getchar() or "q"
        except (KeyboardInterrupt, EOFError):
            return "q"

    def _lines(self) -> Iterator[str]:
        page, width = self._page, max(40, shutil.get_terminal_size().columns - 1)
        yield click.style(f"Proposed rules {page.start + 1} to {page.stop}, the best first", bold=True)
        for position in page:
            yield from self._row_lines(position, width)
        yield ""
        if weaker := len(self._rows) - page.stop:
            yield f"{count(weaker, 'weaker proposal')} can wait. Press m for more."
        yield from self._messages
        yield click.style(_KEYS, dim=True)

    def _row_lines(self, position: int, width: int) -> Iterator[str]:
        row, is_current = self._rows[position], position == self._current
        proposal = row.result or row.proposal
        start = f"{'>' if is_current else ' '} {position % SHOWN + 1}  "
        text = textwrap.fill(one_line(proposal["text"], 500), width, initial_indent=start, subsequent_indent=" " * 5)
        yield click.style(text, bold=is_current)
        if row.result:
            yield click.style(f"     {row.outcome}", fg="green" if row.is_kept else "red")
            return
        doubt = f"perhaps {proposal['retraction']}" if proposal["retraction"] else "stale" if proposal["stale"] else ""
        yield click.style(f"     {one_line(f'{where(proposal)} · {doubt or proposal["reason"]}', width - 5)}", dim=True)
        if quote := row.proposal.get("quote"):
            yield from (f"   {line}" for line in quote_lines([quote], proposal["text"], width - 17, with_project=False))

    def _press(self, key: str) -> None:
        page, waiting = self._page, [position for position in self._page if not self._rows[position].result]
        if key in _UP:
            self._current = max(0, self._current - 1)
        elif key in _DOWN:
            self._current = min(self._current + 1, page.stop - 1)
        elif key in map(str, range(1, len(page) + 1)):
            self._current = page[int(key) - 1]
        elif key == "m" and page.stop < len(self._rows):
            self._current = page.stop
        elif key == "u":
            self._undo()
        elif key == "K":
            self._judge(waiting, "k")
        elif key in ("k", "d", "e", "t") and self._current in waiting:
            self._judge([self._current], key)

    def _judge(self, positions: Sequence[int], key: str) -> None:
        action = _Action()
        for position in positions:
            row = self._rows[position]
            if not (result := self._send(row.proposal, key)):
                continue
            if not action.rows:
                self._actions.append(action)
            row.result = result
            action.rows.append(position)
            action.steps += filter(None, [result["step"]])
            self._messages += effect_lines(result)
            if row.is_kept and (step := _offer_guard(result)):
                row.is_guarded = True
                action.steps.append(step)
        waiting = [position for position in self._page if not self._rows[position].result]
        self._current = next((one for one in waiting if one >= self._current), waiting[0] if waiting else self._current)

    def _send(self, proposal: Proposal, key: str) -> ChangedPrinciple | None:
        """Give the verdict that a key stands for, and return the result, or None if the person thought better of it."""
        id, until = proposal["id"], self._until
        if key == "d":
            return call(ops.judge_principle, id=id, verdict=drop_verdict(proposal))
        if key == "t" and not (
            until := click.prompt("Keep it until (empty to cancel)", "", type=TIME, show_default=False)
        ):
            return None
        if key != "e":
            return call(ops.judge_principle, id=id, verdict="approve", until=until)
        if not (text := click.prompt("Keep it in these words (empty to cancel)", "", show_default=False).strip()):
            return None
        result = call(ops.edit_principle, id=id, text=text, until=until, approve=True)
        if not (question := result.get("question")):
            return result
        if not _agrees(plain(question)):
            return None
        return call(ops.edit_principle, id=id, text=text, until=until, approve=True, confirm=True)

    def _undo(self) -> None:
        if not self._actions:
            self._messages.append("Nothing to undo in this review.")
            return
        action = self._actions[-1]
        for step in reversed(action.steps):
            self._messages.append(f"Took back: {plain(call(ops.undo, step=step)['text'])}")
        for position in action.rows:
            self._rows[position] = _Row(self._rows[position].proposal)
        self._current = self._actions.pop().rows[0]


def _agrees(question: str) -> bool:
    click.echo(f"{question} [y/n] ", nl=False)
    while (key := click.getchar().lower()) not in ("y", "n", "\x1b", ""):
        pass
    click.echo(key if key == "y" else "n")
    return key == "y"


def _offer_guard(rule: ChangedPrinciple) -> str | None:
    """Ask about the guard that is proposed for a rule, if any is. Returns the step if the person accepts it."""
    if not any(guard["id"] == rule["id"] and guard["state"] == "proposed" for guard in call(ops.guards)):
        return None
    preview = call(ops.preview_guard, principle=rule["id"])
    click.clear()
    click.echo("\n".join(guard_lines(preview)))
    if not _agrees("This rule can be enforced. Accept its guard?"):
        return None
    return call(ops.accept_guard, principle=rule["id"], form=preview["guard"])["step"]
