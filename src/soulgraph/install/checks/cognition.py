from collections.abc import Iterator

from soulgraph.config.errors import SoulgraphError
from soulgraph.config.paths import Home
from soulgraph.daemon.client import Call
from soulgraph.install.model import Finding


def check(home: Home, call: Call) -> Iterator[Finding]:
    try:
        problems = call("store_status")["cognition"]["problems"]
    except SoulgraphError:
        return  # the daemon's own check says why
    yield from (Finding("warning", "scheduled work", problem) for problem in problems)
