"""Ops through which `soulgraph serve` passes on the requests of the web page and of connected devices."""

from typing import Any

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import DeclaredOp, device_op


@device_op()
def for_web_page(device: Device, *, name: str, args: dict[str, Any]) -> Any:
    """Run an op that is declared with `web=True`. None of those takes a path, or reads a file of this device."""
    if not ((op := _op_named(name)) and op.web):
        raise NotFound("The web page has no such operation.")
    return device.call.send(name, **args)


@device_op()
def for_device(device: Device, *, name: str, args: dict[str, Any]) -> Any:
    """Run one of the store's ops. None of those takes a path, so a device cannot name the server's files."""
    if not (op := _op_named(name)) or op.on_device:
        raise SoulgraphError(
            f"The server does not offer {name[:40]!r} to devices. Run the command on the server, "
            "or upgrade soulgraph so that both have one version."
        )
    if "cwd" in args:
        raise SoulgraphError("A folder means nothing to the server. Send its `place`.")
    return device.call.send(name, **args)


def _op_named(name: str) -> DeclaredOp[..., Any] | None:
    from soulgraph.daemon.ops import OPS  # imported late, because that package imports this module

    return OPS.get(name)
