"""Drafting guards, and showing them with what they would have stopped."""

from collections.abc import Collection

from soulgraph.core.errors import NotFound
from soulgraph.core.guard_form import HELP, Form
from soulgraph.core.items import Principle
from soulgraph.guards import replay
from soulgraph.guards.repository import GuardEntry, GuardRepository
from soulgraph.protocol.results.guards import Replay, ReplayedGuard
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility


def with_replay(store: Store, entry: GuardEntry, hidden: Collection[str] = ()) -> ReplayedGuard:
    (result,) = replay.replay(store, [(entry.principle, entry)], hidden=hidden)
    return {**entry.to_json(), "replay": result.to_json()}


def editable_text(store: Store, principle: Principle) -> str:
    """Return a principle's guard as YAML, with the rule and the help as comments."""
    entry = store.cached(GuardRepository).entry(principle)
    notes = "".join(f"# {line}\n" for line in HELP.splitlines())
    return f"# {' '.join(principle.text.split())}\n{entry.offered.form.to_yaml() if entry else ''}\n{notes}"


def draft(view: Visibility, rule: str, form: Form) -> ReplayedGuard:
    """Store a draft guard for a rule, and return it with its replay.

    `rule` is a principle's id or its text. If no principle has that text, it becomes a candidate, which has no effect.
    """
    store, place = view.store, view.caller.place
    with store.reflecting:
        principle = _principle_for(store, rule, store.projects.resolve(place).id if place else None)
        if view.checked(principle).project_id != view.here:
            view.refuse_if_confined("that rule's guard")
        entry = store.cached(GuardRepository).draft(principle, form).offered
    return with_replay(store, entry, view.hidden)


def _principle_for(store: Store, rule: str, project_id: str | None) -> Principle:
    for principle in store.cached(PrincipleCache).in_force(project_id):
        if principle.text.lower().rstrip(".") == rule.lower().rstrip("."):
            return principle
    try:
        return verdicts.get(store, rule)
    except NotFound:
        if len(rule.split()) == 1 and rule.isascii():  # it was meant as an id
            raise
        return verdicts.add(store, rule, origin="agent", project_id=project_id, status="candidate")


def replay_all(store: Store, project_id: str | None, *, only_written: bool) -> list[Replay]:
    """Replay every live principle, with its guard unless that is lifted. The most often broken come first."""
    guards, rules = store.cached(GuardRepository), []
    for principle in verdicts.listed(store, project_id):
        if principle.is_live and (principle.origin == "file" or not only_written):
            entry = guards.entry(principle)
            rules.append((principle, entry if entry and entry.state != "lifted" else None))
    results = replay.replay(store, rules, project_id)
    return [result.to_json() for result in sorted(results, key=lambda one: -len(one.stops) - len(one.repeats))]


def replay_one(store: Store, project_id: str | None, principle: Principle) -> Replay:
    (result,) = replay.replay(store, [(principle, store.cached(GuardRepository).entry(principle))], project_id)
    return result.to_json()
