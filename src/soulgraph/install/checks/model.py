from collections.abc import Iterator

from soulgraph.config.errors import SoulgraphError
from soulgraph.config.paths import Home
from soulgraph.daemon.client import Call
from soulgraph.install.model import Finding


def check(home: Home, call: Call) -> Iterator[Finding]:
    """Makes no call to the model, since calls cost money."""
    try:
        status = call("model_status")
    except SoulgraphError:
        return  # the daemon's own check says why
    if status["backend"] == "none":
        yield Finding("ok", "model back end", "none")
    elif status["queue"]["problem"]:
        yield Finding("warning", "model back end", f"{status['queue']['problem']} Then run `soulgraph model run`.")
    else:
        yield Finding("ok", "model back end", f"{status['backend']}; `soulgraph model test` makes a call")
