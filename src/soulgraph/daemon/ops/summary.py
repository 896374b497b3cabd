"""Ops on the week's summary and on routines."""

from pathlib import Path

from soulgraph.core import days, places
from soulgraph.core.errors import NotFound
from soulgraph.core.events import SessionStarted
from soulgraph.core.messages import Place
from soulgraph.core.times import day, parse_time
from soulgraph.daemon import answering
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.graph import items
from soulgraph.protocol.results.summary import RoutineJson, RoutineState, RoutineWording, SavedRoutine, SkillFile, Week
from soulgraph.reflection.principles import explaining
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.summary.routines import offers
from soulgraph.summary.week import ending_on


@store_op(web=True)
def week(store: Store, *, project: str | None = None, as_of: str | None = None) -> Week:
    """Summarise the seven days that end today, or on the day of `as_of`."""
    last_day = days.parse_day(day(parse_time(as_of)) if as_of else "today", store.now())
    return ending_on(store, last_day, store.projects.id_of(project))


@store_op()
def count_snapshot(store: Store, *, event: SessionStarted, tokens: int, at: float) -> None:
    """Count the session-start text that a hook served from the snapshot, while no daemon answered."""
    answering.count_injected(store, event, tokens, at)


@store_op()
def count_reviews(store: Store) -> int:
    """Return the number of proposals that wait, for a device to save."""
    return explaining.count_waiting(store)


@store_op(web=True)
def routines(store: Store, *, project: str | None = None) -> list[RoutineJson]:
    return offers.listed(store, store.projects.id_of(project))


@store_op(web=True)
def mark_routine(store: Store, *, id: str, state: RoutineState, place: Place | None = None) -> RoutineWording:
    """Set a routine's state everywhere, or only in the project at `place`. This writes and deletes no file."""
    request = offers.request_of(items.one(store.graph, id))
    offers.mark(store, request.prompt.id, state, store.projects.id_at(place))
    return offers.wording(request)


@store_op()
def routine_wording(store: Store, *, id: str, place: Place | None) -> RoutineWording:
    """Return a routine's words, for a file that agents read in the project at `place`, or else in all projects."""
    prompt = items.one(store.graph, id)
    if not Visibility.within(store, store.projects.id_at(place)).sees(prompt.project_id):
        raise NotFound(f"That routine is from the isolated project {prompt.project}. Save it there, with --in-project.")
    return offers.wording(offers.request_of(prompt))


@device_op()
def save_routine(
    device: Device, *, id: str, name: str | None, claude: str, cwd: str | None = None, confirm: bool = False
) -> SkillFile:
    """Write a routine's skill in the folder `claude`, or in the project at `cwd`. Without `confirm`, only show it."""
    place = places.locate(cwd) if cwd else None
    folder = Path(places.checkout_of(cwd) or cwd, ".claude") if cwd else Path(claude)
    return device.skills.save(id, name, folder, place, write=confirm)


@device_op()
def saved_routines(device: Device) -> list[SavedRoutine]:
    return device.skills.listed()


@device_op()
def remove_routine(device: Device, *, name: str) -> list[str]:
    return device.skills.remove(name)
