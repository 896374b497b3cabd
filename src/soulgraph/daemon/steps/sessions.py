"""Hook steps for the start and the end of a session, and for resuming earlier work."""

from soulgraph import llm
from soulgraph.agents import agent_named
from soulgraph.cognition import schedule
from soulgraph.cognition.recap import handoff
from soulgraph.cognition.recap.resuming import asks_to_resume
from soulgraph.cognition.soul import reminder
from soulgraph.core.events import PromptSubmitted, Reply, SessionEnded, SessionStarted, SubagentStarted, TurnEnded
from soulgraph.guards import reminders
from soulgraph.guards.reminders import Reminders
from soulgraph.llm import queue
from soulgraph.recall import principles, session_start
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.reflection import context_budget
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.reading.by_backend import SessionActivity
from soulgraph.store.store import Store


def give_principles(store: Store, event: SessionStarted) -> Reply:
    return Reply(_principles_at_start(store, event))


def _principles_at_start(store: Store, event: SessionStarted) -> str:
    files = agent_named(event.agent).rule_file_names
    return principles.session_start_block(store, store.projects.id_at(event.place), event.cwd, files)


def give_inherited_principles(store: Store, event: SessionStarted | SubagentStarted) -> Reply | None:
    """Give the principles of the projects whose repositories contain this one."""
    lines = [f"- {principles.line(one)}" for one in reminders.inherited(store, event.place)[: principles.MOST]]
    heading = "How this person wants you to work in the project that this repository lies in."
    return Reply(context_budget.block("principles", "\n".join([heading, *lines]))) if lines else None


def log_principles_given(store: Store, event: SessionStarted) -> None:
    """Log the principles given at the session's start, so that recall does not inject them again.

    After a compaction or a clear, everything that the session was given before counts as lost.
    """
    if not event.session:
        return
    injected, project_id = store.cached(InjectionLog), store.projects.id_at(event.place)
    if event.source in ("compact", "clear"):
        injected.record(event.session, "compacted", project_id)
    text = _principles_at_start(store, event)
    in_force = store.cached(PrincipleCache).in_force(project_id)
    if given := [one.id for one in in_force if f"- {principles.line(one)}\n" in text]:
        injected.record(event.session, event.hook, project_id, given)


def give_context_and_news(store: Store, event: SessionStarted) -> Reply | None:
    """Give the agent the soul context, and give the person any news from the scheduled work.

    A resumed or forked session still has the context. A compacted one gets it again, without the open threads.
    """
    if event.source in ("resume", "fork"):
        return None
    news = schedule.news(store) if event.source == "startup" and event.interactive else ""
    if news and store.nudges.take(interactive=True):
        store.state.delete(schedule.NEWS)
    else:
        news = ""
    project_id = store.projects.id_at(event.place)
    return Reply(session_start.soul_context(store, project_id, event.branch, threads=event.source != "compact"), news)


def brief_the_subagent(store: Store, event: SubagentStarted) -> Reply:
    """Give a sub-agent the session-start text and the session's latest reminders, since it starts with neither.

    Its own tool calls bring further reminders.
    """
    project_id = store.projects.id_at(event.place)
    texts = session_start.texts(store, project_id)
    given = store.cached(Reminders).given((event.session, ""), project_id)
    missing = [(rule, moment) for rule, moment in given if not any(rule.text in text for text in texts)]
    texts.append(reminders.render(missing))
    return Reply("\n\n".join(filter(None, texts)))


def give_handoff_note(store: Store, event: PromptSubmitted) -> Reply | None:
    """Give the last session's handoff note, if the prompt asks where the work was left."""
    if not (store.settings.cognition.handoff and event.place and asks_to_resume(store, event.prompt, event.session)):
        return None
    project = store.projects.find(event.place)
    if not project or not event.session:
        return None
    note = handoff.latest(store, project.id, event.branch, event.session)
    if not note:
        return None
    store.cached(InjectionLog).record(event.session, event.hook, project.id, [note.id, *note.citations.values()])
    return Reply(context_budget.block("handoff", handoff.describe(note, event.branch)))


def remind_to_save(store: Store, event: TurnEnded) -> Reply | None:
    """Remind the agent to save, once, when a long session has saved nothing."""
    is_wanted = (
        store.settings.cognition.stop_reminder
        and event.accepts.sending_back
        and event.interactive
        and store.nudges.left
    )
    if not (is_wanted and event.session) or event.was_sent_back or event.has_background_work:
        return None
    is_due = reminder.is_due(store, event.session, store.projects.id_at(event.place), event.last_words)
    if not (is_due and store.nudges.take(interactive=True)):
        return None
    reminder.mark(store, event.session)
    return Reply(decision="block", reason=reminder.TEXT)


def plan_handoff_note(store: Store, event: SessionEnded) -> None:
    if event.session and store.settings.cognition.handoff:
        handoff.record_end(store, event.session)


def plan_reading(store: Store, event: SessionEnded) -> None:
    """Tell the back end that the session has ended, so that it reads it without waiting for more turns."""
    if event.session and llm.open_backend(store):
        store.cached(SessionActivity).ended[event.session] = store.now()
        queue.added.set()
