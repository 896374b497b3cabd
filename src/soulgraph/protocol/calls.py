"""An op is a function that the daemon runs on request. This is how one is called, with its types checked.

    call(ops.edit_principle, id="3fa2", text="Use uv.")

What is sent is the op's name and its arguments as JSON.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, cast

from soulgraph.core.messages import Place


@dataclass(frozen=True, slots=True)
class Caller:
    """The sender of a request: its project, its branch, and whether it is an agent.

    The device works this out, since only it can look at the folder.
    """

    place: Place | None = None
    branch: str | None = None
    is_agent: bool = False

    def arguments(self) -> dict[str, object]:
        """Return the request arguments that describe this caller."""
        given = {"place": self.place, "branch": self.branch, "for_agent": self.is_agent}
        return {name: value for name, value in given.items() if value}


@dataclass(frozen=True)
class Op[**P, R]:
    """An op whose caller gives the arguments P, and gets an R."""

    name: str


class Send(Protocol):
    """Sends a request by the op's name, with nothing checked until it arrives."""

    def __call__(self, op: str, /, **arguments: Any) -> Any: ...


class Call:
    """Calls ops through a `Send`, with types that a checker can verify, and adds the caller to each request."""

    def __init__(self, send: Send, about_caller: Callable[[], Mapping[str, object]] = dict) -> None:
        """`about_caller` returns the arguments that describe the sender. `daemon.callers` lists the possible ones."""
        self.send, self._about_caller = send, about_caller

    def __call__[**P, R](self, op: Op[P, R], /, *_: P.args, **arguments: P.kwargs) -> R:
        return cast(R, self.send(op.name, **arguments, **self._about_caller()))

    def on_behalf_of(self, caller: Caller) -> "Call":
        """Return a `Call` that sends this caller. A device's op uses it to pass its own caller on to the store."""
        return Call(self.send, caller.arguments)
