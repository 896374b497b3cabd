"""The profile and the twin."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from soulgraph.config.errors import SoulgraphError
from soulgraph.config.sections import ingest
from soulgraph.daemon.api.principles import find_signals, promote_principles
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, on_forget, op, step
from soulgraph.graph import profile as nodes
from soulgraph.graph.model import Item
from soulgraph.ingest import places
from soulgraph.ingest.privacy import is_excluded
from soulgraph.profile import build, deep, digest, files, history, inventory, reviews
from soulgraph.profile.anonymize import anonymized
from soulgraph.profile.model import Report
from soulgraph.profile.report import report, time_zone
from soulgraph.store.store import Store

QUIET_SECONDS = 3600  # a session that is still going would be read again at every turn


@step(order=70)
def digest_sessions(store: Store) -> None:
    digest.refresh(store, store.now() - QUIET_SECONDS)


@on_forget
def forget_profile(store: Store, forgotten: Sequence[Item]) -> None:
    nodes.drop_digests(store.graph, {item.session for item in forgotten if item.session})
    ids = {item.id for item in forgotten}
    ids |= nodes.following(store.graph, ids)  # a quote comes with the end of the message before it
    deep.forget(store, ids)
    files.forget(store.home.root, ids)


@op
def profile_report(
    store: Store, *, project: str | None = None, zone: str = "UTC", read: bool = False
) -> dict[str, Any]:
    scope = store.projects.id_of(project)
    with store.reflecting:  # in the background these wait for vectors, which a profile does not need
        find_signals(store)
        promote_principles(store)
    notes = deep.read_with_backend(store, scope) if read else []
    return {"report": report(store, scope, zone).model_dump(), "notes": notes}


@device_op
def profile(
    device: Device,
    *,
    claude: Path,
    zone: str,
    out: Path | None = None,
    project: str | None = None,
    install: bool = False,
    anonymize: bool = False,
    read: bool = False,
    comments: list[reviews.Comment] | None = None,
) -> dict[str, Any]:
    """`claude` and `zone` are the caller's: the daemon may have been started in another environment."""
    if install and (anonymize or project):
        raise SoulgraphError(
            "--install takes the whole profile, for every project. Leave out --anonymize and --project."
        )
    folder = out or build.default_folder(device.home, project, anonymous=anonymize)
    build.check_folder(folder, claude, anonymous=anonymize)
    answer = device.call("profile_report", project=project, zone=zone, read=read)
    found = Report.model_validate(answer["report"])
    found.inventory = inventory.take(claude, lambda cwd: _covered_project(device, cwd, found.project))
    found.reviews = reviews.style(comments, time_zone(zone)) if comments else None
    written = build.write(anonymized(found) if anonymize else found, folder, claude if install else None)
    return written | {"notes": answer["notes"] + written["notes"]}


def _covered_project(device: Device, cwd: str, only: str | None) -> str | None:
    place = places.locate(cwd)
    if not place or is_excluded(device.settings.section(ingest.Section).exclude, place, cwd):
        return None
    if only:
        return place.name if place.name == only else None
    isolated = {project["name"] for project in device.call("projects") if project["isolated"]}
    return None if place.name in isolated else place.name


@op
def profile_task(store: Store, *, project: str | None = None) -> dict[str, Any]:
    scope = store.projects.id_of(project)
    return deep.task(store, scope, f"soulgraph profile answer{f' --project {scope}' if scope else ''} -")


@op
def profile_answer(store: Store, *, text: str, project: str | None = None) -> dict[str, Any]:
    return deep.answer(store, store.projects.id_of(project), text)


@op
def profile_progress(store: Store, *, since: float | None = None, project: str | None = None) -> dict[str, Any]:
    scope = store.projects.id_of(project)
    found = history.load(store, scope)
    new = sum(prompt.at > (since or 0) for prompt in found.prompts)
    figures = {"sessions": found.sessions, "prompts": len(found.prompts), "new_prompts": new}
    return figures | {"deep": deep.status(store, scope, found)}


@device_op
def profile_status(
    device: Device, *, claude: Path, out: Path | None = None, project: str | None = None
) -> dict[str, Any]:
    folder = out or build.default_folder(device.home, project)
    return build.status(folder, claude, lambda since: device.call("profile_progress", since=since, project=project))
