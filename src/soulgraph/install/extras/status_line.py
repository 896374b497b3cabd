"""The step of `uninstall` that removes what `statusline --install` added."""

from soulgraph.agents.claude_code import status_line
from soulgraph.install.context import Setup


def remove(setup: Setup) -> None:
    if status_line.remove():
        setup.say("Removed the status line.")
