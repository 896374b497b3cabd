"""Works out who makes a request, and gives an op what it asks for of that.

A request says who sends it with `for_agent`, and from where with `cwd` or, once a device has looked at that folder,
`place` and `branch`. An op never takes these itself. A device's op takes a `caller`, and a store's op a `view`.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.places import branch_of, locate
from soulgraph.daemon import registry
from soulgraph.store.visibility import Caller

_CALLER = TypeAdapter(Caller)


@functools.cache
def wants_caller(function: Callable[..., Any]) -> bool:
    return not {"caller", "view"}.isdisjoint(inspect.signature(function).parameters)


def take_caller(function: Callable[..., Any], args: dict[str, Any]) -> Caller | None:
    """Remove the arguments that describe the caller. None for an op that does not ask who calls.

    Such an op cannot know what to hide, so it is closed to agents unless it is marked as `open_to_agents`.
    """
    is_agent = args.pop("for_agent", False)
    if wants_caller(function):
        cwd, place, branch = (args.pop(name, None) for name in ("cwd", "place", "branch"))
        if isinstance(cwd, str) and cwd:
            place, branch = locate(cwd), branch_of(cwd)
        return _CALLER.validate_python({"place": place, "branch": branch, "is_agent": is_agent})
    if is_agent:
        if function not in registry.OPEN_TO_AGENTS:
            raise SoulgraphError(f"{function.__name__} is not offered to agents.")
        args.pop("cwd", None)
    return None
