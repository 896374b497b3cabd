"""Claude Code's list of typed prompts, which outlives its transcripts."""

import re
from collections.abc import Iterator

from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core import places
from soulgraph.core.ids import make_id
from soulgraph.core.messages import Message
from soulgraph.core.records import Record, epoch_seconds, label, mapping, string

# [Pasted text #1 +20 lines]
_PASTE = re.compile(r"\[(?:Pasted text|\.\.\.Truncated text) #(\d+)(?: \+\d+ lines)?(?:\.\.\.)?\]")
_COMMAND = re.compile(r"(/[\w:.-]+)(?:\s+|$)")  # /review, but not a path such as /etc/hosts


def key_of(session: str | None, at: float, typed: str) -> str:
    return f"history:{session or at}:{make_id(typed)}"


class PromptHistory(Reader):
    name = "history"
    appends = True

    @staticmethod
    def claims(record: Record) -> bool:
        return {"display", "timestamp"} <= record.keys()

    def read(self, record: Record) -> Iterator[Entry]:
        typed, via = string(record.get("display")).strip(), "prompt"
        if command := _COMMAND.match(typed):
            typed, via = machine_text.command_words(command[1], typed[command.end() :]), "command"
        if not typed or typed.startswith("!") or typed in ("exit", "quit"):
            return
        pasted_contents = mapping(record.get("pastedContents"))

        def expand(placeholder: re.Match[str]) -> str:
            # Claude Code keeps a long paste in another file. Its placeholder then stays.
            content = string(mapping(pasted_contents.pop(placeholder[1], None)).get("content")) or placeholder[0]
            return f'<pasted_content id="history">{content}</pasted_content id="history">'

        text, pasted = pastes.split(machine_text.without_additions(_PASTE.sub(expand, typed)))
        at, cwd = epoch_seconds(record.get("timestamp")), label(record.get("project"))
        session = label(record.get("sessionId"))
        self.place = places.locate(cwd) if cwd else None
        key = key_of(session, at, typed)
        yield Message(key, key, session, self.place, at, "user", text, self.name, via, cwd=cwd, pasted=pasted)
