"""Works out who makes a request.

A request says who sends it with `for_agent`, and from where with `cwd` or, once a device has looked at that folder,
`place` and `branch`. An op that takes a `caller` or a `view` gets that in place of these arguments.
"""

from typing import Any

from pydantic import TypeAdapter

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.places import branch_of, locate
from soulgraph.daemon.op import DeclaredOp
from soulgraph.protocol.calls import Caller

_CALLER = TypeAdapter(Caller)


def take_caller(op: DeclaredOp[..., Any], args: dict[str, Any]) -> Caller | None:
    """Remove the arguments that describe the caller from `args`, and return the `Caller`.

    Returns None if the op takes no `caller` or `view`. Raises if an agent calls an op that is closed to agents.
    """
    is_agent = args.pop("for_agent", False)
    if op.takes_caller:
        cwd, place, branch = (args.pop(name, None) for name in ("cwd", "place", "branch"))
        if isinstance(cwd, str) and cwd:
            place, branch = locate(cwd), branch_of(cwd)
        return _CALLER.validate_python({"place": place, "branch": branch, "is_agent": is_agent})
    if is_agent:
        if not op.agents:
            raise SoulgraphError(f"{op.name} is not offered to agents.")
        args.pop("cwd", None)
    return None
