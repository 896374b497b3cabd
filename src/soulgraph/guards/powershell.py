"""Rewrites a PowerShell line as a Bash line that starts the same programs, so that one parser serves both.

PowerShell's own tree-sitter grammar fails on ordinary arguments, such as `--cov=src` and `--`.
"""

import re
import shlex

_PIECE = re.compile(
    r"""@(?P<quote>['"])\n(?P<here>.*?)\n(?P=quote)@  # a here-string, from @' to '@
    | '(?P<single>(?:[^']|'')*)'  # 'it''s'
    | "(?P<double>(?:[^"`]|`.)*)"  # "say `"hi`""
    | (?P<blank><\#.*?\#> | (?<!\S)\#[^\n]* | `\n | (?<![&>])&(?=\s*[\w'"$.]))  # comments, a continued line, & git
    | (?P<then>[;\n]\s*if\s*\((?:\$\?|\$LASTEXITCODE\ -eq\ 0)\)\s*\{)  # ; if ($?) {
    | (?P<gap>[;{}()] | \$[\w:]+\s*\+?=)  # what lies between commands, and $out =
    | (?P<other>[`\\])""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# A keyword at the start of a line, as in `if ($x)`. It is removed, because Bash would expect `fi` or `done`.
_KEYWORD = re.compile(r"(?mi)^[ \t]*(?:if|else|for|while|do|until|function)\b")
_SUFFIX = re.compile(r"(?i)\.(?:exe|cmd|bat)\b(?=['\s]|$)")  # npm.cmd


def as_bash(line: str) -> str:
    line = _PIECE.sub(_rewritten, line.replace("\r\n", "\n"))
    line = _KEYWORD.sub("", line)
    return _SUFFIX.sub("", line)


def _rewritten(piece: re.Match[str]) -> str:
    match piece.lastgroup:
        case "here" | "single" | "double":
            return shlex.quote(piece[piece.lastgroup].replace("\\", "/"))
        case "blank":
            return " "
        case "then":
            return " && "
        case "gap":
            return "\n"
    return "/" if piece[0] == "\\" else ""
