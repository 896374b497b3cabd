"""The side of the daemon that may read this device's files. It reaches the store only through `call`."""

from typing import Any, NoReturn

from soulgraph.config.settings import Settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.guards.rule_file_sync import RuleFileSync
from soulgraph.guards.session_history import PerSession, SessionHistory
from soulgraph.ingest.collector import Collector
from soulgraph.ingest.live_capture import LiveCapture
from soulgraph.ingest.repair import OldImportRepair
from soulgraph.ingest.repository_watch import RepositoryWatch
from soulgraph.profile.device_files import ProfileWriter
from soulgraph.protocol.calls import Call
from soulgraph.reflection.signals.edit_watch import EditWatch
from soulgraph.summary.routines.skill_files import SkillFiles


class Device:
    """The state that the device's ops, hook steps and services share."""

    def __init__(self, home: Home, settings: Settings, call: Call) -> None:
        self.home, self.settings, self.call = home, settings, call
        self.failures: dict[str, str] = {}  # by subject: what has stopped working, and how to fix it
        self.collector = Collector(home, settings.ingest, Call(self._refuse) if settings.blocks_capture else call)
        self.live_capture = LiveCapture(self.collector)
        self.repair = OldImportRepair(self.collector)
        self.rule_files = RuleFileSync(settings.ingest, call)
        self.repositories = RepositoryWatch(call)
        self.edit_watch = EditWatch(call)
        self.profiles = ProfileWriter(home, settings.ingest, call)
        self.skills = SkillFiles(home, call)
        self.histories = PerSession(SessionHistory)

    def _refuse(self, op: str, /, **arguments: Any) -> NoReturn:
        """Replaces `call` for the collector while an error in the settings may be hiding an excluded project."""
        raise SoulgraphError(f"Nothing is stored until the settings are right. {self.settings.problems[0]}")
