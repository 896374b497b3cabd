"""Claude Code's status line: `python -S -I status_line.py HOME` prints the daemon's health and the waiting reviews.

It runs after every message, so it imports only built-in modules. It never starts the daemon, and its question does not
count as use, so an idle daemon still exits. It leaves standard input unread, for a command that runs after it.
"""

import _socket
import posix
import sys

DEADLINE = 0.5


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read().strip()
    except OSError:
        return b""


def _health(home: str) -> str:
    if _read(home + "/pauses.json").endswith(b"null]]"):  # the last pause has no end
        return "paused"
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        posix.chdir(home + "/run")  # a socket's path must be short, and a home's need not be
        connection.settimeout(DEADLINE)
        connection.connect("daemon.sock")
        connection.sendall(b"health\n")
        answer = connection.recv(16)
    except (TimeoutError, BlockingIOError):  # the second when its queue of connections is full
        return "not answering"
    except OSError:
        return _without_daemon(home)
    if answer != b"ok":
        return "needs doctor"
    return "slow" if posix.access("slow", posix.F_OK) else "ok"  # that file says that the last hook timed out


def _without_daemon(home: str) -> str:
    if _read(home + "/run/start-error"):
        return "needs doctor"
    has_events = posix.access(home + "/spool", posix.F_OK) and posix.listdir(home + "/spool")
    return "starting" if has_events else "idle"  # the next prompt starts it


def line(home: str) -> str:
    reviews = _read(home + "/reviews")
    waiting = f", {reviews.decode()} to review" if reviews.isdigit() and int(reviews) else ""
    return f"soulgraph {_health(home)}{waiting}"


if __name__ == "__main__":
    posix.write(1, line(sys.argv[1]).encode() + b"\n")
    posix._exit(0)
