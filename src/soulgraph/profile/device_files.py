"""Writes a profile on this device from the store's report, and writes it anew after an erasure."""

from contextlib import suppress
from pathlib import Path

from soulgraph.config.sections import IngestSettings
from soulgraph.core import places
from soulgraph.core.errors import NotFound
from soulgraph.core.paths import Home
from soulgraph.ingest.privacy import is_excluded
from soulgraph.profile import build, files, inventory, reviews, written_profiles
from soulgraph.profile.anonymize import anonymized
from soulgraph.profile.report import time_zone
from soulgraph.profile.report_types import ProfileReport
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call, Caller
from soulgraph.protocol.results.memory import RenewedFiles
from soulgraph.protocol.results.profile import ReportResult, WrittenProfile


class ProfileWriter:
    """Asks the store for a report through `call`, and writes the profile's files on this device."""

    def __init__(self, home: Home, settings: IngestSettings, call: Call) -> None:
        self._home, self._settings, self._call = home, settings, call

    def write(
        self, wanted: written_profiles.Profile, *, read: bool, comments: list[reviews.Comment] | None
    ) -> WrittenProfile:
        """Write a profile. `wanted.project` may be a name. With `read`, the model back end reads excerpts first."""
        build.check_folder(wanted.folder, wanted.claude, anonymous=wanted.anonymize)
        with written_profiles.lock:
            answer = self._call(ops.profile_report, project=wanted.project, zone=wanted.zone, read=read)
            wanted = wanted.model_copy(update={"project": answer["project_id"], "erasure": answer["erasure"]})
            written_profiles.record(self._home, wanted)
            return self._write(wanted, answer, comments)

    def renew_all(self) -> RenewedFiles:
        """Write anew each profile from before the latest erasure. Files that the person has edited are only listed."""
        renewed: list[Path] = []
        edited: list[Path] = []
        with written_profiles.lock:
            if profiles := [one for one in written_profiles.listed(self._home) if one.paths()]:
                erasure = self._call(ops.latest_erasure)
                for stale in (one for one in profiles if one.erasure != erasure):
                    renewed += self._renew(stale)
                    edited += [path for path in stale.paths() if files.state(path) == "edited"]
                if any(one.erasure != erasure for one in profiles):
                    written_profiles.replace_all(
                        self._home, [one.model_copy(update={"erasure": erasure}) for one in profiles]
                    )
        return {"renewed": sorted(set(map(str, renewed))), "edited": sorted(set(map(str, edited)))}

    def _renew(self, stale: written_profiles.Profile) -> list[Path]:
        """Write a profile again, and return the files that were replaced. A file that the person deleted stays deleted.

        The old files are removed first, so that they are gone even if no new ones can be made.
        """
        before = stale.paths()
        ours = [path for path in before if files.state(path) == "ours"]
        for path in ours:
            path.unlink()
        with suppress(NotFound):  # its project was forgotten
            self._write(stale, self._call(ops.profile_report, project=stale.project, zone=stale.zone))
        for path in set(stale.paths()) - set(before):
            path.unlink()
        return ours

    def _write(
        self, wanted: written_profiles.Profile, answer: ReportResult, comments: list[reviews.Comment] | None = None
    ) -> WrittenProfile:
        report = ProfileReport.model_validate(answer["report"])
        report.inventory = inventory.take(wanted.claude, lambda cwd: self._covered_project(cwd, report.project))
        report.reviews = reviews.style(comments, time_zone(wanted.zone)) if comments else None
        shown = anonymized(report) if wanted.anonymize else report
        result = build.write(shown, wanted.folder, wanted.claude if wanted.install else None)
        return {**result, "notes": answer["notes"] + result["notes"]}

    def _covered_project(self, cwd: str, only: str | None) -> str | None:
        """Return the name of the project of a working folder, or None if the profile leaves it out."""
        place = places.locate(cwd)
        if is_excluded(self._settings.exclude, place, cwd):
            return None
        return self._call.on_behalf_of(Caller(place))(ops.covered_name, only=only)
