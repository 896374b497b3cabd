"""The embedded FalkorDB: a child process on a private socket, with its append-only log on."""

import os
import shutil
import subprocess
import threading
import time
from pathlib import Path
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from soulgraph.core import locks
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.core.paths import write_atomically
from soulgraph.graph.binaries import Machine, find_binaries, remedy

# The log is replayed query by query at start-up, at about three megabytes a second; a rewritten one loads at once.
LOG_TAIL_AT_REST, LOG_TAIL_AT_WORK = 2**19, 2**23
LONGEST_SERVER_LOG = 1024 * 1024
TICKS_AT_REST, TICKS_AT_WORK = 1, 50  # a second; the server notices that a rewrite has ended at its next tick
LOGS = "appendonlydir"
MODULE_OPTIONS = (
    *("RESULTSET_SIZE", "-1"),
    # When on, FalkorDB stores its last thousand queries with their parameters, forgotten text included.
    *("CMD_INFO", "no"),
    # Always log the query, never its "effects". FalkorDB picks those for writes that happen to be slow, and replaying
    # them can leave a graph that crashes the server.
    *("EFFECTS_THRESHOLD", str(10**12)),
)


def stamped_format(folder: Path) -> int:
    """The format of the memory in a database's folder, readable without starting it. 0 if it does not say."""
    try:
        return int((folder / "format").read_text())
    except (OSError, ValueError):
        return 0


def create_from_snapshot(folder: Path, snapshot: Path) -> None:
    (folder / LOGS).mkdir(mode=0o700, parents=True)
    folder.chmod(0o700)
    write_atomically(folder / LOGS / "appendonly.aof.1.base.rdb", snapshot.read_bytes())
    write_atomically(folder / LOGS / "appendonly.aof.manifest", "file appendonly.aof.1.base.rdb seq 1 type b\n")
    (folder / "rewound").touch(0o600)


class EmbeddedDatabase:
    def __init__(self, folder: Path, socket: Path) -> None:
        self.folder = folder
        self.socket = socket
        self.log = folder / "server.log"
        self.rewound = folder / "rewound"  # exists when writes were lost, until the store has dealt with that
        self._rewriting = threading.RLock()
        self._client = redis.Redis(unix_socket_path=str(socket), socket_timeout=60, retry=Retry(NoBackoff(), 0))
        self._process = self._start()
        self.pid = self._process.pid
        self._wait_until_ready()
        if "Truncating the AOF" in self._printed():
            self.rewound.touch(0o600)

    def _start(self) -> subprocess.Popen[bytes]:
        binaries = find_binaries()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Redis does not lock its folder, so the server holds this lock for as long as it lives.
        # A daemon that was killed leaves its server running.
        locks.end_holder(self.folder / "lock", patience=30)
        lock = locks.try_lock(self.folder / "lock")
        if lock is None:
            raise Unavailable(f"Another process is using the database in {self.folder}. End it, then try again.")
        self._drop_trailing_zeros()
        too_long = self.log.exists() and self.log.stat().st_size > LONGEST_SERVER_LOG
        options = {
            "port": "0",
            "unixsocket": str(self.socket),
            "unixsocketperm": "600",
            "save": "",
            "appendonly": "yes",
            "appendfsync": "always",  # a write is on the disk before it is acknowledged
            "auto-aof-rewrite-percentage": "0",  # see compact()
            "crash-log-enabled": "no",  # a crash report would quote the query, and so people's text
            "hz": str(TICKS_AT_WORK),  # until the first compact(), which follows every start
        }
        arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
        try:
            with self.log.open("wb" if too_long else "ab") as log:
                self._log_start = log.tell()
                process = subprocess.Popen(
                    [binaries.server, *arguments, "--loadmodule", binaries.module, *MODULE_OPTIONS],
                    cwd=self.folder,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock],
                    start_new_session=True,
                    umask=0o077,
                    env=os.environ | {"OMP_WAIT_POLICY": "passive", "LC_ALL": "C"},
                )
            locks.sign(lock, process.pid)
        except OSError as error:
            raise SoulgraphError(self._explain(str(error))) from None
        finally:
            os.close(lock)
        return process

    def _drop_trailing_zeros(self) -> None:
        """A power cut can leave a log ending in zeros. Redis mends a log that is cut short, but refuses that."""
        for path in (self.folder / LOGS).glob("*.incr.aof"):
            with path.open("r+b") as file:
                file.seek(max(0, path.stat().st_size - 1))
                if file.read() == b"\0":
                    self.rewound.touch(0o600)
                    file.truncate(len(path.read_bytes().rstrip(b"\0")))

    def _wait_until_ready(self) -> None:
        while self._process.poll() is None:
            if self.answers():
                return
            time.sleep(0.02)
        raise SoulgraphError(self._explain(self._printed()))

    def _printed(self) -> str:
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def _explain(self, printed: str) -> str:
        if "No space left" in printed:
            return f"The disk that holds {self.folder} is full. Free some space, then try again."
        if any(sign in printed for sign in ("append only file", "AOF", "RDB")):
            return f"The database in {self.folder} is damaged. `soulgraph restore` puts back the latest backup."
        last = printed.strip().rpartition("\n")[2]
        return remedy(Machine.here(), printed) or f"The embedded database did not start: {last}. See {self.log}."

    def answers(self) -> bool:
        try:
            return bool(self._client.ping())
        except redis.RedisError:  # not listening, or still loading
            return False

    def wait(self) -> None:
        """Block until the server has exited."""
        self._process.wait()

    def compact(self, tail: int = LOG_TAIL_AT_REST) -> None:
        """Rewrite the log if it has grown by this many bytes, and wait for that."""
        with self._rewriting:
            self._client.config_set("hz", TICKS_AT_WORK)
            try:
                state = self._after_rewrite()
                if not tail or state["aof_current_size"] - state["aof_base_size"] > tail:
                    self._client.bgrewriteaof()
                    if self._after_rewrite()["aof_last_bgrewrite_status"] != "ok":
                        raise Unavailable(f"The database cannot rewrite its log. Is the disk of {self.folder} full?")
            finally:
                self._client.config_set("hz", TICKS_AT_REST)

    def snapshot(self, target: Path) -> None:
        """Copy the whole database, as it is now, into one file."""
        with self._rewriting:
            self.compact(0)
            # Older parts go in the background, and an interrupted rewrite leaves its own. All hold deleted text.
            current = (self.folder / LOGS / "appendonly.aof.manifest").read_text().split()
            for path in [*self.folder.glob("temp-*"), *(self.folder / LOGS).glob("*.aof.*.*")]:
                if path.name not in current:
                    path.unlink(missing_ok=True)
            base = max((self.folder / LOGS).glob("*.base.rdb"), key=lambda path: int(path.name.split(".")[2]))
            with base.open("rb") as source, target.open("wb") as copy:
                target.chmod(0o600)
                shutil.copyfileobj(source, copy)
                copy.flush()
                os.fsync(copy.fileno())

    def stamp(self, memory_format: int) -> None:
        if stamped_format(self.folder) != memory_format:
            write_atomically(self.folder / "format", f"{memory_format}\n")

    def _after_rewrite(self) -> dict[str, Any]:
        while True:
            state = self._client.info("persistence")
            if not state["aof_rewrite_in_progress"] and not state["aof_rewrite_scheduled"]:
                return state
            time.sleep(0.02)

    def stop(self) -> None:
        if self._process.poll() is None:
            try:
                self._client.shutdown(nosave=True, force=True)
                self._process.wait(30)
            except (redis.RedisError, subprocess.TimeoutExpired):
                self._process.kill()
                self._process.wait()
        self._client.close()
