"""Parses a shell command line."""

import threading

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())
_parsers = threading.local()
# The grammar's scanner looks characters up in a table of 256, and a higher one can crash the process. The shell gives
# them no meaning, so each byte of one is replaced by a letter.
_AS_ASCII = bytes(byte if byte < 128 else ord("A") + byte % 26 for byte in range(256))


def syntax_of(source: bytes) -> Node:
    """The tree for UTF-8 text. Read a node's text from `source` by its position: its own `text` is a stand-in."""
    if not hasattr(_parsers, "bash"):
        _parsers.bash = Parser(_BASH)
    root: Node = _parsers.bash.parse(source.translate(_AS_ASCII)).root_node
    return root
