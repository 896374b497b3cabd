"""Files whose whole content is secret, and the shell commands that write to them."""

import re

from tree_sitter import Node

from soulgraph.core.secret_paths import is_secret_file
from soulgraph.ingest.redact import SECRET
from soulgraph.text.bash import syntax_of

_PARSED_CHARS = 20_000  # of a longer command, only the file's name is kept

_WORD = re.compile(r"""[^\s"'`<>|;&(),=]+""")
_CODE = re.compile(r"(?:process|meta|Deno|Bun|self|this)\.(?:env|key)$")  # reads like a file's name, and is none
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
_DRAFT_IS_MOVED = re.compile(r"\b(?:mv|cp|install)\s")  # cat > draft <<EOF … mv draft .env
_HAS_DRAFT = re.compile(r"(?<![2&=-])>\s*(?!/dev/null)[\w/.$\"']|\btee\s")

_TEXT = ("string", "raw_string", "ansi_c_string", "heredoc_body", "comment")
_WORDS = ("word", "number", "concatenation", "regex", "extglob_pattern")
_CARRIES_TEXT = re.compile(rb"\b(?:echo|printf|yes|set|read|for)\s|=|<<|(?<!2)>")


def without_written_text(command: str, *, is_bash: bool = True) -> str:
    """The command, less all that it may write to a secret file. One that writes to none comes back as it is.

    A value can reach the file through a variable, a pipe or a draft, so every quoted text in the command goes. So do
    the arguments of its steps, except in those that plainly have no part in it, such as `cd app` or `npm test`.
    """
    target = _target(command)
    if not target:
        return command
    source = command.encode(errors="replace")
    parsed = source.replace(SECRET.encode(), b"_" * len(SECRET))  # an earlier mark's brackets would be syntax
    root = syntax_of(parsed) if is_bash and len(command) <= _PARSED_CHARS else None
    if not root or root.has_error:
        return f"{SECRET} > {target}"
    pieces, position = [], 0
    for node in _written(root):
        pieces += [source[position : node.start_byte].decode(), SECRET + "\n" * _text(node).endswith("\n")]
        position = node.end_byte
    return "".join([*pieces, source[position:].decode()])


def _target(command: str) -> str | None:
    """A secret file that the command seems to write to. It errs towards yes, which costs only a command's text."""
    named = [word for word in _WORD.finditer(command) if _is_named(word[0])]
    for word in named:
        if _BEFORE_TARGET.search(command, max(0, word.start() - 200), word.start()):
            return word[0]
    if _DOTENV_SET.search(command):
        return ".env"
    if not named:
        return None
    edits_in_place = _EDITS_IN_PLACE.search(command)
    writes = any(edits_in_place or not sign[0].lstrip().startswith("-") for sign in _WRITER.finditer(command))
    return named[0][0] if writes or (_DRAFT_IS_MOVED.search(command) and _HAS_DRAFT.search(command)) else None


def _is_named(word: str) -> bool:
    return is_secret_file(word.rstrip("\\")) and not _CODE.search(word)


def _written(root: Node) -> list[Node]:
    """The nodes that may hold what is written, in order."""
    found = []
    stack = [(root, False)]  # each with whether it is in a step that takes part in the writing
    while stack:
        node, takes_part = stack.pop()
        if not takes_part and node.type == "redirected_statement" and node.children[0].type == "list":
            # The grammar hangs `a && b > f` on the whole list; the shell gives it to b.
            *earlier, last = node.children[0].children
            stack += reversed(
                [*((one, False) for one in earlier), *((one, True) for one in (last, *node.children[1:]))]
            )
            continue
        if not takes_part and node.type not in ("program", "list"):
            takes_part = bool(_CARRIES_TEXT.search(node.text or b"")) or any(map(_is_named, _WORD.findall(_text(node))))
        if node.type in _TEXT or (takes_part and node.type in _WORDS):
            is_program = node.type == "word" and node.parent and node.parent.type == "command_name"
            if not is_program and not _is_harmless(_text(node).strip("\"'")):
                found.append(node)
        else:
            stack += [(child, takes_part) for child in reversed(node.children)]
    return found


def _is_harmless(word: str) -> bool:
    """A short flag, or the file's own name."""
    return bool(re.fullmatch(r"-[a-zA-Z]{1,2}", word) or (_WORD.fullmatch(word) and _is_named(word)))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
