"""Passes a hook's event to the daemon, and prints the answer.

It runs on every prompt, so it imports only built-in modules and passes bytes through unparsed: a line
`hook EVENT ENTRYPOINT`, then the JSON; the daemon's answer is the hook's output. Whatever goes wrong, the
prompt goes through: it prints nothing and exits 0.
"""

import _socket
import posix
import sys

DEADLINE = 2.0
DEADLINE_WHEN_SLOW = 0.25  # used after a timeout, until the daemon answers: a hung one must not delay every prompt


def run(event: str, home: str) -> None:
    payload = sys.stdin.buffer.read()
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        posix.chdir(home + "/run")  # a socket's path must be short, and a home's need not be
        slow = posix.access("slow", posix.F_OK)  # `cold` creates this file after a timeout
        connection.settimeout(DEADLINE_WHEN_SLOW if slow else DEADLINE)
        connection.connect("daemon.sock")
        entrypoint = posix.environ.get(b"CLAUDE_CODE_ENTRYPOINT", b"")
        connection.sendall(b"hook %b %b\n%b" % (event.encode(), entrypoint, payload))
        connection.shutdown(_socket.SHUT_WR)
        answer = b""
        while part := connection.recv(65536):
            answer += part
        if slow:
            posix.unlink("slow")
    except OSError as error:
        connection.close()  # so that a late daemon learns that its answer was lost
        sys.path.append(__file__.rsplit("/", 3)[0])  # the folder that holds the soulgraph package
        from soulgraph.hooks.cold import without_daemon

        answer = without_daemon(event, home, payload, timed_out=isinstance(error, TimeoutError))
    sys.stdout.buffer.write(answer)
    sys.stdout.flush()


def main(arguments: list[str]) -> None:
    try:
        environment = posix.environ
        home = environment.get(b"SOULGRAPH_HOME") or b"~/.soulgraph"
        if home.startswith(b"~/"):
            home = environment[b"HOME"] + home[1:]
        if not home.startswith(b"/"):
            home = posix.getcwdb() + b"/" + home
        run(arguments[0], arguments[1] if len(arguments) > 1 else home.decode(errors="surrogateescape"))
    finally:
        posix._exit(0)
