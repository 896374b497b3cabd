"""What a server offers to other devices, and what they show of it."""

import inspect
import os
from typing import Any

from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.daemon import registry
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, device_status_part, op, open_to_agents
from soulgraph.graph import health
from soulgraph.store.store import Store


@op
@open_to_agents
def ping(store: Store) -> None:
    """Fails unless the database answers."""
    if health.store_id(store.graph) != store.graph.store_id:
        raise Unavailable("The database no longer holds this memory. Check its volume, then run `soulgraph stop`.")


@op
def database_warnings(store: Store) -> list[str]:
    return list(getattr(store.graph.driver, "warnings", ()))


def is_for_devices(name: str) -> bool:
    """Only the store's ops, and none that takes a path: a caller must not name the server's files."""
    function = registry.op.get(name)
    return function is not None and not any(
        "pathlib" in str(parameter) for parameter in inspect.signature(function).parameters.values()
    )


@device_op
def for_device(device: Device, *, name: str, args: dict[str, Any]) -> Any:
    if not is_for_devices(name):
        raise SoulgraphError(
            f"The server does not offer {name[:40]!r} to devices. Run the command on the server, "
            "or upgrade soulgraph so that both have one version."
        )
    if "cwd" in args:
        raise SoulgraphError("A folder means nothing to the server. Send its `place`.")
    return device.call(name, **args)


@device_status_part
def server_status(device: Device) -> dict[str, Any]:
    url = device.settings.server.url
    return {"server": url, "pids": [os.getpid()]} if url else {}
