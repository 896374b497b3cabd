"""Writes a report as the profile's files on this device, and gives the status of those files."""

from collections.abc import Callable
from pathlib import Path

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.paths import Home
from soulgraph.core.times import iso
from soulgraph.profile import files, render, twin
from soulgraph.profile.report_types import ProfileReport
from soulgraph.protocol.results.profile import ProfileProgress, ProfileStatus, WrittenProfile


def default_folder(home: Home, project: str | None, *, anonymous: bool = False) -> Path:
    name = files.ANONYMOUS_FOLDER if anonymous else files.FOLDER
    return home.root / (f"{name}-{make_id(project)[:8]}" if project else name)


def check_folder(folder: Path, claude: Path, *, anonymous: bool) -> None:
    """Refuse a folder that the profile must not be written to. Call this before doing any work."""
    real, claude = folder.resolve(), claude.resolve()
    if real == claude or any(real.is_relative_to(claude / name) for name in ("agents", "rules")):
        raise SoulgraphError(f"Claude Code would load files from {folder}. Choose another folder, and add --install.")
    if real.exists() and not real.is_dir():
        raise SoulgraphError(f"{folder} is not a folder. Give --out a folder, new or existing.")
    if anonymous and (left := [path for path in files.paths_in(folder) if files.state(path) == "edited"]):
        raise SoulgraphError(f"{left[0]} would stay as it is, not anonymized. Give --out an empty folder.")


def write(report: ProfileReport, folder: Path, install_into: Path | None) -> WrittenProfile:
    """Write the profile's files. A file that the person edited is kept, and its new version is written beside it."""
    notes = list(report.notes)
    spec = twin.spec_of(report)
    texts = render.documents(report, folder) | {files.SPEC: render.spec_file(spec)}
    if (path := folder / files.SPEC).is_file() and files.state(path) == "edited":
        spec, limits = twin.edited(files.read(path), str(path))
        notes += [f"twin.md is rendered from your edited {files.SPEC}.", *limits]
    texts[files.TWIN] = render.twin(spec)
    written, kept = [], []
    for name in files.NAMES:
        path = folder / name
        if files.write(path, texts[name]):
            written.append(path)
            if files.state(files.beside(path)) == "ours":
                files.beside(path).unlink()
        else:
            kept.append(path)
            if files.write(files.beside(path), texts[name]):
                written.append(files.beside(path))
    installed: list[Path] = []
    if install_into:
        for name, target in files.INSTALLED.items():
            path = install_into / target
            if files.write(path, texts[name]):
                installed.append(path)
            else:
                kept.append(path)
    return {
        "folder": str(folder),
        "files": list(map(str, written)),
        "installed": list(map(str, installed)),
        "kept": list(map(str, kept)),
        "notes": notes,
        "sessions": report.metrics.sessions,
        "prompts": report.metrics.prompts,
        "rules": len(report.claims),
        "too_little": report.too_little,
    }


def status(folder: Path, claude: Path, progress_since: Callable[[float | None], ProfileProgress]) -> ProfileStatus:
    """Report on the profile's files. `progress_since` is given the time of the last build, and asks the store."""
    built = max((path.stat().st_mtime for name in files.NAMES if (path := folder / name).is_file()), default=None)
    return {
        "folder": str(folder),
        "built": iso(built) if built else None,
        "edited": [str(folder / name) for name in files.NAMES if files.state(folder / name) == "edited"],
        "installed": {str(path): state for path, state in files.installed(claude).items() if state != "missing"},
        **progress_since(built),
    }
