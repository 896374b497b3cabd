"""`init` offers to have a model read the newest history. Only a typed yes sends anything."""

import shutil
from contextlib import suppress

import click

from soulgraph.cli.common import plain
from soulgraph.cli.reading import WHAT_IS_SENT, Tally, estimate_line, read_through
from soulgraph.config.settings import load_settings, save_settings
from soulgraph.install.context import Setup
from soulgraph.install.setup import remote_host
from soulgraph.protocol import ops

NEWEST_PROMPTS = 500  # a few minutes of reading
# Background reading stays off: after this first reading, the agent records what it is taught during each session.
_CLAUDE_CLI_SETTINGS = {"model.backend": "claude", "model.name": "sonnet", "model.background": False}
BY_AGENT = "type /mcp__soulgraph__learn in Claude Code"


def offer(setup: Setup) -> None:
    settings = load_settings(setup.home).model
    has_backend = setup.call(ops.model_status)["backend"] != "none"
    since = setup.call(ops.start_of_newest, prompts=NEWEST_PROMPTS)
    estimate = setup.call(ops.model_estimate, since=since)
    if not estimate["items"].get("prompts"):
        return
    later = "run `soulgraph learn`" if has_backend else BY_AGENT
    setup.say("\nA model finds far more in your history than soulgraph can alone: rules, decisions, facts and lessons.")
    setup.say(f"{'The newest ' if since else ''}{estimate_line(estimate)}")
    can_read = has_backend or (shutil.which(settings.command) and not remote_host(setup.home))
    if can_read and setup.interactive:
        setup.say(WHAT_IS_SENT)
    destination = setup.call(ops.model_destination) if has_backend else "Sonnet, through your own `claude -p`"
    if not can_read or not setup.offer(f"Send that to {plain(destination)} now?", default=False):
        setup.say(f"Nothing was sent. To have it read, {later}.")
        return
    if not has_backend:
        save_settings(setup.home, _CLAUDE_CLI_SETTINGS)
    setup.call(ops.agree_to_reading, since=since)
    tally = Tally()
    with suppress(KeyboardInterrupt):  # what was read so far is kept
        read_through(estimate, since, tally)
    setup.say("\n".join(tally.lines()))
    for problem in tally.problems:
        click.echo(f"Warning: {problem}", err=True)
    if setup.call(ops.status)["unread_prompts"]:
        setup.say("`soulgraph learn` reads the rest.")
