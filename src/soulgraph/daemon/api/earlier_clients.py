"""Ops that only clients of release 0.1.0 call: a connected device, or an MCP server that outlived an upgrade."""

from typing import Any

from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, op
from soulgraph.store.store import Store
from soulgraph.store.visibility import Caller, Visibility


@op
def project_at(store: Store, *, view: Visibility) -> str | None:
    return view.here


@device_op
def project_here(device: Device, *, caller: Caller) -> Any:
    return device.call("project_at", place=caller.place)


@device_op
def agent_search(device: Device, *, caller: Caller, filters: dict[str, Any]) -> Any:
    return device.call("search", **filters, place=caller.place, for_agent=True)


@device_op
def principles_here(device: Device, *, caller: Caller, project: str | None = None) -> Any:
    return device.call("principles", project=project, place=caller.place, for_agent=True)
