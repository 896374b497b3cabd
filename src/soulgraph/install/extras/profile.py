"""The step of `uninstall` that removes what `profile --install` wrote."""

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.install.context import Setup
from soulgraph.profile import files


def remove(setup: Setup) -> None:
    if removed := files.uninstall(claude_dir()):
        setup.say(f"Removed the twin and its rule files ({len(removed)} files).")
