"""What Claude Code keeps on this device besides transcripts. Files are counted and never quoted."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from soulgraph.agents.claude_code.paths import working_folder
from soulgraph.profile import files
from soulgraph.profile.digest import plan_marks
from soulgraph.profile.history import ranked
from soulgraph.profile.metrics import median
from soulgraph.profile.report_types import Inventory, MemoryFiles, Plans

INDEX_LINES, INDEX_BYTES = 200, 25_000  # what Claude Code loads of a MEMORY.md
# The type in a file's front matter: "---\nname: style\ntype: feedback".
_TYPE = re.compile(r"\A---\n(?:.*\n){0,12}?\s*type: *[\"']?(user|feedback|project|reference)\b")


def take(claude: Path, name_of: Callable[[str], str | None]) -> Inventory:
    """Count the files in Claude Code's folder.

    `name_of` gives the project of a working folder, or None for one that the profile leaves out.
    """
    memory = []
    for folder in sorted(claude.glob("projects/*/memory")):
        texts = dict(_texts(folder.glob("*.md")))
        if texts and (name := name_of(working_folder(folder.parent) or folder.parent.name)):
            index = texts.get(folder / "MEMORY.md", "")
            memory.append(
                MemoryFiles(
                    project=name,
                    files=len(texts),
                    kilobytes=sum(len(text.encode()) for text in texts.values()) / 1000,
                    types=ranked(Counter(_type(path, text) for path, text in texts.items())),
                    index_is_cut=len(index.splitlines()) > INDEX_LINES or len(index.encode()) > INDEX_BYTES,
                )
            )
    plans = [plan_marks(text) for _, text in _texts(claude.glob("plans/*.md"))]
    lines = {
        kind: sum(len(text.splitlines()) for path, text in _texts(claude.glob(where)) if files.state(path) != "ours")
        for kind, where in {"CLAUDE.md": "CLAUDE.md", "rules": "rules/**/*.md", "sub-agents": "agents/*.md"}.items()
    }
    return Inventory(
        memory=memory,
        instructions={kind: number for kind, number in lines.items() if number},
        plans=Plans(
            total=len(plans),
            out_of_scope=sum(out_of_scope for _, out_of_scope, _ in plans),
            verification=sum(verification for _, _, verification in plans),
        ),
        plan_words=median([words for words, _, _ in plans]),
    )


def _texts(paths: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    for path in paths:
        with suppress(OSError):
            if path.is_file():
                yield path, files.read(path)


def _type(path: Path, text: str) -> str:
    if found := _TYPE.match(text):
        return found[1]
    return "index" if path.name == "MEMORY.md" else "untyped"
