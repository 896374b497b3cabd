"""Ops on projects: listing, isolating and merging them, and following a repository that moves."""

import os
from collections import defaultdict
from dataclasses import replace

from soulgraph.cognition import upkeep
from soulgraph.cognition.soul.files import SoulFiles
from soulgraph.core.messages import Place, Project
from soulgraph.core.places import locate
from soulgraph.core.times import day
from soulgraph.daemon import pipelines, snapshots
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.daemon.steps import reflecting
from soulgraph.graph import episodes, merging
from soulgraph.protocol import ops
from soulgraph.protocol.results.store import Isolation, MergeResult, NamedProject, ProjectJson, ProjectOverview
from soulgraph.store.store import Store


def _named(project: Project) -> NamedProject:
    return {"id": project.id, "name": project.name, "paths": project.paths}


@store_op(web=True)
def projects(store: Store) -> list[ProjectJson]:
    found = sorted(store.projects.all(), key=lambda project: project.name)
    return [{**_named(project), "isolated": project.isolated} for project in found]


@store_op(web=True)
def overview(store: Store) -> list[ProjectOverview]:
    """Return each project's number of sessions and their date range, busiest project first."""
    by_project = defaultdict(list)
    for session in episodes.sessions(store.graph):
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


@store_op()
def isolate(store: Store, *, project: str, isolated: bool = True) -> Isolation:
    """Isolate a project, or undo that. Returns once nothing that other projects are shown holds its words."""
    with store.reflecting:
        changed = replace(store.projects.named(project), isolated=isolated)
        store.projects.save(changed)
        reflecting.promote_principles(store)
        upkeep.update_notes_and_soul_files(store)
        store.cached(SoulFiles).sync_all()
        snapshots.save_all(store)
    return {"id": changed.id, "name": changed.name, "isolated": isolated}


@store_op()
def merge_projects(store: Store, *, source: str, target: str, confirm: bool = False) -> MergeResult:
    """Merge `source` into `target` or, without `confirm`, only say what would move."""
    with store.reflecting:
        reflecting.finish_merging(store)
        old, new = store.projects.named(source), store.projects.named(target)
        moved = {"episodes": 0, "sessions": 0}
        if old != new:
            moved["sessions"] = len(episodes.sessions(store.graph, project_id=old.id))
            moved |= {f"{kind}s": number for kind, number in sorted(merging.counts(store.graph, old.id).items())}
            if confirm:
                store.projects.join(old.id, new.id)
                reflecting.finish_merging(store)
                pipelines.reflect(store)
    return {
        "source": _named(old),
        "target": _named(new),
        "merged": confirm,
        "counts": moved,
        "isolated": old.isolated or new.isolated,
    }


@store_op()
def note_place(store: Store, *, place: Place) -> list[str]:
    """Update a known project with its repository's current place. Returns the repository's earlier folders."""
    if place.mark and store.projects.find(place):
        store.projects.resolve(place)
    return store.projects.former_paths(place)


@device_op()
def note_known_places(device: Device) -> None:
    """Note each known repository, so that its project can follow it even if it moves before its next session."""
    for project in device.call(ops.projects):
        for path in project["paths"]:
            if os.path.isdir(path) and (place := locate(path)).path == path:
                device.call(ops.note_place, place=place)
