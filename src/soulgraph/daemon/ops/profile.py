"""Ops on the profile and the twin."""

from pathlib import Path

from soulgraph.core.errors import SoulgraphError
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.daemon.steps import reflecting
from soulgraph.profile import build, deep, history, reviews, written_profiles
from soulgraph.profile.report import report
from soulgraph.protocol import ops
from soulgraph.protocol.results.profile import (
    ProfileAnswered,
    ProfileProgress,
    ProfileStatus,
    ProfileTask,
    ReportResult,
    WrittenProfile,
)
from soulgraph.store import erasures
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility


@device_op()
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
) -> WrittenProfile:
    """Write the profile's files.

    The caller passes Claude Code's folder and the time zone, since the daemon may have started in another environment.
    """
    if install and (anonymize or project):
        raise SoulgraphError(
            "--install takes the whole profile, for every project. Leave out --anonymize and --project."
        )
    folder = out or build.default_folder(device.home, project, anonymous=anonymize)
    wanted = written_profiles.Profile(
        folder=folder, claude=claude, zone=zone, project=project, install=install, anonymize=anonymize, erasure=""
    )
    return device.profiles.write(wanted, read=read, comments=comments)


@store_op()
def profile_report(store: Store, *, project: str | None = None, zone: str = "UTC", read: bool = False) -> ReportResult:
    scope = store.projects.id_of(project)
    # A full reflection would wait for embeddings, which a profile does not need.
    store.restarting(lambda: [step(store) for step in (reflecting.find_signals, reflecting.promote_principles)])
    notes = deep.read_with_backend(store, scope) if read else []
    erasure = erasures.latest(store)
    return {"report": report(store, scope, zone).model_dump(), "notes": notes, "project_id": scope, "erasure": erasure}


@store_op()
def covered_name(store: Store, view: Visibility, *, only: str | None) -> str | None:
    """Return the name of the caller's project if a profile covers that project, and otherwise None.

    `only` names the project that the profile is limited to. None means the profile of all but the isolated projects.
    """
    place = view.caller.place
    name = store.graph.project_names.get(view.here or "") or (place.name if place else None)
    is_covered = name == only if only else Visibility.shared(store).sees(view.here)
    return name if is_covered else None


@store_op()
def profile_task(store: Store, view: Visibility, *, project: str | None = None) -> ProfileTask:
    scope = view.as_agent().project(project)
    option = f" --project {scope}" if scope else ""
    return deep.task(store, scope, f"soulgraph profile answer{option} -")


@store_op()
def profile_answer(store: Store, *, text: str, project: str | None = None) -> ProfileAnswered:
    return deep.answer(store, store.projects.id_of(project), text)


@store_op()
def profile_progress(store: Store, *, since: float | None = None, project: str | None = None) -> ProfileProgress:
    scope = store.projects.id_of(project)
    found = history.load(store, scope)
    new = sum(prompt.at > (since or 0) for prompt in found.prompts)
    return {
        "sessions": found.sessions,
        "prompts": len(found.prompts),
        "new_prompts": new,
        "deep": deep.status(store, scope, found),
    }


@device_op()
def profile_status(
    device: Device, *, claude: Path, out: Path | None = None, project: str | None = None
) -> ProfileStatus:
    folder = out or build.default_folder(device.home, project)
    return build.status(folder, claude, lambda since: device.call(ops.profile_progress, since=since, project=project))
