"""Reviewing, accepting and lifting guards, and replay."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import StringConstraints

from soulgraph.core.errors import NotFound
from soulgraph.core.guard_form import HELP, read_form
from soulgraph.core.items import Item
from soulgraph.core.messages import Place
from soulgraph.core.times import iso
from soulgraph.daemon.api.cold_start import save_guards
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, on_forget, op, status_part, step
from soulgraph.graph import guards as nodes
from soulgraph.guards import replay as history
from soulgraph.guards.reminders import live
from soulgraph.guards.repository import Firing, GuardEntry, GuardRepository
from soulgraph.ingest.redact import redact
from soulgraph.reflection.principles import verdicts
from soulgraph.store.store import Store
from soulgraph.store.visibility import Caller, Visibility

type Yaml = Annotated[str, StringConstraints(max_length=20_000)]
type Rule = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]


def _with_replay(store: Store, entry: GuardEntry, hidden: Collection[str] = ()) -> dict[str, Any]:
    (result,) = history.replay(store, [(entry.principle, entry)], hidden=hidden)
    return entry.to_json() | {"replay": result.to_json()}


@op
def guards(store: Store, *, project: str | None = None) -> list[dict[str, Any]]:
    return [entry.to_json() for entry in store.part(GuardRepository).entries(store.projects.id_of(project))]


@op
def preview_guard(store: Store, *, principle: str, form: Yaml | None = None) -> dict[str, Any]:
    """The guard that accepting would put in force, with its replay. Changes nothing."""
    found = verdicts.get(store, principle)
    entry = (
        store.part(GuardRepository).get(found).offered
        if form is None
        else GuardEntry(found, "proposed", read_form(form))
    )
    return _with_replay(store, entry)


@op
def guard_source(store: Store, *, principle: str) -> str:
    """A guard as a text to edit."""
    found = verdicts.get(store, principle)
    entry = store.part(GuardRepository).entry(found)
    notes = "".join(f"# {line}\n" for line in HELP.splitlines())
    return f"# {' '.join(found.text.split())}\n{entry.offered.form.to_yaml() if entry else ''}\n{notes}"


@op
def accept_guard(store: Store, *, principle: str, form: Yaml | None = None) -> dict[str, Any]:
    """`form` is the one that was previewed. Without it, the replay that the caller has not seen comes along."""
    with store.reflecting:
        entry = store.part(GuardRepository).accept(
            verdicts.get(store, principle), None if form is None else read_form(form)
        )
        save_guards(store)
    return _with_replay(store, entry) if form is None else entry.to_json()


@op
def lift_guard(store: Store, *, principle: str, once: bool = False) -> dict[str, Any]:
    entry = store.part(GuardRepository).lift(verdicts.get(store, principle), once=once)
    save_guards(store)
    return entry.to_json()


@device_op
def draft_guard(device: Device, *, caller: Caller, rule: Rule, form: Yaml) -> dict[str, Any]:
    return dict(device.call("store_draft", rule=redact(rule), form=redact(form), **caller.arguments()))


@op
def store_draft(store: Store, *, view: Visibility, rule: Rule, form: Yaml) -> dict[str, Any]:
    """`rule` is a principle's id or its words. Words that no principle has become a candidate, which has no effect."""
    checked, place = read_form(form), view.caller.place
    with store.reflecting:
        project_id = store.projects.resolve(place).id if place else None
        same = [p for p in live(store, project_id) if p.text.lower().rstrip(".") == rule.lower().rstrip(".")]
        try:
            principle = same[0] if same else verdicts.get(store, rule)
        except NotFound:
            if len(rule.split()) == 1 and rule.isascii():
                raise
            principle = verdicts.add(store, rule, origin="agent", project_id=project_id, status="candidate")
        if view.checked(principle).project_id != view.here:
            view.refuse_if_confined("that rule's guard")
        entry = store.part(GuardRepository).draft(principle, checked).offered
    return _with_replay(store, entry, view.hidden)


@op
def guard_log(store: Store, *, principle: str | None = None) -> list[dict[str, Any]]:
    events = nodes.log(store.graph, verdicts.get(store, principle).id if principle else None)
    return [{"time": iso(event.pop("at")), **event} for event in events]


@op
def replay(
    store: Store, *, project: str | None = None, principle: str | None = None, written: bool = False
) -> list[dict[str, Any]]:
    """Every live principle, or only the `written` ones; those that the history broke most come first."""
    project_id, book = store.projects.id_of(project), store.part(GuardRepository)
    principles = [p for p in verdicts.listed(store, project_id) if p.is_live and (p.origin == "file" or not written)]
    entries = ((p, book.entry(p)) for p in ([verdicts.get(store, principle)] if principle else principles))
    rules = [(p, entry if entry and (principle or entry.state != "lifted") else None) for p, entry in entries]
    results = history.replay(store, rules, project_id)
    return [result.to_json() for result in sorted(results, key=lambda r: -len(r.stops) - len(r.repeats))]


@op
def active_guards(store: Store, *, place: Place | None) -> list[dict[str, Any]]:
    """The global ones, those of the place's project, and those of the projects that it lies in."""
    book = store.part(GuardRepository)
    guards = {guard.id: guard for guard in book.active(store.projects.id_at(place))}
    for repository, project in reversed(store.projects.around(place)):
        guards |= {one.id: replace(one, root=repository.path) for one in book.active(project.id) if one.project_id}
    return [guard.to_json() for guard in guards.values()]


@op
def guards_fired(store: Store, *, firings: list[Firing], session: str | None) -> list[str]:
    return store.part(GuardRepository).fired(firings, session)


@step(order=50)
def guards_follow_principles(store: Store) -> None:
    store.part(GuardRepository).prune()


@on_forget
def forget_guard_log(store: Store, forgotten: Sequence[Item]) -> None:
    nodes.erase_log(store.graph, {item.session for item in forgotten if item.session})


@status_part
def guard_status(store: Store) -> dict[str, Any]:
    return {"guards": sum(entry.state == "active" for entry in store.part(GuardRepository).entries())}
