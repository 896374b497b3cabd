"""Tell the words that a person typed from the text that they pasted."""

import re
from collections.abc import Iterable, Iterator

from soulgraph.core.spans import Span, merged

# <pasted_content id="1">, or its closing tag
_TAG = re.compile(r'<(/?)pasted_content(?: id="([^"\n]{0,40})")?>')
_NAMED_FENCE = re.compile(r"[ \t]*```\w+\s*$")  # ```python
# `$ ls`, `kim@host:~/shop$ ls`, `PS C:\`
_SHELL_PROMPT = re.compile(r"[$❯➜❮] +\S|[\w.-]{1,40}@[\w.-]{1,60}[: ][^\n]{0,100}?[$%#] \S|PS [A-Z]:\\")
# How review tools open a finding: `1. [P1]`, `- High:`
_FINDING = re.compile(r"[-*•\d. ]{0,8}[(\[]?(?:High|Medium|Low|Critical|P[0-3])(?:[:)\]]| Severity)")
# A line that a program wrote, or that is quoted from someone else: `ERROR no such file`, `app.py:12: …`, `> hello`
_MACHINE_LINE = re.compile(
    r"""[ \t]{0,40}(?:
        >[ >] | [⏺⎿●│┃▎├└┌╭╰─━═✓✔✗✘×] | \|.*\|[ \t]*$ | \[[\w:.-]{2,60}\]\ | \w{1,30}=\S+\ \w{1,30}=
      | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d: | \[?\d\d:\d\d:\d\d
      | Traceback\ \( | File\ ".*",\ line\ \d | at\ \S.*:\d+\)?[ \t]*$ | diff\ --git | @@\ -\d
      | \[?(?:ERROR|WARN|WARNING|INFO|DEBUG|FAIL|FAILED|PASS|PASSED|TRACE)\b | npm\ (?:ERR|WARN|error)
      | [\w.]{0,80}(?:Error|Exception): | (?:error|warning|fatal|panic|remote|hint)(?:\[\w+\])?:
      | [\w./-]{1,200}\.\w{1,5}:\d+[:\s] | ={3} | _{5} | [{}\]][,;)]*[ \t]*$ | "[\w-]{1,80}":
    )""",
    re.VERBOSE,
)
_CODE_LINE = re.compile(r"(?:\t|  ).*\S|.*[{};][ \t]*$")  # an indented line, or `return x;`
_LIST_LINE = re.compile(r"\s*(?:[-*•]|\d+[.)]) ")  # `- item`, `2) item`
_DOCUMENT_LINE = re.compile(r"#{1,4} \S|(?:[-*] |\d+\. )?\*\*[^*]+\*\*")  # `## Summary`, `- **Cause**`
# Few people type this much into a prompt. Of a longer one, only a short first and last paragraph count as theirs.
_TYPED_CHARS = 2500
_OPENING_CHARS = 500
_CLOSING_CHARS = 200  # less, since a pasted report has a last paragraph of its own
_DOCUMENT_MARKS = 3  # headings and bold lead-ins: the layout of an agent's report
_DOCUMENT_CHARS = 800


def joined(parts: Iterable[tuple[str, bool]]) -> tuple[str, tuple[Span, ...]]:
    """Join (text, is_pasted) parts into one text. Return it with the spans of the pasted parts."""
    pieces, spans, length = [], [], 0
    for piece, pasted in parts:
        pieces.append(piece)
        if pasted:
            spans.append((length, length + len(piece)))
        length += len(piece)
    return "".join(pieces), tuple(merged(spans))


def split(text: str) -> tuple[str, tuple[Span, ...]]:
    """Return a prompt without its paste tags, and the spans that were tagged as pasted or that look pasted."""
    parts: list[tuple[str, bool]] = []
    position = 0
    open_id = None  # the id of the paste that `position` is in
    for tag in _TAG.finditer(text):
        is_closing, tag_id = bool(tag[1]), tag[2] or ""
        if open_id is None and not is_closing:
            parts += _guess_pastes(text[position : tag.start()])
            position, open_id = tag.end(), tag_id
        elif is_closing and tag_id == open_id:  # the ids must match, since pasted text may hold a closing tag
            parts.append((text[position : tag.start()], True))
            position, open_id = tag.end(), None
    if open_id is None:
        parts += _guess_pastes(text[position:])
    else:
        parts.append((text[position:], True))
    return joined(parts)


def _guess_pastes(text: str) -> list[tuple[str, bool]]:
    """Split text that has no paste tags into (text, is_pasted) parts, by what its lines look like."""
    if "\n" not in text.strip() and len(text) <= _TYPED_CHARS:
        return [(text, False)]
    lines = text.splitlines(keepends=True)
    paragraphs = _paragraphs(lines)
    pasted = set(_fenced_lines(lines))
    for paragraph in paragraphs:
        pasted.update(_output_lines(lines, paragraph))
    if _is_someone_elses([line for n, line in enumerate(lines) if n not in pasted]):
        allowed = {paragraphs[-1]: _CLOSING_CHARS, paragraphs[0]: _OPENING_CHARS} if paragraphs else {}
        for paragraph in paragraphs:
            if not _is_remark(lines[paragraph.start : paragraph.stop], allowed.get(paragraph, 0)):
                pasted.update(paragraph)
    for n, line in enumerate(lines):  # blank lines go with what they follow
        if n - 1 in pasted and not line.strip():
            pasted.add(n)
    return [(line, n in pasted) for n, line in enumerate(lines)]


def _fenced_lines(lines: list[str]) -> Iterator[int]:
    """Yield the indexes of the lines in code fences."""
    depth = 0
    for n, line in enumerate(lines):
        if depth or line.lstrip().startswith("```"):  # a line that merely ends by opening a fence is the person's
            yield n
        if line.count("```") == 1:  # a fence that names a language opens, even inside another
            depth += 1 if not depth or _NAMED_FENCE.match(line) else -1


def _output_lines(lines: list[str], paragraph: range) -> Iterable[int]:
    """Return the indexes of a paragraph's lines that came from a terminal or an editor."""
    machine = [n for n in paragraph if _MACHINE_LINE.match(lines[n]) or _SHELL_PROMPT.match(lines[n])]
    code = [n for n in paragraph if _CODE_LINE.match(lines[n]) and not _LIST_LINE.match(lines[n])]
    marked = sorted({*machine, *code})
    if any(_SHELL_PROMPT.match(lines[n]) for n in machine):  # what follows a command is its output
        ends_with_question = lines[paragraph[-1]].rstrip().endswith("?")  # which is the person's own line
        return range(marked[0], paragraph.stop - 1 if ends_with_question else paragraph.stop)
    # Three or more such lines are a block, which includes the lines between them.
    return range(marked[0], marked[-1] + 1) if len(marked) >= 3 else machine


def _is_someone_elses(lines: list[str]) -> bool:
    """Whether this prose is too long to have been typed, is laid out as a report, or is introduced like a quotation."""
    length = sum(map(len, lines))
    if length > _TYPED_CHARS or any(map(_FINDING.match, lines)):
        return True
    is_introduced = len(lines) > 2 and lines[0].rstrip().endswith((":", "：")) and not lines[1].strip()
    return length > _DOCUMENT_CHARS and (
        sum(bool(_DOCUMENT_LINE.match(line)) for line in lines) >= _DOCUMENT_MARKS
        or (is_introduced and not _LIST_LINE.match(lines[2]))
    )


def _is_remark(lines: list[str], allowed: int) -> bool:
    """Whether a paragraph looks like the person's own comment on a paste: plain prose, within `allowed` characters."""
    is_laid_out = any(pattern.match(lines[0]) for pattern in (_DOCUMENT_LINE, _LIST_LINE, _FINDING))
    return sum(map(len, lines)) <= allowed and not is_laid_out


def _paragraphs(lines: list[str]) -> list[range]:
    """Return the range of line indexes of each paragraph."""
    found, start = [], 0
    for n, line in enumerate([*lines, ""]):
        if not line.strip():
            if n > start:
                found.append(range(start, n))
            start = n + 1
    return found
