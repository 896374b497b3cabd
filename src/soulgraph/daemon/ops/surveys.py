"""Ops by which a device reports what has left a repository."""

from dataclasses import asdict
from typing import Any

from soulgraph.core.messages import Place
from soulgraph.core.surveys import Survey
from soulgraph.daemon.op import store_op
from soulgraph.index.rows import code
from soulgraph.store.store import Store
from soulgraph.store.surveys import Surveys


@store_op()
def survey_to_update(store: Store, *, place: Place, checkout: str, head: str) -> dict[str, Any] | None:
    """Return the fields of the `Survey` that the device should bring up to `head`, or None if there is no need."""
    if not (project_id := store.projects.id_at(place)):
        return None
    columns, surveys = store.index.view.columns, store.cached(Surveys)
    times = columns.at[(columns.project == code(project_id)) & columns.alive]
    if not len(times):
        return None
    since = max(0, int(times.min()))  # what left before the first memory is no news to any
    own = surveys.use(project_id, checkout)
    # A new worktree starts from the survey of another checkout.
    earlier = own or next((one.survey for one in surveys.of(project_id)), None)
    if not earlier or earlier.since > since:
        return asdict(Survey(since=since))
    return None if own and own.head == head else asdict(earlier)


@store_op()
def store_survey(store: Store, *, place: Place, checkout: str, survey: Survey) -> None:
    with store.writing():
        if project_id := store.projects.id_at(place):
            store.cached(Surveys).save(project_id, checkout, survey)
