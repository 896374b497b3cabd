"""The profile and the twin."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from soulgraph.core import places
from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.items import Item
from soulgraph.daemon.api.principles import find_signals, promote_principles
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, on_forget, op, step
from soulgraph.graph import forgetting
from soulgraph.graph import profile as nodes
from soulgraph.ingest.privacy import is_excluded
from soulgraph.profile import build, deep, digest, files, history, inventory, reviews, written
from soulgraph.profile.anonymize import anonymized
from soulgraph.profile.report import report, time_zone
from soulgraph.profile.report_types import ProfileReport
from soulgraph.store import erasures
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

QUIET_SECONDS = 3600  # a session that is still going would be read again at every turn


@step(order=70)
def digest_sessions(store: Store) -> None:
    digest.refresh(store, store.now() - QUIET_SECONDS)


@on_forget
def forget_profile(store: Store, forgotten: Sequence[Item]) -> None:
    nodes.drop_digests(store.graph, {item.session for item in forgotten if item.session})
    ids = {item.id for item in forgotten}
    ids |= forgetting.following(store.graph, ids)  # a quote comes with the end of the message before it
    deep.forget(store, ids)


@op
def profile_report(
    store: Store, *, project: str | None = None, zone: str = "UTC", read: bool = False
) -> dict[str, Any]:
    scope = store.projects.id_of(project)
    with store.reflecting:  # in the background these wait for vectors, which a profile does not need
        find_signals(store)
        promote_principles(store)
    notes = deep.read_with_backend(store, scope) if read else []
    erasure = erasures.latest(store)
    return {"report": report(store, scope, zone).model_dump(), "notes": notes, "project_id": scope, "erasure": erasure}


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
    with written.lock:
        answer = device.call("profile_report", project=project, zone=zone, read=read)
        how = {
            "project": answer["project_id"],
            "install": install,
            "anonymize": anonymize,
            "erasure": answer["erasure"],
        }
        wanted = written.Profile(folder=folder, claude=claude, zone=zone, **how)
        written.note(device.home, wanted)
        return _write(device, wanted, answer, comments)


def _write(
    device: Device, wanted: written.Profile, answer: dict[str, Any], comments: list[reviews.Comment] | None = None
) -> dict[str, Any]:
    found = ProfileReport.model_validate(answer["report"])
    found.inventory = inventory.take(wanted.claude, lambda cwd: _covered_project(device, cwd, found.project))
    found.reviews = reviews.style(comments, time_zone(wanted.zone)) if comments else None
    result = build.write(
        anonymized(found) if wanted.anonymize else found, wanted.folder, wanted.claude if wanted.install else None
    )
    return result | {"notes": answer["notes"] + result["notes"]}


def renew_profiles(device: Device) -> dict[str, list[str]]:
    """Write anew each profile from before the latest erasure. Files that the person has edited are only listed."""
    renewed: list[Path] = []
    edited: list[Path] = []
    with written.lock:
        if profiles := [one for one in written.listed(device.home) if one.paths()]:
            erasure = device.call("latest_erasure")
            for stale in (one for one in profiles if one.erasure != erasure):
                renewed += _renew(device, stale)
                edited += [path for path in stale.paths() if files.state(path) == "edited"]
            if any(one.erasure != erasure for one in profiles):
                written.replace_all(device.home, [one.model_copy(update={"erasure": erasure}) for one in profiles])
    return {"renewed": sorted(set(map(str, renewed))), "edited": sorted(set(map(str, edited)))}


def _renew(device: Device, stale: written.Profile) -> list[Path]:
    """The old files go first, so that they are gone even if no new ones can be made. What was deleted stays so."""
    before = stale.paths()
    ours = [path for path in before if files.state(path) == "ours"]
    for path in ours:
        path.unlink()
    with suppress(NotFound):  # its project was forgotten
        _write(device, stale, device.call("profile_report", project=stale.project, zone=stale.zone))
    for path in set(stale.paths()) - set(before):
        path.unlink()
    return ours


def _covered_project(device: Device, cwd: str, only: str | None) -> str | None:
    place = places.locate(cwd)
    if not place or is_excluded(device.settings.ingest.exclude, place, cwd):
        return None
    name: str | None = device.call("covered_name", place=place, only=only)
    return name


@op
def covered_name(store: Store, *, view: Visibility, only: str | None) -> str | None:
    """The name of the caller's project, if the profile of the project called `only` (None: of all) takes it in."""
    place = view.caller.place
    name = store.graph.project_names.get(view.here or "") or (place.name if place else None)
    return name if (name == only if only else Visibility.shared(store).sees(view.here)) else None


@op
def profile_task(store: Store, *, view: Visibility, project: str | None = None) -> dict[str, Any]:
    scope = view.as_agent().project(project)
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
