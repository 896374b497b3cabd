"""Every op, a module for each topic. An op checks its arguments, calls the code that does the work, and returns JSON.

`daemon.op` says how one is declared. Add a new one to `protocol.ops` too, so that clients can name it.
"""

from typing import Any

from soulgraph.daemon.op import DeclaredOp
from soulgraph.daemon.ops import (
    changes,
    cognition,
    decisions,
    earlier_clients,
    forgetting,
    forwarding,
    frameworks,
    graphiti,
    guards,
    importing,
    maintenance,
    memory,
    page,
    principles,
    profile,
    projects,
    reading,
    summary,
    surveys,
)

OPS: dict[str, DeclaredOp[..., Any]] = {
    op.name: op
    for module in (
        changes,
        cognition,
        decisions,
        earlier_clients,
        forgetting,
        forwarding,
        frameworks,
        graphiti,
        guards,
        importing,
        maintenance,
        memory,
        page,
        principles,
        profile,
        projects,
        reading,
        summary,
        surveys,
    )
    for op in vars(module).values()
    if isinstance(op, DeclaredOp)
}
