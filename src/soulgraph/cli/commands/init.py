from typing import Any

import click

from soulgraph.agents import all_agents
from soulgraph.agents.claude_code import installer
from soulgraph.cli.common import call, confirm, count, json_option, plain, show, yes_option
from soulgraph.cli.reading import offer_rules
from soulgraph.core.paths import Home
from soulgraph.ingest.sources import history_patterns
from soulgraph.install import extras, first_reading, launcher
from soulgraph.install.context import Setup
from soulgraph.install.setup import check_database, history_table, remote_host
from soulgraph.protocol import ops

WORTH_WAITING = 1000  # episodes still to embed; more than this, and init leaves the rest to the daemon


@click.command(params=list(extras.OPTIONS))
@yes_option
@json_option
def command(yes: bool, as_json: bool, **options: Any) -> None:
    """Set soulgraph up for your agents, and import your history.

    It sets up Claude Code, and offers each other agent that it finds. It says what it will change and asks first.
    Running it again changes nothing.
    """
    home = Home()
    setup = Setup(home, call, yes, options, quiet=as_json)
    check_database(home)
    changes = installer.planned(home)
    others_before = [agent.title for agent in all_agents() if agent.is_registered()]
    is_first = not installer.installed_hooks()
    if launcher.is_needed(home):
        changes.append(f"link {launcher.link_path()} to this installation")
    if changes:
        reads = [f"read {path} (secrets are redacted)" for path in history_patterns()]
        setup.say("soulgraph will:")
        host = remote_host(home)
        location = f"on {host}" if host else f"in {home.root}"
        for line in [*changes, *reads, f"keep its memory {location}"]:
            setup.say(f"  - {line}")
        local = "" if host else " One model is downloaded, and nothing you said leaves this machine unless you agree."
        setup.say(f"Each settings file is backed up first.{local}")
        confirm("Go ahead?", yes, default=True)

    home.create()
    changed = installer.register(home)
    launcher.add(home)
    if is_first and setup.offer("Let the agent search memory and record your rules without asking?", default=True):
        installer.pre_allow(home)
    installer.extend_pre_allowed(home)
    for step in extras.BEFORE_IMPORT:
        step(setup)

    imported = call(ops.import_, paths=[], wait=False)
    for problem in imported["errors"]:
        click.echo(plain(f"Warning: {problem}"), err=True)
    _show_history_summary(setup)
    for step in extras.AFTER_IMPORT:
        step(setup)
    first_reading.offer(setup)
    offer_rules(interactive=setup.interactive, err=setup.quiet)
    others = [agent.title for agent in all_agents() if agent.is_registered()]
    if changes or others != others_before:
        setup.say(f"\nReady: your next {' or '.join(['Claude Code', *others])} session has a memory.")
    else:
        setup.say("\nAlready set up.")
    if not launcher.on_path():
        setup.say(f"To run `soulgraph` by name, add {launcher.link_path().parent} to your PATH.")
    show({**imported, "changed": [str(path) for path in changed]}, as_json, lambda _: ())


def _show_history_summary(setup: Setup) -> None:
    status = call(ops.status)
    if not status["episodes"]:
        setup.say("\nThere is no history yet. soulgraph learns as you work; `soulgraph demo` shows how.")
        return
    setup.say(f"\nFound {count(status['episodes'], 'message')} in {count(status['projects'], 'project')}:")
    if rows := call(ops.overview):
        setup.say(plain("\n".join(history_table(rows))))
    if status["index"]["pending"] > WORTH_WAITING:
        setup.say(
            "\nKeyword search works now. Search by meaning, principles and decisions follow in the background, "
            "newest first:\n`soulgraph status` shows how far it is, and `soulgraph review` what it learned."
        )
        return
    found = call(ops.reflect)
    if problem := call(ops.status)["index"]["problem"]:
        setup.say(f"\nSearch uses keywords alone for now: {problem}.")
    setup.say(f"\nIn them: {count(found['decisions'], 'decision')} and {count(found['principles'], 'principle')}.")
