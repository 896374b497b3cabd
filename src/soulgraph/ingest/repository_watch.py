"""Tells the store what has left a repository, whenever a checkout's HEAD has moved."""

import queue
import socket
import threading
from contextlib import suppress

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.places import checkout_of, locate
from soulgraph.core.surveys import Survey
from soulgraph.ingest import survey
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call


class RepositoryWatch:
    """Surveys checkouts in the background. It keeps nothing: the store has each checkout's last survey."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._wanted: queue.SimpleQueue[str] = queue.SimpleQueue()

    def look_later(self, cwd: str) -> None:
        """Have `run` look at the checkout that holds this folder. Returns at once."""
        self._wanted.put(cwd)

    def run(self, stopping: threading.Event) -> None:
        while (cwd := self._wanted.get()) and not stopping.is_set():
            self.look(cwd)

    def look(self, cwd: str) -> None:
        root, place = checkout_of(cwd), locate(cwd)
        if not root or place.is_submodule or not (head := survey.head_of(root)):
            return
        checkout = make_id("checkout", socket.gethostname(), str(root))
        with suppress(SoulgraphError):  # the server is away, or is too old to know these ops
            earlier = self._call(ops.survey_to_update, place=place, checkout=checkout, head=head)
            if earlier and (found := survey.survey(root, head, Survey(**earlier))):
                self._call(ops.store_survey, place=place, checkout=checkout, survey=found)
