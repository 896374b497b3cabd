"""Once, when a long session has saved nothing, ask the agent whether it should."""

from soulgraph.core.tools import EDITING_TOOLS
from soulgraph.graph import periods
from soulgraph.store.store import Store

REMINDED = "cognition:reminded"  # the latest sessions that were reminded, or had no need of it
SESSIONS_KEPT = 300  # sessions kept under that key
PROMPTS, EDITS_MADE = 8, 10  # a substantial session has both, or twice the prompts
SAVING_TOOLS = (
    "save",
    "record",
    "record_decision",
    "record_correction",
    "reflect",
    "memory_save",
    "add_memory",
    "soul_write",
)
TEXT = (
    "<soulgraph-reminder>soulgraph has captured this conversation. If it reached a conclusion that a later session "
    "would need and that is not plain from the code, keep it in a sentence or two with soulgraph's `save` tool. "
    "Otherwise just stop. This is asked once.</soulgraph-reminder>"
)


def is_due(store: Store, session: str, project_id: str | None, last_message: str) -> bool:
    """Whether to remind the agent now. Never while it is waiting for an answer, which the reminder would bury."""
    if session in store.state.get(REMINDED, []) or last_message.rstrip(" \n*_").endswith(("?", "？")):
        return False
    size = periods.size(store.graph, session)
    if size["prompts"] < PROMPTS:
        return False
    calls = periods.tools_used(store.graph, session)
    if size["prompts"] < 2 * PROMPTS and sum(calls.get(tool, 0) for tool in EDITING_TOOLS) < EDITS_MADE:
        return False
    has_saved = any("soulgraph" in tool and tool.rpartition("__")[2] in SAVING_TOOLS for tool in calls)
    if has_saved or periods.saved_since(store.graph, size["first_at"], project_id):
        mark(store, session)
        return False
    return True


def mark(store: Store, session: str) -> None:
    store.state.set(REMINDED, [*store.state.get(REMINDED, []), session][-SESSIONS_KEPT:])
