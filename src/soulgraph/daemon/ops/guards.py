"""Ops on guards, and on the rule files that written rules come from."""

from typing import Annotated

from pydantic import StringConstraints

from soulgraph.changes import steps
from soulgraph.core.guard_form import read_form
from soulgraph.core.messages import Place
from soulgraph.daemon import snapshots
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.graph import guards as guard_nodes
from soulgraph.guards import adopt, reviewing, shareable, shared_rules
from soulgraph.guards.reminders import Reminders
from soulgraph.guards.repository import Firing, GuardEntry, GuardRepository
from soulgraph.ingest.redact import redact
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Caller
from soulgraph.protocol.results.changes import ChangedGuard
from soulgraph.protocol.results.guards import GuardEvent, GuardJson, ListedGuard, Replay, ReplayedGuard, ShareableRule
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.reading.rule_files import RuleFile, WrittenFile
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.teams.sending import SentFolder

type Yaml = Annotated[str, StringConstraints(max_length=20_000)]
type Rule = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]


@store_op(web=True)
def guards(store: Store, *, project: str | None = None) -> list[ListedGuard]:
    return [entry.to_json() for entry in store.cached(GuardRepository).entries(store.projects.id_of(project))]


@store_op(web=True)
def preview_guard(store: Store, *, principle: str, form: Yaml | None = None) -> ReplayedGuard:
    """Return the guard that accepting would put in force, with its replay. Changes nothing."""
    found = verdicts.get(store, principle)
    if form is None:
        entry = store.cached(GuardRepository).get(found).offered
    else:
        entry = GuardEntry(found, "proposed", read_form(form))
    return reviewing.with_replay(store, entry)


@store_op()
def guard_source(store: Store, *, principle: str) -> str:
    return reviewing.editable_text(store, verdicts.get(store, principle))


@store_op(web=True)
def accept_guard(store: Store, *, principle: str, form: Yaml | None = None) -> ChangedGuard:
    """Put a principle's guard in force.

    `form` is the guard that the caller previewed. Without it, the proposed guard is accepted, and the result includes
    the replay that the caller has not seen.
    """
    with steps.taking(store) as step:
        entry = store.cached(GuardRepository).accept(
            verdicts.get(store, principle), None if form is None else read_form(form)
        )
        step.describe("Accepted the guard of {}", entry.principle)
        snapshots.save_guards(store)
    accepted: ChangedGuard = {**entry.to_json(), "step": step.id}
    return {**accepted, "replay": reviewing.with_replay(store, entry)["replay"]} if form is None else accepted


@store_op(web=True)
def lift_guard(store: Store, *, principle: str, once: bool = False) -> ChangedGuard:
    with steps.taking(store) as step:
        entry = store.cached(GuardRepository).lift(verdicts.get(store, principle), once=once)
        step.describe("Lifted the guard of {}" + (" for one call" if once else ""), entry.principle)
        snapshots.save_guards(store)
    return {**entry.to_json(), "step": step.id}


@device_op()
def draft_guard(device: Device, caller: Caller, *, rule: Rule, form: Yaml) -> ReplayedGuard:
    return device.call.on_behalf_of(caller)(ops.store_draft, rule=redact(rule), form=redact(form))


@store_op()
def store_draft(store: Store, view: Visibility, *, rule: Rule, form: Yaml) -> ReplayedGuard:
    """The store's half of `draft_guard`."""
    return reviewing.draft(view, rule, read_form(form))


@store_op()
def guard_log(store: Store, *, principle: str | None = None) -> list[GuardEvent]:
    return guard_nodes.log(store.graph, verdicts.get(store, principle).id if principle else None)


@store_op()
def replay(
    store: Store, *, project: str | None = None, principle: str | None = None, written: bool = False
) -> list[Replay]:
    """Run the history through one principle, or every live one, or only the `written` ones."""
    project_id = store.projects.id_of(project)
    if principle:
        return [reviewing.replay_one(store, project_id, verdicts.get(store, principle))]
    return reviewing.replay_all(store, project_id, only_written=written)


@store_op()
def active_guards(store: Store, *, place: Place | None) -> list[GuardJson]:
    return [guard.to_json() for guard in store.cached(GuardRepository).active_at(place)]


@store_op()
def guards_fired(store: Store, *, firings: list[Firing], session: str | None) -> list[str]:
    """Log the firings, and return the ids of the guards to enforce."""
    return store.cached(GuardRepository).fired(firings, session)


@store_op()
def shareable_rules(
    store: Store, view: Visibility, *, chosen: list[str], sources: list[str], quotes: bool = False
) -> list[ShareableRule]:
    """Return the project's approved rules, with the `chosen` principles and the `sources` of its shared files."""
    return shareable.rules(view, chosen, sources, with_quotes=quotes)


@device_op()
def adopt_rules(device: Device, *, cwd: str | None = None) -> None:
    device.rule_files.sync_all(cwd)


@store_op()
def store_rule_files(
    store: Store,
    *,
    place: Place | None,
    shelf: str,
    files: list[WrittenFile],
    earlier: list[str] | None = None,
    left_out: list[str] | None = None,
    shared: SentFolder | None = None,
) -> None:
    """Store the rule files that a device found, and adopt their rules.

    `shelf` is the name under which this set of files is stored, and `earlier` lists its names from before its folder
    was moved. `left_out` lists the person's own files that the project's settings exclude. `shared` has the
    rules that the team keeps in the repository.
    """
    if place and store.projects.owner(place) != place:
        return  # a submodule's files come with those of the repository around it
    if place and not (files or left_out or shared) and not store.projects.find(place):
        return
    project_id = store.projects.resolve(place).id if place else None
    store.cached(Reminders).left_out[project_id] = left_out or []
    if project_id:  # first, since a shared rule takes the place of a written one with the same words
        shared_rules.adopt(store, project_id, [shelf, *(earlier or ())], shared or SentFolder([], []))
    shelf = adopt.shelf_of(store, project_id, shelf, earlier or ())
    adopt.adopt_files(store, project_id, shelf, [RuleFile(shelf, project_id, file) for file in files])
