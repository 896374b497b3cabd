"""The marked block in AGENTS.md and CLAUDE.md that lists the shared rules, for agents without soulgraph.

Files are handled as bytes, so that everything outside the block stays as it is, whatever its encoding.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from soulgraph.core.errors import SoulgraphError
from soulgraph.teams import FOLDER
from soulgraph.teams.rule_format import SharedRule

BEGIN = f"<!-- soulgraph:rules:begin (`soulgraph share` writes this from {FOLDER}/; change the rules there) -->"
END = "<!-- soulgraph:rules:end -->"
_MARKER = r"<!-- soulgraph:rules:(begin|end)\b[^>\r\n]*-->"
# A marker counts only on a line of its own, which may follow a byte order mark.
_MARKER_LINE = rf"(?m)^(?:\xef\xbb\xbf|\ufeff)?[ \t]*({_MARKER})[ \t]*\r?$"
_IMPORT = r"(`[^`]*`)|(?<![^\s*_])@"  # "@notes.md", which an agent would load. The group skips inline code
_IMPORTS_AGENTS_FILE = rb"(?<![^\s*_\xbf])@(?:\.{1,2}/)?AGENTS\.md\b"
_LONGEST_POINTER = 200  # bytes of a CLAUDE.md that says no more than "see AGENTS.md"
_LARGEST_FILE = 4 * 1024 * 1024


def line_of(rule: SharedRule) -> str:
    """Return a rule's line in the block. Nothing in it can open a comment or import a file."""
    text = f"In {rule.directory}/: {rule.text}" if rule.directory else rule.text
    return "- " + re.sub(_IMPORT, lambda found: found[1] or r"\@", text).replace("<!--", "&lt;!--")


def updated(name: str, content: bytes | None, rules: Iterable[SharedRule]) -> bytes | None:
    """Return a file's content with these rules in its block, or with no block if there are none.

    None stands for no file. Removing the block undoes exactly what adding it did.
    """
    old = content or b""
    if b"\0" in old:
        raise SoulgraphError(f"{name} is not UTF-8. Save it as UTF-8, then try again.")
    span = _span(name, old.decode("latin-1"))
    line_end = old.find(b"\n", span[0]) if span else old.rfind(b"\n")  # of the block's first line, or the file's last
    eol = b"\r\n" if old[: line_end + 1].endswith(b"\r\n") else b"\n"
    lines = list(dict.fromkeys(map(line_of, rules)))
    block = eol.join(line.encode() for line in [BEGIN, "", "## Team rules", "", *lines, "", END])
    if not span:
        if not lines:
            return content
        if content is None:
            return block + eol
        return old + eol + block + eol if not old or old.endswith(b"\n") else old + eol + eol + block
    before, after = old[: span[0]], old[span[1] :]
    if lines:
        return before + block + after
    if not after:
        return before.removesuffix(eol).removesuffix(eol) if before else None
    after = after.removeprefix(eol)
    if not before:
        return after or None
    is_separated = (eol + before).endswith(eol * 2) and (not after or after.startswith(eol))
    return (before.removesuffix(eol) if is_separated else before) + after


def blanked(text: str) -> str:
    """Return the text with empty lines in place of its block."""
    try:
        span = _span("", text)
    except SoulgraphError:
        return text
    return text[: span[0]] + "\n" * text.count("\n", *span) + text[span[1] :] if span else text


def _span(name: str, text: str) -> tuple[int, int] | None:
    """Return where the block starts and ends. Raises unless the file has one pair of markers, or none."""
    markers = list(re.finditer(_MARKER_LINE, text)) if "soulgraph:rules:" in text else []
    if not markers:
        return None
    kinds = [marker[2] for marker in markers]
    if kinds == ["begin", "end"]:
        return markers[0].start(1), markers[1].end(1)
    wrong = markers[0] if kinds[:2] != ["begin", "end"] else markers[2]
    line = text.count("\n", 0, wrong.start()) + 1
    raise SoulgraphError(
        f"{name}:{line}: The block of shared rules needs one `soulgraph:rules:begin` line and, after it, one "
        "`soulgraph:rules:end` line. Put that right, or delete the block, then try again."
    )


def real_name(root: Path, name: str) -> str | None:
    """Return the file behind a name that may be a link. None unless that is Markdown in the checkout itself."""
    real, top = Path(os.path.realpath(root / name)), os.path.realpath(root)
    is_inside = real.is_relative_to(top) and ".git" not in (relative := real.relative_to(top)).parts
    is_plain = os.path.isfile(real) or not os.path.lexists(real)
    return str(relative) if is_inside and is_plain and real.suffix == ".md" and FOLDER not in relative.parts else None


def files_for(root: Path) -> list[str]:
    """Return the files that should have the block: those that exist, or else AGENTS.md.

    A CLAUDE.md that imports AGENTS.md, or does no more than point to it, needs none.
    """
    names = [name for name in ("AGENTS.md", _claude_file(root)) if name and os.path.lexists(root / name)]
    if len(names) == 2:
        claude = _content(root, names[1])
        is_pointer = b"AGENTS.md" in claude and len(claude) <= _LONGEST_POINTER
        if (is_pointer or re.search(_IMPORTS_AGENTS_FILE, claude)) and b"soulgraph:rules:" not in claude:
            names.pop()
    return names or ["AGENTS.md"]


def listed_lines(root: Path) -> dict[str, set[str]]:
    """Return the lines that an agent gets by loading AGENTS.md, and those that Claude Code gets as CLAUDE.md."""
    agents = _content(root, "AGENTS.md")
    claude = _content(root, name) if (name := _claude_file(root)) else agents  # it falls back on AGENTS.md
    if re.search(_IMPORTS_AGENTS_FILE, claude):
        claude += b"\n" + agents
    loaded = {"AGENTS.md": agents, "CLAUDE.md": claude}
    return {name: set(content.decode(errors="replace").splitlines()) for name, content in loaded.items()}


def _claude_file(root: Path) -> str | None:
    own = () if root == Path.home() else (".claude/CLAUDE.md",)  # there, it is the person's file for every project
    return next((name for name in ("CLAUDE.md", *own) if os.path.lexists(root / name)), None)


def _content(root: Path, name: str) -> bytes:
    if not (real := real_name(root, name)):
        return b""
    try:
        with open(root / real, "rb") as file:
            return file.read(_LARGEST_FILE)
    except OSError:
        return b""
