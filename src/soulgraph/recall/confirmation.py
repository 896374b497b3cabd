"""The line added to a prompt that has the agent ask the person to keep or drop a principle."""

from soulgraph.core.items import Principle
from soulgraph.recall.principles import relevant
from soulgraph.reflection import context_budget
from soulgraph.store.store import Store

_ASKED = "principles:asked"


def nudge(store: Store, prompt: str, project_id: str | None, cwd: str | None, *, interactive: bool) -> str:
    """Return a postscript for one relevant principle that is in doubt and was not asked about yet, or else ""."""
    if not interactive or not store.nudges.left:
        return ""
    asked = store.state.get(_ASKED, [])
    for principle in relevant(store, prompt, project_id, cwd):
        is_unconfirmed = principle.status == "mature" and principle.origin in ("learned", "agent")
        is_doubted = is_unconfirmed or principle.stale or principle.retraction
        key = f"{principle.id}:{'retraction' if principle.retraction else principle.status}"
        if is_doubted and key not in asked and store.nudges.take(interactive=interactive):
            store.state.set(_ASKED, [*asked, key])
            return context_budget.block("note", postscript(principle))
    return ""


def postscript(principle: Principle) -> str:
    """Return the instruction to add the postscript.

    The person confirms with a command of their own, so that no agent can approve a principle for them.
    """
    key, doubt, drop = principle.id[:8], "is unconfirmed", "reject"
    if principle.retraction:
        doubt, drop = "still holds, though you may have taken it back", "retire"
    elif principle.stale:
        doubt = "has not come up for a long time"
    return (
        f'End your reply with this postscript, once: P.S. The principle "{principle.text}" {doubt}. Keep it with '
        f"`soulgraph principles approve {key}`, or drop it with `soulgraph principles {drop} {key}`."
    )
