"""The ops by name, for `call(ops.search, query="…")`.

A type checker or an editor sees each op's own function, and so checks the call and can go to its definition. At run
time a client needs only the op's name, and imports nothing of the daemon's.
"""

# ruff: noqa: F401 (the imports are what this module offers)

from typing import TYPE_CHECKING

from soulgraph.protocol.calls import Op

if TYPE_CHECKING:
    from soulgraph.daemon.ops.changes import edit_memory, knowledge, muted, remember, show, steps, undo
    from soulgraph.daemon.ops.cognition import (
        daydream,
        handoff,
        host_task,
        journal,
        judge_seed,
        meditate,
        meditations,
        seeds,
        soul_context,
        soul_read,
        soul_sync,
        soul_write,
        store_task,
    )
    from soulgraph.daemon.ops.decisions import decisions, judge_decision, record_decision, store_decision, timeline
    from soulgraph.daemon.ops.earlier_clients import (
        agent_search,
        hook,
        principles_here,
        project_at,
        project_here,
        store_rules,
    )
    from soulgraph.daemon.ops.forgetting import (
        forget,
        latest_erasure,
        purge,
        refresh_snapshot,
        standing,
        standing_guards,
    )
    from soulgraph.daemon.ops.forwarding import for_device, for_web_page
    from soulgraph.daemon.ops.frameworks import (
        add_framework,
        add_starters,
        frameworks,
        merge_frameworks,
        reflect_tier,
        self_evaluate,
        self_report,
        settle_tension,
        tensions,
    )
    from soulgraph.daemon.ops.graphiti import (
        graphiti_add,
        graphiti_clear,
        graphiti_communities,
        graphiti_contents,
        graphiti_delete_edge,
        graphiti_episodes,
        graphiti_fact,
        graphiti_facts,
        graphiti_item,
        graphiti_nodes,
        graphiti_saga,
        graphiti_triplet,
        redacted,
    )
    from soulgraph.daemon.ops.guards import (
        accept_guard,
        active_guards,
        adopt_rules,
        draft_guard,
        guard_log,
        guard_source,
        guards,
        guards_fired,
        lift_guard,
        preview_guard,
        replay,
        shareable_rules,
        store_draft,
        store_rule_files,
    )
    from soulgraph.daemon.ops.importing import (
        abandon,
        add,
        add_attachments,
        capture_now,
        compare_files_now,
        disown,
        import_,
        last_edits,
        repair_old_imports,
        replay_spool,
        revise_documents,
        save,
        settle,
        store_id,
        store_reworks,
        store_saved,
        stored_sessions,
    )
    from soulgraph.daemon.ops.maintenance import (
        back_up,
        database_warnings,
        dump,
        mend_index,
        ping,
        restore,
        status,
        store_status,
    )
    from soulgraph.daemon.ops.memory import (
        answer_event,
        atlas,
        atlas_around,
        episodes,
        fetch,
        log,
        mark,
        recall,
        recently_kept,
        search,
        take_back_answer,
        walk,
    )
    from soulgraph.daemon.ops.page import checks, memory_version, read_session, sessions
    from soulgraph.daemon.ops.principles import (
        add_principle,
        corrections,
        delete_principles,
        edit_principle,
        judge_principle,
        mark_correction,
        principles,
        proposals,
        rates,
        record_correction,
        reflect,
        shadow,
        store_correction,
        why,
    )
    from soulgraph.daemon.ops.profile import (
        covered_name,
        profile,
        profile_answer,
        profile_progress,
        profile_report,
        profile_status,
        profile_task,
    )
    from soulgraph.daemon.ops.projects import isolate, merge_projects, note_known_places, note_place, overview, projects
    from soulgraph.daemon.ops.reading import (
        agree_to_reading,
        compare_projects,
        model_backfill,
        model_destination,
        model_estimate,
        model_run,
        model_status,
        model_test,
        next_task,
        read_next,
        reading_log,
        record,
        start_of_newest,
        store_record,
        undo_reading,
        unread_for_agent,
        unread_here,
    )
    from soulgraph.daemon.ops.summary import (
        count_reviews,
        count_snapshot,
        mark_routine,
        remove_routine,
        routine_wording,
        routines,
        save_routine,
        saved_routines,
        week,
    )
    from soulgraph.daemon.ops.surveys import store_survey, survey_to_update
else:

    def __getattr__(name: str) -> Op:
        if name.startswith("_"):
            raise AttributeError(name)
        return Op(name.removesuffix("_"))
