from collections.abc import Iterator

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.daemon.client import Call
from soulgraph.install.context import CheckResult


def check(home: Home, call: Call) -> Iterator[CheckResult]:
    """Makes no call to the model, since calls cost money."""
    try:
        status = call("model_status")
    except SoulgraphError:
        return  # the daemon's own check says why
    if status["backend"] == "none":
        yield CheckResult("ok", "model back end", "none")
    elif status["queue"]["problem"]:
        yield CheckResult("warning", "model back end", f"{status['queue']['problem']} Then run `soulgraph model run`.")
    else:
        yield CheckResult("ok", "model back end", f"{status['backend']}; `soulgraph model test` makes a call")
