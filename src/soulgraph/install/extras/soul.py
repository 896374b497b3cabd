"""The step of `init` that asks who the person is, and adds the starter frameworks."""

import click

from soulgraph.install.context import Setup
from soulgraph.protocol import ops

OPTIONS = [
    click.Option(["--starter"], is_flag=True, help="Add a few ways of working, marked as unproven."),
    click.Option(["--skip-identity"], is_flag=True, help="Do not ask for your name and context."),
]


def _ask(question: str) -> str:
    return str(click.prompt(f"{question} (Enter to skip)", default="", show_default=False, err=True)).strip()


def _ask_identity(setup: Setup) -> None:
    soul = setup.call(ops.soul_read, file="SOUL")
    if not soul["is_blank"]:
        return
    answers = {"Name": _ask("What should the agent call you?"), "Context": _ask("What do you work on?")}
    if lines := [f"{label}: {answer}" for label, answer in answers.items() if answer]:
        setup.call(ops.soul_write, file="SOUL", content="\n".join([soul["text"], *lines]), by="person")


def configure(setup: Setup) -> None:
    if setup.interactive and not setup.options.get("skip_identity"):
        _ask_identity(setup)
    if setup.options.get("starter") and (added := setup.call(ops.add_starters)):
        setup.say(f"Added {len(added)} unproven starter frameworks. `soulgraph soul frameworks` shows how they fare.")
    setup.call(ops.soul_sync)
