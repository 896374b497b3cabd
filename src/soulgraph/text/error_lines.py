"""Picks out the lines that state an error from all that a failed command printed."""

import re

from soulgraph.text.clipping import ends

MOST_LINES = 6
SHORT_OUTPUT = 4  # lines
LINE_HEAD, LINE_TAIL = 160, 100  # characters kept at each end of a long line

# Words by which any program announces an error, and weaker ones by which it may describe one.
_ANNOUNCES = re.compile(
    r"(?i)(?:error|exception)\b|\b(?:err|fatal|panic|fail(?:ed|ure|s)?|denied|refused|cannot|can't|unable|could ?n[o']t"
    r"|not (?:found|permitted|allowed)|no such|timed out|abort(?:ed|ing)?)\b"
)
_DESCRIBES = re.compile(
    r"(?i)\b(?:no|not|\w+n't|must|missing|invalid|illegal|unknown|undefined|unexpected|unrecogni[sz]ed|unsupported"
    r"|expected|require[sd]|already|conflict|rejected|ignored|too (?:many|few|long|large))\b"
)
_WORD = re.compile(r"[^\W\d_]{2,}")
_RULER = re.compile(r"([^\w\s])\1{3,}")  # "=====" or "....."


def reports_an_error(text: str) -> bool:
    return bool(_ANNOUNCES.search(text))


def error_lines(output: str) -> str:
    """Return the few lines that most plainly state an error, in their order. A very short output is kept whole.

    The cause tends to come first or last, so of too many lines those at both ends are kept.
    """
    tidied = (" ".join(_RULER.sub(" ", line).split()) for line in output.splitlines())
    lines = list(dict.fromkeys(ends(line, LINE_HEAD, LINE_TAIL) for line in tidied if _WORD.search(line)))
    if len(lines) <= SHORT_OUTPUT:
        return "\n".join(lines)
    chosen: list[str] = []
    for wording in (_ANNOUNCES, _DESCRIBES):
        found = [line for line in lines if line not in chosen and wording.search(line)]
        from_both_ends = (line for pair in zip(reversed(found), found, strict=True) for line in pair)
        chosen += list(dict.fromkeys(from_both_ends))[: MOST_LINES - len(chosen)]
    return "\n".join(line for line in lines if line in chosen)
