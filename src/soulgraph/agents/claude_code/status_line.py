"""soulgraph's optional status line in Claude Code's settings. A status line of the person's own is never changed."""

import shlex
import sys

from soulgraph.agents.claude_code.installer import settings_file
from soulgraph.agents.common.hook_settings import CLIENT, remove_hooks
from soulgraph.agents.common.json_file import Document
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home

SCRIPT = CLIENT.with_name("status_line.py")
_KEY = "statusLine"


def command(home: Home) -> str:
    return shlex.join([sys.executable, "-S", "-I", str(SCRIPT), str(home.root)])


def _is_ours(settings: Document) -> bool:
    """Whether the entry is exactly a `command`, of this installation or another. One that only includes it is not."""
    try:
        text = settings[_KEY]["command"]
        words = shlex.split(text) if isinstance(text, str) else []
    except (KeyError, TypeError, ValueError):
        return False
    is_shaped_so = len(words) == 5 and words[1:3] == ["-S", "-I"] and shlex.join(words) == text
    return is_shaped_so and words[3].endswith(f"soulgraph/hooks/{SCRIPT.name}")


def is_installed() -> bool:
    return _is_ours(settings_file().read())


def install(home: Home) -> bool:
    """Add the status line, or point it at this installation. Return whether the settings changed."""
    file = settings_file()
    if file.read().get(_KEY) is not None and not is_installed():
        raise SoulgraphError(
            f"{file.path} has a status line already, which was left as it is. To show soulgraph's in it, "
            f"have your script print the output of:\n  {command(home)}"
        )

    def add(settings: Document) -> None:
        settings[_KEY] = (settings.get(_KEY) or {}) | {"type": "command", "command": command(home)}

    def remove_everything(settings: Document) -> None:
        remove_hooks(settings)
        _remove(settings)

    return file.add(add, remove_everything)


def remove() -> bool:
    """Remove the status line if it is soulgraph's. Return whether the settings changed."""
    return settings_file().remove(_remove)


def _remove(settings: Document) -> None:
    if _is_ours(settings):
        del settings[_KEY]
