"""Ops on the store as a whole: its status, export and restore, backups, and the index."""

import os
from contextlib import suppress
from typing import Any

from soulgraph import __version__
from soulgraph.cognition import schedule, writer
from soulgraph.cognition.frameworks import tiers
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.core.times import iso
from soulgraph.daemon import model_worker, pipelines
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.daemon.scheduler import Scheduler
from soulgraph.daemon.secret_erasure import erase_secrets
from soulgraph.daemon.steps import problems
from soulgraph.graph import entities, health, items
from soulgraph.graph.connection import FORMAT
from soulgraph.graph.reading import count_unread
from soulgraph.guards.repository import GuardRepository
from soulgraph.ingest import pauses
from soulgraph.install import registration
from soulgraph.install.context import CheckResult
from soulgraph.protocol import ops
from soulgraph.protocol.results.store import CognitionStatus, DaemonStatus, Problem, Restored, StoreStatus
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store import backups, forgetting
from soulgraph.store.store import Store
from soulgraph.store.transfer import Exports, Restorer


@device_op(web=True, agents=True)
def status(device: Device) -> DaemonStatus:
    of_store, paused_since = device.call(ops.store_status), None
    with suppress(SoulgraphError):  # `problems.of_device` reports this error below
        paused_since = pauses.paused_since(device.home)
    of_agents = (registration.examine(device.home), *registration.examine_other_agents(device.home))
    of_device = [one for one in (*of_agents, *problems.of_device(device)) if one.level != "ok"]
    shown: DaemonStatus = {
        "version": __version__,
        "home": str(device.home.root),
        **of_store,
        "problems": [*map(_problem, of_device), *of_store["problems"]],
        "paused_since": iso(paused_since) if paused_since else None,
        "capture_error": problems.capture_error(device),
        "unknown_records": dict(device.live_capture.unknown_records),
    }
    if url := device.settings.server.url:
        shown["server"], shown["pids"] = url, [os.getpid()]
    return shown


@store_op()
def store_status(store: Store) -> StoreStatus:
    scheduled = [CheckResult("warning", "scheduled work", problem) for problem in store.cached(Scheduler).problems]
    return {
        **items.plural_counts(store.graph),
        "projects": len(store.projects.all()),
        "format": FORMAT,
        "database": "embedded" if store.database else store.graph.client.name,
        "database_socket": str(store.database.socket) if store.database else None,
        "pids": [os.getpid(), store.database.pid] if store.database else [os.getpid()],
        "index": store.index.status(),
        "failed_steps": store.state.get("failed_steps", {}),
        "erasing": forgetting.is_unfinished(store),
        "cognition": _cognition_status(store),
        "entities": entities.count(store.graph),
        "unread_prompts": count_unread(store.graph),
        "live_principles": sum(principle.is_live for principle in store.cached(PrincipleCache).ever_live),
        "guards": sum(entry.state == "active" for entry in store.cached(GuardRepository).entries()),
        "last_backup": next((path.name for path in reversed(backups.listed(store.home))), None),
        "model": model_worker.summary(store),
        "problems": [_problem(one) for one in (*problems.of_store(store), *scheduled)],
    }


def _cognition_status(store: Store) -> CognitionStatus:
    signals = tiers.thresholds(store)
    return {
        "next_meditation": schedule.next_run(store, "meditation"),
        "next_daydream": schedule.next_run(store, "daydream"),
        "quick_signals": signals["quick"],
        "deep_signals": signals["deep"],
        "meta_signals": signals["meta"],
        "refused_model_texts": store.state.get(writer.REFUSALS, 0),
        "problems": store.cached(Scheduler).problems,
    }


def _problem(found: CheckResult) -> Problem:
    return {"level": found.level, "subject": found.subject, "detail": found.detail}


@store_op(agents=True)
def ping(store: Store) -> None:
    """Fails unless the database answers."""
    if health.store_id(store.graph) != store.graph.store_id:
        raise Unavailable("The database no longer holds this memory. Check its volume, then run `soulgraph stop`.")


@store_op()
def database_warnings(store: Store) -> list[str]:
    return store.graph.client.warnings


@store_op()
def dump(store: Store, *, name: str, offset: int) -> str:
    """Return the page that starts at `offset` of the export with this name."""
    return store.cached(Exports).page(name, offset)


@store_op()
def restore(store: Store, *, records: list[dict[str, Any]]) -> Restored:
    """Add the next records of an export."""
    restorer = store.cached(Restorer)
    result = restorer.add(records, pipelines.CLEANERS)
    if result["complete"]:
        if not (plan := restorer.plan_for_forgotten()).is_empty:
            pipelines.forget(store, plan)
        erase_secrets(store)  # the export may come from a release with older redaction rules
    return result


@store_op()
def back_up(store: Store) -> str:
    if not store.database:
        raise SoulgraphError("A database server has its own backups. `soulgraph export FILE` makes a portable copy.")
    return str(backups.make(store.home, store.database))


@store_op()
def mend_index(store: Store) -> bool:
    """Rebuild the index if it does not hold as many items as the graph. Returns whether it had to."""
    with store.writing():
        differs = store.index.status()["items"] != items.count_indexed(store.graph)
        if differs:
            store.index.rebuild()
            store.announce([])
        return differs
