"""Whether what is said is being remembered."""

from collections.abc import Iterator

from soulgraph.config.paths import Home
from soulgraph.daemon.client import Call
from soulgraph.install.model import Finding


def check(home: Home, call: Call) -> Iterator[Finding]:
    status = call("status")
    if status["capture_error"]:
        cure = "Once that is put right, `soulgraph import` catches up."
        yield Finding("failure", "capture", f"The last transcript was not stored: {status['capture_error']} {cure}")
    elif status["paused_since"]:
        yield Finding("warning", "capture", f"Paused since {status['paused_since'][:10]}. Run `soulgraph resume`.")
    else:
        yield Finding("ok", "capture", "on")
