"""A read-only TCP door, with a password, to the embedded database.

The database's own socket needs no password, so its port cannot simply be opened: commands are read here one by one,
and only those that read the graph are passed on.
"""

import hmac
import socket
import socketserver
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path

import hiredis

LONGEST_COMMAND = 2**20
READING = {
    b"PING", b"INFO", b"HELLO", b"GRAPH.LIST", b"GRAPH.RO_QUERY", b"GRAPH.EXPLAIN", b"GRAPH.MEMORY", b"EXISTS",
    b"GRAPH.CONFIG GET", b"MODULE LIST", b"CLIENT SETINFO", b"CLIENT SETNAME",
}  # fmt: skip


def _read_command(incoming: BufferedIOBase) -> list[bytes]:
    """Raises ValueError at the end, and on all but a Redis client's array of strings, such as a web page's request."""

    def length(mark: bytes, most: int) -> int:
        line = incoming.readline(20)
        if line[:1] != mark or not 0 <= int(line[1:]) <= most:
            raise ValueError
        return int(line[1:])

    words = [incoming.read(length(b"$", LONGEST_COMMAND) + 2)[:-2] for _ in range(length(b"*", 16))]
    if not words:
        raise ValueError
    return words


def _exchange(database: socket.socket, words: list[bytes]) -> bytes:
    database.sendall(hiredis.pack_command(tuple(words)))  # type: ignore[arg-type]
    parser, reply = hiredis.Reader(notEnoughData=...), bytearray()
    while parser.gets() is ...:
        if not (part := database.recv(2**20)):
            raise ConnectionError
        parser.feed(part)
        reply += part
    return bytes(reply)


class ReadOnlyProxy(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True

    def __init__(self, port: int, password: str, wake: Callable[[], Path]) -> None:
        """`wake` makes sure that the database runs, and gives its socket."""
        super().__init__(("127.0.0.1", port), _Visitor)
        self.password, self.wake = password.encode(), wake


class _Visitor(socketserver.StreamRequestHandler):
    server: ReadOnlyProxy
    _admitted = False

    def handle(self) -> None:
        with suppress(ValueError, OSError), socket.socket(socket.AF_UNIX) as self._database:
            while True:
                self.wfile.write(self._answer(_read_command(self.rfile)))

    def _answer(self, words: list[bytes]) -> bytes:
        name = words[0].upper()
        if name == b"AUTH" and len(words) in (2, 3):
            return self._admit(words[-1]) or b"+OK\r\n"
        if name == b"HELLO":
            if len(words) >= 5 and words[2].upper() == b"AUTH" and (refusal := self._admit(words[4])):
                return refusal
            words = words[:2]
        if not self._admitted:
            return b"-NOAUTH Authentication required.\r\n"
        if name == b"GRAPH.QUERY" and len(words) > 2:
            name = words[0] = b"GRAPH.RO_QUERY"
        if name in READING or b" ".join(words[:2]).upper() in READING and b" " not in name:
            return _exchange(self._database, words)
        # In Redis's own terms, by which the Browser recognises a read-only user.
        return b"-NOPERM this user has no permissions to run that command: soulgraph browse only reads\r\n"

    def _admit(self, password: bytes) -> bytes | None:
        """Returns the refusal, if any."""
        if not hmac.compare_digest(password, self.server.password):
            return b"-WRONGPASS invalid username-password pair or user is disabled.\r\n"
        if not self._admitted:
            self._database.connect(str(self.server.wake()))
            self._admitted = True
        return None
