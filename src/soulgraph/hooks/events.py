"""The hook events that soulgraph registers, and the command it registers for them."""

import shlex
import sys
from pathlib import Path
from typing import Any

from soulgraph.core.paths import Home
from soulgraph.guards.tools import JUDGED_TOOLS, SHELL_TOOLS

CLIENT = Path(__file__).with_name("client.py")
TIMEOUT = 5  # seconds; only a backstop behind the client's own deadline

# Each with its matcher, if it has one.
EVENTS: dict[str, str | None] = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "SubagentStart": None,
    "PreToolUse": "|".join(JUDGED_TOOLS),
    # So that the result of a test run is known before the transcript has it.
    "PostToolUse": "|".join(SHELL_TOOLS),
    "PostToolUseFailure": "|".join(SHELL_TOOLS),
    "Stop": None,
    "SessionEnd": None,
}


def command(event: str, home: Home) -> str:
    # Python exits 2 when a script is missing, and 2 blocks the prompt: hence the shell, and `|| true`.
    return shlex.join([sys.executable, "-S", "-I", str(CLIENT), event, str(home.root)]) + " 2>/dev/null || true"


def is_ours(hook: Any) -> bool:
    """Whether an entry in a settings file was made by `command`, from this installation or any other."""
    return isinstance(hook, dict) and "soulgraph/hooks/client.py" in str(hook.get("command"))


def registration(home: Home) -> dict[str, dict[str, Any]]:
    """For each event, the group to add to its list in the settings."""
    return {
        event: ({"matcher": matcher} if matcher else {})
        | {"hooks": [{"type": "command", "command": command(event, home), "timeout": TIMEOUT}]}
        for event, matcher in EVENTS.items()
    }
