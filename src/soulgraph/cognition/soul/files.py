"""Keep the soul files and the graph in step. The person's part of a file is kept as episodes in the soul group."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from soulgraph.cognition.soul import page
from soulgraph.cognition.soul.contents import GENERATED, LINES, TEMPLATES
from soulgraph.cognition.soul.page import Page
from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.items import Item
from soulgraph.core.messages import DocumentVersion, Message
from soulgraph.core.paths import Home, write_atomically
from soulgraph.graph import episodes
from soulgraph.ingest.redact import redact
from soulgraph.protocol.results.cognition import SoulFile
from soulgraph.reflection.principles import verdicts
from soulgraph.store import documents
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

type Writer = Literal["person", "agent"]

# claude-soul's other files. They are plain notes here, and exist once they are written.
OPTIONAL = ("BONDS", "MORTAL", "GROWTH", "PRINCIPLES", "EDGES")
EDITABLE = (*TEMPLATES, *OPTIONAL)
LARGEST = 200_000  # bytes
ORDER = "soul:order:"  # prefix of a state key, followed by a file's name: the ids of the person's pieces, in order
HIDDEN = "soul:hidden"  # keys of the generated lines that the person deleted or took over

# A list item with its indented continuation lines: "- Use uv,\n  never pip."
_LIST_ITEM = re.compile(r"^[-*] +(\S.*(?:\n[ \t]+(?![-*] )\S.*)*)\n?", re.MULTILINE)
_SCOPE_NOTE = re.compile(r"\s*_\(.*\)_")  # the scope after a generated line: " _(everywhere, unconfirmed)_"


def folder(home: Home) -> Path:
    return home.root / "soul"


def path(home: Home, name: str) -> Path:
    return folder(home) / f"{name}.md"


def name_of(given: str) -> str:
    name = given.strip().upper().removesuffix(".MD")
    if name not in (*EDITABLE, *GENERATED):
        raise NotFound(f"{given[:40]!r} is not a soul file. They are {', '.join((*TEMPLATES, *GENERATED))}.")
    return name


def _session(name: str) -> str:
    return f"soul:{name}.md"


class SoulFiles(Cached):
    """Reads and writes the soul files, and stores the person's changes to them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._is_on = store.settings.cognition.soul_files
        self._stamps: dict[str, object] = {}  # each file's modification time and size at its last sync
        self._said: dict[str, tuple[object, str]] = {}  # the results of `said`, each with its stamp

    def _stamp(self, name: str) -> object:
        with suppress(OSError):
            found = path(self._store.home, name).stat()
            return found.st_mtime_ns, found.st_size
        return None

    def _read(self, name: str) -> str | None:
        file = path(self._store.home, name)
        try:
            if file.stat().st_size > LARGEST:
                raise SoulgraphError(f"{file} is over {LARGEST // 1000} kB, so it was left as it is. Shorten it.")
            return file.read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return None
        except (OSError, UnicodeDecodeError) as error:
            raise SoulgraphError(
                f"{file} is not readable UTF-8 text, so it was left as it is. Repair or delete it."
            ) from error

    def _from_graph(self, name: str) -> str:
        found = episodes.by_id(self._store.graph, self._store.state.get(ORDER + name, []))
        return page.joined(TEMPLATES.get(name, ""), [piece.text for piece in found])

    def _messages(self, name: str, own: str) -> list[Message]:
        now, session = self._store.now(), _session(name)
        keyed = {make_id("soul", name, piece): piece for piece in page.pieces(redact(own))}
        return [
            Message(key, key, session, None, now, "system", text, "soul", "document", group="soul")
            for key, text in keyed.items()
        ]

    def _store_pieces(self, name: str, own: str) -> None:
        """Store the person's part of a file as episodes. Pieces that were edited away stay as history."""
        store, messages = self._store, self._messages(name, own)
        if (order := [message.id for message in messages]) != store.state.get(ORDER + name, []):
            store.add(messages)
            documents.revise(store, DocumentVersion(_session(name), None, store.now(), tuple(order)))
            store.state.set(ORDER + name, order)

    def _apply_corrections(self, found: Page, by: Writer) -> str:
        """Turn changes to CORRECTIONS.md into verdicts and principles, and return the rest of the person's part.

        The agent can only propose: its new lines become candidates, and lines that it edits or deletes are restored.
        """

        def adopt(match: re.Match[str]) -> str:
            text = redact(_SCOPE_NOTE.sub("", match[1]))
            if len(text) > verdicts.LONGEST or not text.strip():
                return match[0]
            verdicts.add(self._store, text, origin=by, status="rule" if by == "person" else "candidate")
            return ""

        changed = (*found.edited, *found.deleted) if by == "person" else ()
        for key in changed:
            line = redact(_SCOPE_NOTE.sub("", found.edited.get(key, "")))
            with suppress(NotFound):
                if key in found.deleted or not line.strip():
                    verdicts.reject(self._store, key)
                else:
                    verdicts.edit(self._store, key, line)
        return _LIST_ITEM.sub(adopt, found.own).strip()

    def _store_changes(self, name: str, text: str | None, by: Writer) -> str:
        """Store what was changed in a file, and return the person's part as it now stands."""
        found = page.parse(text) if text is not None else None
        if not found or not (found.is_changed or found.edited or found.deleted or page.substance(found.own)):
            return self._from_graph(name)  # the file is missing, or blank since before a restore
        if name == "CORRECTIONS":
            own = self._apply_corrections(found, by)
        else:
            own = "\n\n".join([found.own, *(page.adopted(*line) for line in found.edited.items())])
            if found.edited or found.deleted:
                hidden = {*self._store.state.get(HIDDEN, []), *found.edited, *found.deleted}
                self._store.state.set(HIDDEN, sorted(hidden))
        self._store_pieces(name, own)
        return own

    def _write(self, name: str, text: str, before: str | None) -> None:
        """Write the file, unless the person has saved it since it was read as `before`."""
        if self._is_on and self._read(name) == before:
            if text != before:
                write_atomically(path(self._store.home, name).resolve(), text, 0o400 if name in GENERATED else 0o600)
            self._stamps[name] = self._stamp(name)

    def sync(self, name: str, content: str | None = None, by: Writer = "person") -> str:
        """Take in a file's changes, then `content` if given, and write the file anew. Returns its text."""
        with self._store.reflecting:
            before = self._read(name) if self._is_on else None
            if name in GENERATED:
                text = GENERATED[name](self._store)
            else:
                own = self._store_changes(name, before, "person")
                if content is not None:
                    own = self._store_changes(name, content, by)
                hidden = set(self._store.state.get(HIDDEN, []))
                lines = LINES[name](self._store) if name in LINES else {}
                shown = {key: line for key, line in lines.items() if key not in hidden}
                text = page.render(own, shown) if own or lines else ""
            if text or before:
                self._write(name, text, before)
            return text

    def sync_all(self, *, only_edited: bool = False) -> list[str]:
        """Sync the files, and return an error message for each one that had to be left alone."""
        if not self._is_on:
            return []
        problems = []
        for name in (*EDITABLE, *GENERATED):
            if not only_edited or (name in EDITABLE and self._stamp(name) != self._stamps.get(name)):
                try:
                    self.sync(name)
                except SoulgraphError as error:
                    problems.append(str(error))
        return problems

    def show(self, name: str, content: str | None = None, by: Writer = "person") -> SoulFile:
        if content is not None and name in GENERATED:
            raise SoulgraphError(f"{name}.md is generated, so it cannot be written. Write to {', '.join(TEMPLATES)}.")
        text = redact(self.sync(name, content, by))
        where = str(path(self._store.home, name)) if self._is_on else None
        return {
            "file": f"{name}.md",
            "path": where,
            "text": text,
            "writable": name not in GENERATED,
            "is_blank": not page.substance(text),
        }

    def said(self, name: str) -> str:
        """What the person has written in a file, as of this moment. It takes no lock and changes nothing."""
        stamp = self._stamp(name) or self._store.graph.last_seq
        if self._said.get(name, (None,))[0] != stamp:
            text = None
            with suppress(SoulgraphError):
                text = self._read(name) if self._is_on else None
            own = self._from_graph(name) if text is None else page.parse(text).own
            self._said[name] = stamp, page.substance(redact(own))
        return self._said[name][1]

    def redact(self) -> None:
        """Redact the editable files, which may hold secrets that an earlier release's redaction let through."""
        for name in EDITABLE:
            with suppress(SoulgraphError):
                if (text := self._read(name)) and redact(text) != text:
                    write_atomically(path(self._store.home, name).resolve(), redact(text))

    def forget(self, forgotten: Sequence[Item]) -> None:
        """Strip the files down to the person's part, less what is forgotten. The rest is generated again later."""
        ids, keys = {item.id for item in forgotten}, {item.id[: page.KEY] for item in forgotten}
        for name in GENERATED:
            path(self._store.home, name).unlink(missing_ok=True)
        for name in EDITABLE:
            text = None
            with suppress(SoulgraphError):
                text = self._read(name)
            own = self._store_changes(name, text, "person")
            stored = episodes.select(self._store.graph, session=_session(name))
            gone = {piece.id for piece in stored if piece.id in ids or page.adopted_from(piece.text) & keys}
            for piece in page.pieces(own):
                if any(message.id in gone for message in self._messages(name, piece)):
                    own = own.replace(piece, "")
            self._store.remove(gone)
            own = re.sub(r"\n{3,}", "\n\n", own).strip()
            self._store_pieces(name, own)
            if text is not None:
                write_atomically(path(self._store.home, name).resolve(), page.render(own, {}))
