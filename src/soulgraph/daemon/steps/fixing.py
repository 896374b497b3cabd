"""Steps that tell an agent whose command has failed what fixed the same error before."""

from soulgraph.core.events import Reply, ToolFinished
from soulgraph.core.ids import make_id
from soulgraph.daemon.device import Device
from soulgraph.fixes import wording
from soulgraph.fixes.advice import Failure, advise
from soulgraph.fixes.lessons import LessonTerms
from soulgraph.fixes.past_failures import PastFailures
from soulgraph.graph import items
from soulgraph.recall import departed
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.recall.marks import MemoryMarks
from soulgraph.store.store import Store


def stop_unless_failed(device: Device, event: ToolFinished) -> Reply | None:
    """Spare the store a call that reported no error."""
    return None if event.error else Reply(final=True)


def give_earlier_fix(store: Store, event: ToolFinished) -> Reply | None:
    """Give a lesson about the error, or the fix that worked before, unless the session or sub-agent has had it."""
    if not (event.error and event.session and store.settings.recall.enabled):
        return None
    injected, project_id = store.cached(InjectionLog), store.projects.id_at(event.place)
    held, since = injected.held(event.conversation)
    failure = Failure(event.command, event.error, project_id, event.cwd, event.session, event.subagent, since)
    if not (advice := advise(store, failure)):
        return None
    # The error is logged too, since another session's fix for it has another source and another item.
    error_id = make_id("error", *advice.error)
    if advice.source in held or error_id in held or _was_muted(store, error_id):
        return None
    ids = list(dict.fromkeys([advice.item.id, advice.source, error_id]))
    injected.record(event.conversation, event.hook, project_id, ids)
    notice = wording.notice(advice.item) if store.settings.recall.notice else ""
    return Reply(wording.block(advice.item, departed.noted(store, advice.text, advice.item)), notice)


def _was_muted(store: Store, error_id: str) -> bool:
    """Whether the person has marked anything that was given for this error."""
    given = {entry.ids[0] for entry in store.cached(InjectionLog).entries() if error_id in entry.ids}
    return any(map(store.cached(MemoryMarks).of, items.by_id(store.graph, given)))


def index_failures(store: Store) -> None:
    """Read the errors and lessons that are new, so that a hook does not have to."""
    store.cached(LessonTerms).current()
    while store.cached(PastFailures).advance():
        pass
