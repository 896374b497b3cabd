"""The decorators that make a function an op, and say who may call it.

    @store_op(web=True)
    def edit_principle(store: Store, *, id: str, text: str | None = None) -> PrincipleJson: ...

A store's op takes the `Store` first, and connected devices may call it. A device's op takes the `Device`, and may read
this machine's files. The two sides can be on different machines, so arguments and results must survive as JSON.
Arguments are checked against their annotations when a request arrives.

An op that needs to know who calls takes that second: a store's op as `view`, and a device's op as `caller`. Only such
an op can hide an isolated project, so any other is closed to agents unless it says `agents=True`.

A client that loses its connection sends its request again, so every op must be safe to repeat.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Concatenate, overload

from pydantic import ConfigDict, validate_call

from soulgraph.daemon.device import Device
from soulgraph.protocol.calls import Caller, Op
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility


@dataclass(frozen=True)
class DeclaredOp[**P, R](Op[P, R]):
    """An op's function, with where it runs and who may call it."""

    function: Callable[..., R]
    on_device: bool
    web: bool  # the web page may call it
    agents: bool  # agents may call it although it takes no caller, since it reveals nothing of any project

    @cached_property
    def takes_caller(self) -> bool:
        return not {"caller", "view"}.isdisjoint(inspect.signature(self.function).parameters)

    @cached_property
    def validated(self) -> Callable[..., R]:
        """The function, wrapped so that pydantic checks and converts its arguments."""
        return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(self.function)


def _name(function: Callable[..., Any]) -> str:
    return function.__name__.removesuffix("_")  # `import_` is called as "import"


@dataclass(frozen=True, kw_only=True)
class store_op:
    """Declares an op that runs where the store is."""

    web: bool = False
    agents: bool = False

    @overload
    def __call__[**P, R](self, function: Callable[Concatenate[Store, Visibility, P], R]) -> DeclaredOp[P, R]: ...
    @overload
    def __call__[**P, R](self, function: Callable[Concatenate[Store, P], R]) -> DeclaredOp[P, R]: ...
    def __call__(self, function: Callable[..., Any]) -> DeclaredOp[..., Any]:
        return DeclaredOp(_name(function), function, on_device=False, web=self.web, agents=self.agents)


@dataclass(frozen=True, kw_only=True)
class device_op:
    """Declares an op that runs on the caller's own device."""

    web: bool = False
    agents: bool = False

    @overload
    def __call__[**P, R](self, function: Callable[Concatenate[Device, Caller, P], R]) -> DeclaredOp[P, R]: ...
    @overload
    def __call__[**P, R](self, function: Callable[Concatenate[Device, P], R]) -> DeclaredOp[P, R]: ...
    def __call__(self, function: Callable[..., Any]) -> DeclaredOp[..., Any]:
        return DeclaredOp(_name(function), function, on_device=True, web=self.web, agents=self.agents)
