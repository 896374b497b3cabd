import json
import socket
import subprocess
import threading

import pytest
import redis
from support.claude import npm_package
from support.history import session

from soulgraph.graph.readonly_proxy import ReadOnlyProxy

# The client library that the FalkorDB Browser is built on.
CLIENT = """
const { FalkorDB } = require(process.argv[1]);
(async () => {
  const socket = { host: "127.0.0.1", port: +process.argv[2] };
  const db = await FalkorDB.connect({ socket, username: "default", password: "secret" });
  const found = await db.selectGraph("soulgraph").query("MATCH (n:Episodic) RETURN n");
  const role = await (await db.connection).aclGetUser("default").catch((error) => error.message);
  console.log(JSON.stringify([await db.list(), found.data[0].n.properties.name, role.split(" ")[0]]));
  process.exit(0);
})();
"""


@pytest.fixture
def port(app):
    with ReadOnlyProxy(0, "secret", lambda: app.database.socket) as gate:
        threading.Thread(target=gate.serve_forever, args=(0.02,), daemon=True).start()
        yield gate.server_address[1]
        gate.shutdown()


def test_the_browsers_client_library_reads_the_graph(port, store):
    store.add(session("s", "The queue\nis NATS."))
    package = npm_package("falkordb", "6.6.2") / "falkordb"
    done = subprocess.run(["node", "-e", CLIENT, package, str(port)], capture_output=True, check=True, timeout=60)
    assert json.loads(done.stdout) == [["soulgraph"], "The queue is NATS.", "NOPERM"]


@pytest.mark.parametrize("protocol", [2, 3])
def test_it_needs_the_password_and_only_reads(port, store, protocol):
    store.add(session("s", "kept"))
    for password in (None, "wrong"):
        with pytest.raises(redis.AuthenticationError):
            redis.Redis("127.0.0.1", port, password=password, protocol=protocol, retry=None).ping()
    client = redis.Redis("127.0.0.1", port, password="secret", protocol=protocol)
    writes = ("GRAPH.QUERY", "soulgraph", "MATCH (n) DELETE n"), ("GRAPH.DELETE", "soulgraph"), ("FLUSHALL",)
    for command in (*writes, ("CONFIG", "SET", "hz", "2"), ("GRAPH.CONFIG", "SET", "TIMEOUT", "1")):
        with pytest.raises(redis.ResponseError):
            client.execute_command(*command)
    assert b"kept" in str(client.execute_command("GRAPH.QUERY", "soulgraph", "MATCH (n) RETURN n.content")).encode()


def test_what_is_not_a_redis_client_is_dropped(port):
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert connection.recv(100) == b""
