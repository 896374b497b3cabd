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

# How many bytes the append-only log may grow by before it is rewritten. At start-up that part is replayed query by
# query, at about three megabytes a second, while the rewritten part loads at once.
LOG_GROWTH_WHEN_IDLE = 2**19
LOG_GROWTH_WHILE_WRITING = 2**23
LONGEST_SERVER_LOG = 1024 * 1024  # bytes
# Redis's `hz`: how often a second it does its background work. Only then does it notice that a rewrite has ended.
IDLE_HZ = 1
REWRITING_HZ = 50
AOF_FOLDER = "appendonlydir"
MODULE_OPTIONS = (
    *("RESULTSET_SIZE", "-1"),
    # When on, FalkorDB stores its last thousand queries with their parameters, forgotten text included.
    *("CMD_INFO", "no"),
    # Always log the query, never its "effects". FalkorDB picks those for writes that happen to be slow, and replaying
    # them can leave a graph that crashes the server.
    *("EFFECTS_THRESHOLD", str(10**12)),
)
ENVIRONMENT = {
    "LC_ALL": "C",
    "OMP_WAIT_POLICY": "passive",
    "JE_MALLOC_CONF": "narenas:1,dirty_decay_ms:500",  # Redis's allocator keeps one heap, and soon returns what is free
}


def stamped_format(folder: Path) -> int:
    """Return the storage format noted in a database's folder, without starting the database. 0 if none is noted."""
    try:
        return int((folder / "format").read_text())
    except (OSError, ValueError):
        return 0


def create_from_snapshot(folder: Path, snapshot: Path) -> None:
    """Make a new database folder from an RDB snapshot, and mark it as having lost writes."""
    (folder / AOF_FOLDER).mkdir(mode=0o700, parents=True)
    folder.chmod(0o700)
    write_atomically(folder / AOF_FOLDER / "appendonly.aof.1.base.rdb", snapshot.read_bytes())
    write_atomically(folder / AOF_FOLDER / "appendonly.aof.manifest", "file appendonly.aof.1.base.rdb seq 1 type b\n")
    (folder / "rewound").touch(0o600)


class EmbeddedDatabase:
    """A running Redis server with the FalkorDB module. The constructor starts it and waits until it answers."""

    def __init__(self, folder: Path, socket: Path) -> None:
        self.folder = folder
        self.socket = socket
        self.log = folder / "server.log"
        self.lost_writes_marker = (
            folder / "rewound"
        )  # exists when writes were lost, until the store has dealt with that
        self._rewriting = threading.RLock()
        self._client = redis.Redis(unix_socket_path=str(socket), socket_timeout=60, retry=Retry(NoBackoff(), 0))
        self._process = self._start()
        self.pid = self._process.pid
        self._wait_until_ready()
        if "Truncating the AOF" in self._server_output():
            self.lost_writes_marker.touch(0o600)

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
            "hz": str(REWRITING_HZ),  # until the first compact(), which follows every start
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
                    env=os.environ | ENVIRONMENT,
                )
            locks.write_pid(lock, process.pid)
        except OSError as error:
            raise SoulgraphError(self._explain(str(error))) from None
        finally:
            os.close(lock)
        return process

    def _drop_trailing_zeros(self) -> None:
        """Cut off the zeros that a power cut can leave at the end of the append-only log.

        Redis repairs a log that is cut short, but refuses one that ends in zeros.
        """
        for path in (self.folder / AOF_FOLDER).glob("*.incr.aof"):
            with path.open("r+b") as file:
                file.seek(max(0, path.stat().st_size - 1))
                if file.read() == b"\0":
                    self.lost_writes_marker.touch(0o600)
                    file.truncate(len(path.read_bytes().rstrip(b"\0")))

    def _wait_until_ready(self) -> None:
        while self._process.poll() is None:
            if self.answers():
                return
            time.sleep(0.02)
        raise SoulgraphError(self._explain(self._server_output()))

    def _server_output(self) -> str:
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def _explain(self, printed: str) -> str:
        """Turn the output of a server that did not start into a message for the person."""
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

    def compact(self, tail: int = LOG_GROWTH_WHEN_IDLE) -> None:
        """Rewrite the append-only log if it has grown by more than `tail` bytes (always, if 0), and wait for that."""
        with self._rewriting:
            self._client.config_set("hz", REWRITING_HZ)
            try:
                state = self._wait_for_rewrite()
                if not tail or state["aof_current_size"] - state["aof_base_size"] > tail:
                    self._client.bgrewriteaof()
                    if self._wait_for_rewrite()["aof_last_bgrewrite_status"] != "ok":
                        raise Unavailable(f"The database cannot rewrite its log. Is the disk of {self.folder} full?")
            finally:
                self._client.config_set("hz", IDLE_HZ)

    def snapshot(self, target: Path) -> None:
        """Copy the whole database, as it is now, into one file."""
        with self._rewriting:
            self.compact(0)
            # Redis removes old log files only in the background, and an interrupted rewrite leaves temporary files.
            # Both may hold deleted text, so they are removed here.
            current = (self.folder / AOF_FOLDER / "appendonly.aof.manifest").read_text().split()
            for path in [*self.folder.glob("temp-*"), *(self.folder / AOF_FOLDER).glob("*.aof.*.*")]:
                if path.name not in current:
                    path.unlink(missing_ok=True)
            # The newest base file. They are named like appendonly.aof.7.base.rdb.
            base = max((self.folder / AOF_FOLDER).glob("*.base.rdb"), key=lambda path: int(path.name.split(".")[2]))
            with base.open("rb") as source, target.open("wb") as copy:
                target.chmod(0o600)
                shutil.copyfileobj(source, copy)
                copy.flush()
                os.fsync(copy.fileno())

    def stamp(self, memory_format: int) -> None:
        """Note the storage format in the database's folder, for `stamped_format`."""
        if stamped_format(self.folder) != memory_format:
            write_atomically(self.folder / "format", f"{memory_format}\n")

    def _wait_for_rewrite(self) -> dict[str, Any]:
        """Wait until no rewrite of the log is running or scheduled, and return Redis's persistence statistics."""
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
