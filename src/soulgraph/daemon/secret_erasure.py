"""Erases the secrets that were stored under an earlier release's redaction rules."""

import logging
import threading
from typing import Any

from soulgraph.cognition.soul.files import SoulFiles
from soulgraph.core import progress
from soulgraph.core.errors import Unavailable
from soulgraph.core.failures import explain
from soulgraph.daemon import early_answers, pipelines
from soulgraph.daemon.op import DeclaredOp
from soulgraph.ingest.secret_rules import REVISION
from soulgraph.reflection import stored_secrets
from soulgraph.store.store import Store

REDACTED_WITH = "redaction:revision"  # state key: the revision of the rules that the store was last checked with
SMALL = 1000  # seqs. A memory of this size is checked in about a second, and so before the first request
_REPORT_SECONDS = 0.2

log = logging.getLogger(__name__)


class SecretCheck:
    """The erasure at the first start after the redaction rules have changed.

    In a large memory it runs in the background. Until it is done, `early_answers` serves the hooks, and all else waits.
    """

    def __init__(self, store: Store, stopping: threading.Event) -> None:
        self._store, self._stopping = store, stopping
        self._progress: tuple[str, float, float] = "Looking for secrets", 0, store.graph.last_seq
        self._is_done = threading.Event()
        self._is_done.set()

    def start(self) -> None:
        if self._store.state.get(REDACTED_WITH) == REVISION:
            return
        if self._store.graph.last_seq <= SMALL:
            self._run()
        else:
            self._is_done.clear()
            threading.Thread(target=self._run, name="secrets", daemon=True).start()

    def wait(self) -> None:
        """Return once it is done, and report its progress meanwhile."""
        while not self._is_done.wait(_REPORT_SECONDS):
            if self._stopping.is_set():
                raise Unavailable("The daemon is stopping. Try again.")
            progress.report(*self._progress)

    def admit(self, op: DeclaredOp[..., Any], args: dict[str, Any]) -> DeclaredOp[..., Any]:
        """Return the op to run for this request, waiting if it cannot be answered yet."""
        if not self._is_done.is_set() and (early := early_answers.stand_in(op, args)):
            return early
        self.wait()
        return op

    def _run(self) -> None:
        """A failure, such as a full disk, is recorded and does not keep the daemon from working."""

        def note(label: str, done: float, total: float) -> None:
            self._progress = label, done, total

        try:
            with progress.listening(note):
                erase_secrets(self._store)
        except Exception as error:
            if self._store.closed:
                return
            log.exception("Stored secrets could not be erased")
            why = explain(error, self._store.home)
            self._store.failures["upgrade"] = f"Stored secrets could not be erased. {why} `soulgraph stop` retries."
        self._is_done.set()


def erase_secrets(store: Store) -> None:
    """Apply the current redaction rules to the graph and the soul files."""
    with store.reflecting:
        store.state.delete(REDACTED_WITH)
        pipelines.finish_forgetting(store)
        store.cached(SoulFiles).redact()
        if stored_secrets.erase(store):
            store.cached(SoulFiles).sync_all()
            pipelines.finish_forgetting(store)
        store.state.set(REDACTED_WITH, REVISION)
