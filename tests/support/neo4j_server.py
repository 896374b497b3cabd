"""A real Neo4j server on loopback, started from the jars that its makers publish for Maven.

`python tests/support/neo4j_server.py FOLDER` runs one until it is interrupted, and prints its URL.
"""

import argparse
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

VERSION = "5.26.30"  # the last line that runs on Java 17
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>soulgraph</groupId><artifactId>tests</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version></dependency>
  </dependencies>
</project>"""
SETTINGS = """
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.memory.pagecache.size={page_cache}
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
db.tx_log.preallocate=false
"""
# A test's server does not live long enough to repay the optimising compiler.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


def missing_programs():
    return [name for name in ("java", "mvn") if not shutil.which(name)]


def cache_folder():
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "soulgraph-tests", f"neo4j-{VERSION}")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def jars():
    """The folder that holds the server's jars, which are downloaded once."""
    folder = cache_folder()
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            (folder / "pom.xml").write_text(POM)
            copy = ["mvn", "-q", "-B", "-Dmaven.repo.local=repository", "dependency:copy-dependencies"]
            done = subprocess.run([*copy, "-DoutputDirectory=lib"], cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            shutil.rmtree(folder / "repository")
            (folder / "installed").touch()
    return folder / "lib"


class Neo4jServer:
    """Neo4j Community with a password. After `kill` or `stop`, `start` opens the same data on the same port."""

    password = "p@ss/word"

    def __init__(self, folder, port, heap="512m", page_cache="64m", java_options=QUICK_START):
        self.folder, self.port, self.java_options = Path(folder).resolve(), port, (f"-Xmx{heap}", *java_options)
        self.url = f"bolt://neo4j:p%40ss%2Fword@127.0.0.1:{port}"
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "neo4j.conf").write_text(SETTINGS.format(port=port, page_cache=page_cache))

    def start(self):
        main = ["org.neo4j.server.CommunityEntryPoint", f"--home-dir={self.folder}", f"--config-dir={self.folder}"]
        with (self.folder / "output.log").open("w") as log:
            command = ["java", *self.java_options, "-cp", f"{jars()}/*", *main]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 300
            while not self._answers():
                is_starting = self.process.poll() is None and time.monotonic() < deadline
                assert is_starting, f"Neo4j did not start:\n{(self.folder / 'output.log').read_text()}"
                time.sleep(0.2)
        except BaseException:
            self.kill()
            raise
        return self

    def _answers(self):
        try:
            return bool(self.query("RETURN 1"))
        except AuthError:  # a new server still has its first password
            with self._client("neo4j") as client, client.session(database="system") as session:
                session.run("ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new", new=self.password).consume()
        except (DriverError, Neo4jError):
            pass
        return False

    def _client(self, password):
        address = f"bolt://127.0.0.1:{self.port}"
        quiet = {"telemetry_disabled": True, "notifications_min_severity": "OFF"}
        return neo4j.GraphDatabase.driver(address, auth=("neo4j", password), **quiet)

    def query(self, cypher, /, **params):
        """Ask the server directly, without soulgraph's code."""
        with self._client(self.password) as client, client.session(database="neo4j") as session:
            return session.run(cypher, params).data()

    def wipe(self):
        """Delete every node. Indexes stay, because they take seconds to make."""
        self.query("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="where its data is kept")
    parser.add_argument("--port", type=int, default=0, help="default: a free one")
    parser.add_argument("--heap", default="1g")
    parser.add_argument("--page-cache", default="512m")
    args = parser.parse_args()
    with socket.create_server(("127.0.0.1", args.port)) as probe:
        port = probe.getsockname()[1]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server = Neo4jServer(args.folder, port, args.heap, args.page_cache, java_options=()).start()
    print(server.url, flush=True)
    with suppress(KeyboardInterrupt):
        server.process.wait()
    server.stop()


if __name__ == "__main__":
    main()
