"""Parses a shell command line."""

import threading

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())
_parsers = threading.local()
# The grammar's scanner looks characters up in a table of 256 entries, and a higher code point can crash the process.
# Non-ASCII characters mean nothing special to the shell, so each of their bytes is replaced by a letter.
_AS_ASCII = bytes(byte if byte < 128 else ord("A") + byte % 26 for byte in range(256))


def syntax_of(source: bytes) -> Node:
    """Parse UTF-8 shell code and return the root of its syntax tree.

    Read a node's text from `source`, by position. In the node's own `text`, non-ASCII bytes have been replaced.
    """
    if not hasattr(_parsers, "bash"):
        _parsers.bash = Parser(_BASH)
    root: Node = _parsers.bash.parse(source.translate(_AS_ASCII)).root_node
    return root
