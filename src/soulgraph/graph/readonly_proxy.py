"""A read-only, password-protected TCP proxy for the embedded database.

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

LONGEST_WORD = 2**20  # bytes in a command's name, or in one of its arguments
MOST_WORDS = 16
READ_ONLY_COMMANDS = {
    b"PING", b"INFO", b"HELLO", b"GRAPH.LIST", b"GRAPH.RO_QUERY", b"GRAPH.EXPLAIN", b"GRAPH.MEMORY", b"EXISTS",
    b"GRAPH.CONFIG GET", b"MODULE LIST", b"CLIENT SETINFO", b"CLIENT SETNAME",
}  # fmt: skip


def _read_command(incoming: BufferedIOBase) -> list[bytes]:
    """Read one command in Redis's protocol, which is an array of strings.

    Raises ValueError at the end of the stream, and for any other input, such as an HTTP request from a web page.
    """

    def read_length(prefix: bytes, most: int) -> int:
        line = incoming.readline(20)  # such as b"*3\r\n" or b"$4\r\n"
        if line[:1] != prefix or not 0 <= int(line[1:]) <= most:
            raise ValueError
        return int(line[1:])

    words = []
    for _ in range(read_length(b"*", MOST_WORDS)):
        length = read_length(b"$", LONGEST_WORD)
        words.append(incoming.read(length + 2)[:-2])  # each word ends in \r\n
    if not words:
        raise ValueError
    return words


def _forward(database: socket.socket, words: list[bytes]) -> bytes:
    """Send a command to the database, and return its whole reply as raw bytes."""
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
        """Listen on a loopback port. `wake` starts the database if necessary, and returns the path of its socket."""
        super().__init__(("127.0.0.1", port), _ClientHandler)
        self.password, self.wake = password.encode(), wake


class _ClientHandler(socketserver.StreamRequestHandler):
    server: ReadOnlyProxy
    _is_authenticated = False

    def handle(self) -> None:
        with suppress(ValueError, OSError), socket.socket(socket.AF_UNIX) as self._database:
            while True:
                self.wfile.write(self._answer(_read_command(self.rfile)))

    def _answer(self, words: list[bytes]) -> bytes:
        name = words[0].upper()
        if name == b"AUTH" and len(words) in (2, 3):
            return self._authenticate(words[-1]) or b"+OK\r\n"
        if name == b"HELLO":  # HELLO version [AUTH user password]
            if len(words) >= 5 and words[2].upper() == b"AUTH" and (refusal := self._authenticate(words[4])):
                return refusal
            words = words[:2]
        if not self._is_authenticated:
            return b"-NOAUTH Authentication required.\r\n"
        if name == b"GRAPH.QUERY" and len(words) > 2:
            name = words[0] = b"GRAPH.RO_QUERY"
        with_subcommand = b" ".join(words[:2]).upper()
        if name in READ_ONLY_COMMANDS or (with_subcommand in READ_ONLY_COMMANDS and b" " not in name):
            return _forward(self._database, words)
        # This is Redis's own wording, by which FalkorDB Browser recognises a read-only user.
        return b"-NOPERM this user has no permissions to run that command: soulgraph browse only reads\r\n"

    def _authenticate(self, password: bytes) -> bytes | None:
        """Check the password and connect to the database. Returns the error reply if the password is wrong."""
        if not hmac.compare_digest(password, self.server.password):
            return b"-WRONGPASS invalid username-password pair or user is disabled.\r\n"
        if not self._is_authenticated:
            self._database.connect(str(self.server.wake()))
            self._is_authenticated = True
        return None
