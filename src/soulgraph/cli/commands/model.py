from collections.abc import Iterator

import click

from soulgraph.cli.common import call, confirm, count, json_option, plain, show, yes_option
from soulgraph.cli.reading import WHAT_IS_SENT, estimate_line, since_option
from soulgraph.core.errors import SoulgraphError
from soulgraph.protocol import ops
from soulgraph.protocol.results.model import ModelStatus, Spend


def _spend(sums: Spend) -> str:
    tokens = count(sums["input_tokens"] + sums["output_tokens"], "token")
    return f"{count(sums['calls'], 'call')}, {tokens}" + (f", ${sums['dollars']:.4f}" if sums["dollars"] else "")


def _status_lines(status: ModelStatus) -> Iterator[str]:
    if status["backend"] == "none":
        yield 'No model is set up, so nothing is sent anywhere. Set backend = "openai" or "claude" under [model].'
        return
    queue, failures = status["queue"], status["failures"]
    yield f"Back end  {status['backend']} {status['name'] or ''}".rstrip()
    yield f"Today     {_spend(status['today'])} (the cap is {count(status['daily_calls'], 'call')})"
    yield f"In all    {_spend(status['total'])}"
    aside = f", {queue['set_aside']} set aside (`soulgraph model run` tries them again)" if queue["set_aside"] else ""
    yield f"Queue     {count(queue['waiting'], 'job')} waiting{aside}"
    if queue["problem"]:
        yield f"Held up   {queue['problem']}"
    if failures["count"]:
        yield f"Failures  {failures['count']}, the last at {(failures['time'] or '')[:16]} UTC: {failures['last']}"


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Show the optional model back end's spend, queue and failures."""
    if not context.invoked_subcommand:
        show(call(ops.model_status), as_json, _status_lines)


@command.command()
@json_option
def test(as_json: bool) -> None:
    """Make one small call, which holds nothing from the memory."""
    show(call(ops.model_test), as_json, lambda result: f"{result['model']} answers.")


@command.command()
@since_option
@json_option
def estimate(since: str | None, as_json: bool) -> None:
    """Say what reading the history would send and cost. Nothing is sent."""
    show(call(ops.model_estimate, since=since), as_json, estimate_line)


@command.command()
@since_option
@yes_option
@json_option
def backfill(since: str | None, yes: bool, as_json: bool) -> None:
    """Queue the history for the model, after showing an estimate. The daemon works through it within the daily cap."""
    destination, planned = call(ops.model_destination), call(ops.model_estimate, since=since)
    if not planned["calls"]:
        show(planned, as_json, estimate_line)
        return
    click.echo(f"{estimate_line(planned)}\n{WHAT_IS_SENT}", err=True)
    confirm(f"Send that to {plain(destination)}?", yes)
    is_on = call(ops.model_status)["background"]
    done = "Queued. `soulgraph model` shows how far it is." if is_on else "Queued. `soulgraph model run` does it."
    show(call(ops.model_backfill, since=since), as_json, lambda _: done)


@command.command()
@json_option
def run(as_json: bool) -> None:
    """Do the waiting work now, failed jobs included, and return when it is done or held up."""
    status = call(ops.model_run)
    show(status, as_json, _status_lines)
    if status["queue"]["problem"]:
        raise SoulgraphError(f"Some work is still waiting. {status['queue']['problem']}")
