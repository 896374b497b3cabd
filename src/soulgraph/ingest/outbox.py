"""Batches on their way to the store. A file's offset is saved only once the store has all that lies before it."""

from itertools import batched
from pathlib import Path

from soulgraph.core.foreground import let_hooks_go_first
from soulgraph.core.messages import Action, DocumentVersion, Message, Rewind
from soulgraph.ingest import privacy
from soulgraph.ingest.offsets import FilePosition, Offsets
from soulgraph.ingest.readers.chats import ClaudeAI
from soulgraph.ingest.report import ImportReport
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call

# Large enough to spread the cost of a write and its sync, small enough for a request to a remote store.
_ENTRIES = 2000
_CHARS = 1_000_000


class Outbox:
    """Redacts entries, gathers them into batches, and sends the batches to the store."""

    def __init__(self, call: Call, offsets: Offsets, report: ImportReport) -> None:
        self._call, self._offsets, self._report = call, offsets, report
        self._messages: list[Message] = []
        self._actions: dict[str, Action] = {}  # by key, so that a call and its outcome are sent as one
        self._positions: dict[Path, FilePosition] = {}
        self._chars = 0
        self.versions: list[DocumentVersion] = []  # of the documents among the messages
        self._rewinds: list[Rewind] = []
        self._positions_after_rewinds: dict[Path, FilePosition] = {}

    def put(self, entry: Message | Action) -> bool:
        """Add an entry. If that fills the batch, send the batch and return True."""
        let_hooks_go_first()
        if isinstance(entry, Action):
            if entry.outcome != "unknown" or entry.key not in self._actions:
                self._actions[entry.key] = privacy.shortened(entry)
        elif message := privacy.clean_message(entry):
            self._messages.append(message)
            self._chars += len(message.text)
        is_full = len(self._messages) + len(self._actions) >= _ENTRIES or self._chars >= _CHARS
        if is_full:
            self.flush()
        return is_full

    def end_file(self, path: Path, position: FilePosition | None, rewinds: list[Rewind]) -> None:
        """Queue a file's rewinds, and its position to be saved once the store has its entries and those rewinds."""
        self._rewinds += rewinds
        if position and rewinds:
            self._positions_after_rewinds[path] = position
        elif position:
            self._positions[path] = position

    def finish(self) -> None:
        """Send the last batch, then the rewinds. A rewind can cover messages of an older file, which is read later."""
        self.flush()
        for batch in batched(self._rewinds, _ENTRIES):
            self._call(ops.abandon, taken_back=list(batch))
        if self._positions_after_rewinds:
            self._offsets.save(self._positions_after_rewinds)

    def flush(self) -> None:
        if self._messages or self._actions:
            actions = [privacy.clean_action(action) for action in self._actions.values()]
            added = self._call(ops.add, messages=self._messages, actions=actions)
            self._report.episodes += added["episodes"]
            self._report.actions += added["actions"]
        if attached := [message for message in self._messages if message.origin == ClaudeAI.name and message.pasted]:
            self._call(ops.add_attachments, messages=attached)
        if self.versions:
            self._call(ops.revise_documents, versions=self.versions)
        if self._positions:
            self._offsets.save(self._positions)
        self.clear()

    def clear(self) -> None:
        self._messages = []
        self._actions = {}
        self._positions = {}
        self._chars = 0
        self.versions = []
