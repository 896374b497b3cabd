"""What the daemon does, in order: at each hook, in a reflection, and in a `forget`.

Each step is a function, and its docstring says more. `daemon.hooks` runs the pipelines of the hooks.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from soulgraph.changes import memories, steps
from soulgraph.cognition import upkeep
from soulgraph.cognition.meditation import insights
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.events import (
    Event,
    Observed,
    PromptSubmitted,
    Reply,
    SessionEnded,
    SessionStarted,
    SubagentStarted,
    ToolCall,
    ToolFinished,
    TranscriptGrew,
    TurnEnded,
)
from soulgraph.core.failures import explain
from soulgraph.daemon import snapshots
from soulgraph.daemon.device import Device
from soulgraph.daemon.steps import (
    capture,
    cleaning,
    files,
    fixing,
    guarding,
    mending,
    problems,
    recalling,
    reflecting,
    sessions,
    sharing,
)
from soulgraph.graph import items
from soulgraph.guards import adopt
from soulgraph.reflection import rewinds
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.reading import forgetting as reading_forgetting
from soulgraph.store import erasures, forgetting
from soulgraph.store.forget_plan import ForgetPlan
from soulgraph.store.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pipeline[E: Event]:
    """The steps that run for one kind of hook event.

    The agent waits for them, so each takes milliseconds. A step that raises is skipped, and the person is told.
    """

    on_device: Sequence[Callable[[Device, E], Reply | None]] = ()
    observe: Callable[[Device, E], Observed] | None = None  # runs next. The store gets its result with the event
    in_store: Sequence[Callable[[Store, E], Reply | None]] = ()


# A prompt.

PROMPT = Pipeline[PromptSubmitted](
    on_device=[
        capture.read_transcript_soon,
        capture.look_at_rule_files,
        guarding.note_background_results,
        problems.tell_of_the_device,
        sharing.tell_of_broken_files,
        capture.watch_edits,
    ],
    observe=guarding.observe_prompt,
    in_store=[  # unless capture is paused, or the project is excluded
        sessions.give_handoff_note,
        guarding.remind_of_rules,
        recalling.inject,  # after the reminders, so that it leaves them out
        recalling.ask_to_confirm_a_principle,
        recalling.invite_to_record,
        sharing.tell_of_waiting_guards,
        problems.tell_of_the_store,  # last, so that a failure on this very prompt is told at once
    ],
)

# A finished turn. Its transcript is read in the background, and a reflection follows when the writing pauses.

TURN_END = Pipeline[TurnEnded](
    on_device=[
        capture.replay_spool,
        capture.read_transcript_now,
        capture.look_at_rule_files,
        files.look_at_repository,
        guarding.guard_the_finish,
        capture.watch_edits,
    ],
    in_store=[recalling.note_use, sessions.remind_to_save],
)

REFLECTION: Sequence[Callable[[Store], object]] = [
    fixing.index_failures,
    reflecting.finish_merging,
    rewinds.remove_derived,
    reflecting.find_signals,
    reflecting.extract_entities_and_decisions,
    reflecting.promote_principles,
    reflecting.derive_what_was_read,
    files.link_memories_to_files,
    reflecting.drop_guards_of_removed_principles,
    upkeep.update_notes_and_soul_files,
    upkeep.rewrite_after_reading,
    reflecting.digest_sessions,
    reflecting.wake_the_model,
]


def reflect(store: Store) -> dict[str, str]:
    """Run every step. One that fails does not hold up the others; the failures are returned, and kept for `status`."""

    def run() -> dict[str, str]:
        failures = _run_steps(store, REFLECTION)
        store.state.set("failed_steps", failures)
        return failures

    store.embed_pending()
    failures = store.restarting(run)
    store.embed_pending()
    return failures


def _run_steps(store: Store, to_run: Sequence[Callable[[Store], object]]) -> dict[str, str]:
    """Run each step, and return why any failed, by name."""
    failures = {}
    for step in to_run:
        try:
            store.give_way()
            store.recover()
            step(store)
        except Exception as error:
            if store.closed:
                raise
            log.exception("The step %s failed", step.__name__)
            failures[step.__name__] = explain(error, store.home)
    return failures


# A `forget`. Afterwards the client calls the op `purge`, which renews the files on its own device.

CLEANERS: Sequence[forgetting.Cleaner] = [
    adopt.forget,  # first, while the findings that tie a rule to its lines are still there
    steps.drop,
    memories.drop_rewordings,
    upkeep.forget,
    cleaning.forget_entities_and_decisions,
    reading_forgetting.forget,
    verdicts.forget,
    cleaning.forget_profile,
    cleaning.forget_communities,
    cleaning.forget_guard_log,
    cleaning.forget_marks,
    files.forget_files,
]


# After the deletion. These are the steps of a reflection that put right what rested on the forgotten items, without
# those that work through new episodes or fill the soul files, which can be slow.
MENDING: Sequence[Callable[[Store], object]] = [
    mending.reflect_on_nearby_episodes,
    mending.update_principles,
    reflecting.derive_what_was_read,
    mending.link_nearby_memories_to_files,
    reflecting.drop_guards_of_removed_principles,
    insights.restore,
    upkeep.rewrite_after_reading,
    mending.ask_for_a_reflection,
    reflecting.wake_the_model,
]


def forget(store: Store, plan: ForgetPlan) -> None:
    """Take what the plan names out of every answer, and then off the disk."""
    try:
        take_out(store, plan)
    finally:
        erasures.finish(store)


def finish_forgetting(store: Store) -> None:
    """Return once every `forget` that was begun is complete, on the disk too."""
    try:
        if forgetting.pending(store):
            take_out(store)
    finally:
        erasures.finish(store)


def take_out(store: Store, plan: ForgetPlan | None = None) -> None:
    """Carry out any plan that was interrupted, and then this one. The traces on the disk are left to be erased."""
    with store.overtaking():
        _carry_out(store)
        if plan:
            forgetting.begin(store, plan)
            _carry_out(store)


def _carry_out(store: Store) -> None:
    """Carry out the stored plan, if there is one. Each step can be repeated after a kill."""
    if not (plan := forgetting.pending(store)):
        return
    with store.reflecting:  # held twice, so that no other change is let in half-way
        try:
            store.home.snapshot.unlink(missing_ok=True)
            with store.writing():
                forgetting.mark(store, plan)
                forgotten = items.by_id(store.graph, plan.items)
                mending.note_principles_at_stake(store, forgotten)
                for clean in CLEANERS:
                    clean(store, forgotten)
                forgetting.delete(store, plan)
            mending.renew_caches(store, plan, forgotten)
            # The notes on nearby turns may repeat the forgotten words, so rewriting them gets a retry.
            if failed := _run_steps(store, MENDING) and _run_steps(store, MENDING):
                mending.leave_to_reflection(store, failed)
        finally:
            store.home.guards.unlink(missing_ok=True)
            snapshots.save_all(store)
        forgetting.end(store, plan)
    store.announce([])  # wakes the service that erases the traces
    if failed:
        raise SoulgraphError(
            "It is forgotten, but reflection failed afterwards, so notes on the turns around it may keep some of "
            "its words. `soulgraph doctor` says why. Once that is put right, use `soulgraph forget --query`."
        )


# The other hooks.

SESSION_START = Pipeline[SessionStarted](
    on_device=[
        capture.replay_spool,
        capture.read_transcript_soon,
        capture.look_at_rule_files,
        files.look_at_repository,
        problems.tell_of_the_device,
    ],
    in_store=[
        sessions.give_principles,
        sessions.give_inherited_principles,
        guarding.remind_after_compaction,
        sessions.log_principles_given,
        sessions.give_context_and_news,
        sharing.tell_of_waiting_guards,
        problems.tell_when_the_model_is_held_up,
        problems.tell_of_the_store,
    ],
)

SUBAGENT_START = Pipeline[SubagentStarted](in_store=[sessions.give_inherited_principles, sessions.brief_the_subagent])

TOOL_CALL = Pipeline[ToolCall](
    on_device=[guarding.protect_soul_files, guarding.allow_the_plugins_tools, guarding.guard_the_call],
    observe=files.observe_call,
    in_store=[guarding.remind_of_rules, files.give_memories_of_files],
)

TOOL_END = Pipeline[ToolFinished](
    on_device=[guarding.note_result, fixing.stop_unless_failed],
    in_store=[fixing.give_earlier_fix],
)

SESSION_END = Pipeline[SessionEnded](
    on_device=[capture.read_transcript_now],
    in_store=[sessions.plan_handoff_note, sessions.plan_reading],
)

BY_EVENT: dict[type[Event], Pipeline[Any]] = {
    SessionStarted: SESSION_START,
    PromptSubmitted: PROMPT,
    SubagentStarted: SUBAGENT_START,
    ToolCall: TOOL_CALL,
    ToolFinished: TOOL_END,
    TurnEnded: TURN_END,
    TranscriptGrew: Pipeline[TranscriptGrew](on_device=[capture.read_transcript_now]),
    SessionEnded: SESSION_END,
}
