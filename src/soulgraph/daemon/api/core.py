"""The ops and services that every other feature relies on."""

import os
from collections import defaultdict
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from soulgraph import __version__
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Action, Message
from soulgraph.core.times import day
from soulgraph.daemon import registry, workers
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent
from soulgraph.daemon.hook_events import ask_all
from soulgraph.daemon.registry import device_op, op, open_to_agents, service
from soulgraph.graph import items
from soulgraph.graph.connection import FORMAT
from soulgraph.graph.episodes import sessions
from soulgraph.store.store import Store

service(workers.keep_embedding)
service(workers.keep_reflecting)


@op
def add(store: Store, *, messages: list[Message], actions: list[Action] | None = None) -> dict[str, int]:
    return store.add(messages, actions or ())


@op
def settle(store: Store) -> dict[str, Any]:
    store.settle()
    return store.index.status()


@op
def store_id(store: Store) -> str:
    return store.graph.store_id


@op
def hook(store: Store, *, event: HookEvent) -> list[dict[str, Any]]:
    return [asdict(reply) for reply in ask_all(registry.HOOKS.get(event.name, ()), store, event)]


@op
@open_to_agents
def reflect(store: Store) -> dict[str, int]:
    if failures := workers.reflect(store):
        raise SoulgraphError(" ".join(f"Reflection failed at {step}: {why}" for step, why in failures.items()))
    return {f"{kind}s": count for kind, count in items.counts(store.graph).items()}


@op
def episodes(
    store: Store, *, project: str | None = None, role: Role | None = None, limit: Annotated[int, Field(ge=0)] = 20
) -> list[dict[str, Any]]:
    found = items.select(store.graph, "episode", project_id=store.projects.id_of(project), role=role, newest=limit)
    return [dict(episode.to_json()) for episode in found]


@op
def projects(store: Store) -> list[dict[str, Any]]:
    found = sorted(store.projects.all(), key=lambda project: project.name)
    return [{"id": p.id, "name": p.name, "paths": p.paths, "isolated": p.isolated} for p in found]


@op
def overview(store: Store) -> list[dict[str, Any]]:
    """Each project's sessions and their dates, busiest first."""
    by_project = defaultdict(list)
    for session in sessions(store.graph):
        by_project[session["project_id"]].append(session)
    return [
        {
            "project": store.graph.project_names.get(project_id, "(no project)"),
            "sessions": len(found),
            "first": day(found[0]["first_at"]),
            "last": day(max(session["last_at"] for session in found)),
        }
        for project_id, found in sorted(by_project.items(), key=lambda entry: -len(entry[1]))
    ]


@op
def store_status(store: Store) -> dict[str, Any]:
    status: dict[str, Any] = {f"{kind}s": count for kind, count in items.counts(store.graph).items()}
    status |= {
        "projects": len(store.projects.all()),
        "format": FORMAT,
        "database": "embedded" if store.database else store.graph.driver.provider.value,
        "database_socket": store.database and str(store.database.socket),
        "pids": [os.getpid(), *([store.database.pid] if store.database else [])],
        "index": store.index.status(),
        "failed_steps": store.state.get("failed_steps", {}),
    }
    for part in registry.status_part:
        status |= part(store)
    return status


@device_op
@open_to_agents
def status(device: Device) -> dict[str, Any]:
    status = {"version": __version__, "home": str(device.home.root), **device.call("store_status")}
    for part in registry.device_status_part:
        fields = part(device)
        status |= fields | {"problems": [*fields.get("problems", ()), *status.get("problems", ())]}
    return status
