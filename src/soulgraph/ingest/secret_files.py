"""Redacts what shell commands write to a secret file, such as .env, and what they print from one."""

import re

from tree_sitter import Node

from soulgraph.core.secret_paths import is_secret_file
from soulgraph.ingest.redact import SECRET
from soulgraph.text.bash import syntax_of

_PARSED_CHARS = 20_000  # of a longer command, only the file's name is kept

_WORD = re.compile(r"""[^\s"'`<>|;&(),=]+""")
_CODE = re.compile(r"(?:process|meta|Deno|Bun|self|this)\.(?:env|key)$")  # process.env is code, not a file's name
# What stands just before a file that is written: `> .env`, `> "my shop/.env"`, `of=.env`, and the headings of a patch.
_BEFORE_TARGET = re.compile(
    r"""(?:(?<![=-])>[|!]?|\bof=|\+\+\+)\s*+(?:\\?["'](?:[^"'\n]*\s)?|(?:\S+\\ )+)?$"""
    r"""|(?:(?:Add|Update) File|Move to):.*$"""
)
_DOTENV_SET = re.compile(r"\bdotenvx?\s(?:[^\n]{0,200}\s)?set\s")  # writes to .env unless it is given another file
# Programs and calls that write to a file that is named elsewhere: `tee`, `sed -i`, `> "$FILE"`, `open(name, "w")`.
_WRITER = re.compile(
    r"""\b(?:tee|sponge|ed|ex|vim?|crudini|sd)\s|\s(?:-[a-zA-Z]{0,3}i[a-zA-Z]?(?:\.\w+|''|"")?|--in-?place\S{0,9})\s"""
    r"""|>\s*["']?\$|\bset_key\b|\bfile_put_contents\b|/dev/stdin"""
    r"""|(?i:\b(?:(?:Set|Add)-Content|Out-File|New-Item|Tee-Object)\b|(?:write|append)\w{0,12}\s?\()"""
    r"""|,\s*(?:mode=)?\\?["'](?:[wa][bt+]?|>>?)\\?["']"""
)
_EDITS_IN_PLACE = re.compile(r"\b(?:g?sed|perl|ruby|g?awk|yq)\s")  # for any other program, `-i` means something else
# Together, these two find a temporary file that becomes the secret one: cat > draft <<EOF … mv draft .env
_MOVES_FILE = re.compile(r"\b(?:mv|cp|install)\s")
_WRITES_FILE = re.compile(r"(?<![2&=-])>\s*(?!/dev/null)[\w/.$\"']|\btee\s")
_QUOTED_LINE = re.compile(r"^([^\s:]{1,300}):.*", re.MULTILINE)  # app/.env:3:KEY=value

# Node types of the Bash grammar.
_TEXT = ("string", "raw_string", "ansi_c_string", "heredoc_body", "comment")
_WORDS = ("word", "number", "concatenation", "regex", "extglob_pattern")
# A step that may produce the text or pass it on: `echo abc`, `KEY=abc`, `cat <<EOF`
_CARRIES_TEXT = re.compile(rb"\b(?:echo|printf|yes|set|read|for)\s|=|<<|(?<!2)>")


def without_written_text(command: str, *, is_bash: bool = True) -> str:
    """Redact all that the command may write to a secret file. A command that writes to none is returned unchanged.

    A value can reach the file through a variable, a pipe or a temporary file, so every quoted text in the command is
    redacted. So are the arguments of its steps, except in those that plainly have no part in the writing, such as
    `cd app` or `npm test`.
    """
    target = _secret_target(command)
    if not target:
        return command
    source = command.encode(errors="replace")
    parsed = source.replace(SECRET.encode(), b"_" * len(SECRET))  # the brackets of "[redacted]" would parse as syntax
    root = syntax_of(parsed) if is_bash and len(command) <= _PARSED_CHARS else None
    if not root or root.has_error:
        return f"{SECRET} > {target}"
    pieces, position = [], 0
    for node in _nodes_to_redact(root):
        newline = "\n" if _text(node).endswith("\n") else ""
        pieces += [source[position : node.start_byte].decode(), SECRET + newline]
        position = node.end_byte
    return "".join([*pieces, source[position:].decode()])


def without_secret_output(command: str, output: str) -> str:
    """Remove what a command may have printed from a secret file: all of its output, if the command names one.

    Otherwise the lines that start with such a file's name go, as `grep -r` prints them.
    """
    if _DOTENV_SET.search(command) or any(map(_names_secret_file, _WORD.findall(command))):
        return ""
    return _QUOTED_LINE.sub(lambda line: "" if _names_secret_file(line[1]) else line[0], output)


def _secret_target(command: str) -> str | None:
    """Return a secret file that the command seems to write to. A false positive only costs the command's text."""
    named = [word for word in _WORD.finditer(command) if _names_secret_file(word[0])]
    for word in named:
        if _BEFORE_TARGET.search(command, max(0, word.start() - 200), word.start()):
            return word[0]
    if _DOTENV_SET.search(command):
        return ".env"
    if not named:
        return None
    edits_in_place = _EDITS_IN_PLACE.search(command)
    writes = any(edits_in_place or not sign[0].lstrip().startswith("-") for sign in _WRITER.finditer(command))
    return named[0][0] if writes or (_MOVES_FILE.search(command) and _WRITES_FILE.search(command)) else None


def _names_secret_file(word: str) -> bool:
    return is_secret_file(word.rstrip("\\")) and not _CODE.search(word)


def _nodes_to_redact(root: Node) -> list[Node]:
    """The nodes that may hold what is written, in order."""
    found = []
    stack = [(root, False)]  # each with whether it is in a step that takes part in the writing
    while stack:
        node, takes_part = stack.pop()
        if not takes_part and node.type == "redirected_statement" and node.children[0].type == "list":
            # In `a && b > f`, the grammar attaches the redirect to the whole list, but the shell applies it to b.
            *earlier, last = node.children[0].children
            redirects = node.children[1:]
            stack += [(child, True) for child in reversed([last, *redirects])]
            stack += [(child, False) for child in reversed(earlier)]
            continue
        if not takes_part and node.type not in ("program", "list"):
            carries_text = bool(_CARRIES_TEXT.search(node.text or b""))
            takes_part = carries_text or any(map(_names_secret_file, _WORD.findall(_text(node))))
        if node.type in _TEXT or (takes_part and node.type in _WORDS):
            is_program = node.type == "word" and node.parent and node.parent.type == "command_name"
            if not is_program and not _is_harmless(_text(node).strip("\"'")):
                found.append(node)
        else:
            stack += [(child, takes_part) for child in reversed(node.children)]
    return found


def _is_harmless(word: str) -> bool:
    """A short flag, or the file's own name."""
    return bool(re.fullmatch(r"-[a-zA-Z]{1,2}", word) or (_WORD.fullmatch(word) and _names_secret_file(word)))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
