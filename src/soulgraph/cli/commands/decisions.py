from collections.abc import Iterator
from typing import Any, cast

import click

from soulgraph.cli.changing import show_change
from soulgraph.cli.common import (
    as_of_option,
    call,
    call_here,
    json_option,
    local_day,
    one_line,
    plain,
    project_option,
    show,
)
from soulgraph.protocol import ops
from soulgraph.protocol.results.decisions import DecisionJson, DecisionVerdict


def decision_lines(decision: DecisionJson) -> Iterator[str]:
    span = local_day(decision["valid_at"])
    if decision["invalid_at"]:
        span += f" to {local_day(decision['invalid_at'])}"
    heading = [span, decision["project"], decision["status"], decision["id"]]
    yield click.style(plain("  ".join(filter(None, heading))), dim=True)
    yield f"  {one_line(decision['text'], 420)}"
    if decision["alternative"] and decision["alternative"] not in decision["text"]:
        yield f"    instead of: {one_line(decision['alternative'])}"
    for old in decision["replaces"]:
        yield f"    replaced: {one_line(old['text'], 120)}"
    if decision["conflicts"]:
        yield f"    in conflict with: {', '.join(decision['conflicts'])} (settle it with --confirm or --dismiss)"
    if decision["disputed"]:
        yield f"    may no longer hold: {one_line(decision['disputed'])} (settle it with --close or --reopen)"
    if decision["elsewhere"]:
        others = dict.fromkeys(f"{other['choice']} in {other['project']}" for other in decision["elsewhere"])
        yield f"    elsewhere: {plain(', '.join(others))}"


def _lines(decisions: list[DecisionJson]) -> Iterator[str]:
    for decision in decisions:
        yield from decision_lines(decision)
    if not decisions:
        yield "No decisions found."


@click.command()
@click.argument("query", required=False)
@project_option
@as_of_option
@click.option("--history", is_flag=True, help="Include the decisions that no longer hold.")
@click.option("--differing", is_flag=True, help="Only those for which another project chose otherwise.")
@click.option("--record", metavar="TEXT", help="Record a decision for this project, or for --project.")
@click.option("--correct", nargs=2, metavar="ID TEXT", help="Say what a decision really was. Its date stays.")
@click.option("--confirm", metavar="ID", help="Vouch for a decision, so that no inferred one can close it.")
@click.option("--close", metavar="ID", help="Say that a decision no longer holds.")
@click.option("--reopen", metavar="ID", help="Bring back a decision that was wrongly closed or dismissed.")
@click.option("--dismiss", metavar="ID", help="Say that this was never a decision.")
@json_option
def command(
    query: str | None,
    project: str | None,
    as_of: str | None,
    history: bool,
    differing: bool,
    as_json: bool,
    **changes: Any,
) -> None:
    """List what was decided, in every project unless one is named, or change a decision by hand."""
    asked = {name: value for name, value in changes.items() if value is not None}
    if not asked:
        found = call(ops.decisions, query=query, project=project, as_of=as_of, history=history)
        show([one for one in found if one["elsewhere"] or not differing], as_json, _lines)
        return
    (name, value), *others = asked.items()
    if others or query or as_of or history or differing:
        raise click.UsageError(f"--{name} takes no query, and no other option but --project and --json.")
    if name == "record":
        changed = call_here(ops.record_decision, text=value, project=project, by="user")
    elif name == "correct":
        decision_id, text = value
        changed = call(ops.record_decision, text=text, corrects=decision_id, project=project, by="user")
    else:
        changed = call(ops.judge_decision, id=value, verdict=cast(DecisionVerdict, name), project=project)
    show_change(changed, as_json, decision_lines)
