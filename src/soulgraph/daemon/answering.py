"""The store's half of a hook: it answers the event, and keeps its logs true to what reached the agent."""

from soulgraph.core.events import Event, Reply, StoreEvent, combined, fitted
from soulgraph.core.foreground import answering_a_hook
from soulgraph.daemon import pipelines
from soulgraph.daemon.step_runner import run_steps
from soulgraph.guards.reminders import Reminders
from soulgraph.recall.feedback import Feedback
from soulgraph.recall.files import OpenedFiles
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.reflection import context_budget
from soulgraph.store.store import Store
from soulgraph.store.usage import Use


def answer_in_store(store: Store, event: StoreEvent) -> list[Reply]:
    began = store.now()
    with answering_a_hook():  # the hook may be another device's
        replies = run_steps(pipelines.BY_EVENT[type(event)].in_store, store, event)
    sent = fitted(combined(replies), event.accepts)
    if any(reply.context.strip() not in sent.context for reply in replies):  # it is over the agent's limit
        withdraw(store, event, began)
    count_injected(store, event, context_budget.tokens(sent.context + sent.reason), store.now())
    return replies


def count_injected(store: Store, event: StoreEvent, tokens: int, at: float) -> None:
    if tokens:
        project_id = store.projects.id_at(event.place)
        store.usage.add(Use(at, "injected", tokens, 0, project_id, event.kind, event.conversation, event.hook))


def withdraw(store: Store, event: Event, since: float) -> None:
    """Count what this event's hook was given since that time as not given, so that it is offered again."""
    store.cached(InjectionLog).withdraw(event.conversation, event.hook, since)
    store.cached(Reminders).reset((event.session, event.subagent))
    store.cached(OpenedFiles).reset(event.conversation)
    store.cached(Feedback).watch(event.conversation, "", {})
