import inspect
import json
import socket

import pytest
from support.history import session
from support.servers import BEARER, TOKEN, http_server

from soulgraph.core.paths import Home
from soulgraph.daemon.ops import OPS
from soulgraph.web import routes
from soulgraph.web.access import Access, server_token
from soulgraph.web.access_check import LONGEST_BODY

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}
PATHS = ("/", "/mcp", "/mcp/", "/op/store_id", "/anything", "/health/", "/health/../op/store_id", "/ui/x/")


@pytest.fixture
def http(app):
    with http_server(app.ask, Access(TOKEN, frozenset({"memory.example"}))) as client:
        yield client


def op(http, name, /, **args):
    return json.loads(http.post(f"/op/{name}", json=args, headers=BEARER).text.splitlines()[-1])


def test_every_route_but_health_needs_the_token(http):
    wrong = (
        {},
        {"Authorization": "Bearer wrong"},
        {"Authorization": f"Basic {TOKEN}"},
        {"Authorization": b"Bearer \xff"},
    )
    statuses = {http.request(m, path, headers=h).status_code for m in ("GET", "POST") for path in PATHS for h in wrong}
    assert statuses == {401}
    assert http.get("/health").json()["status"] == "healthy"
    for path in ("/mcp", "/mcp/"):
        assert http.post(path, json=LIST, headers=BEARER | ACCEPT).json()["result"]["tools"]


def test_host_and_origin_are_checked_even_with_the_token(http):
    def status(**headers):
        return http.post("/op/ping", headers=BEARER | headers).status_code

    for host in ("localhost", "localhost:1", "[::1]:8000", "192.168.1.5:8000", "memory.example", "MEMORY.example:443"):
        assert status(Host=host) == 200, host
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", "[", ""):
        assert status(Host=host) == 421, host
    assert status(Origin=str(http.base_url)) == status(Origin="https://memory.example") == 200
    for origin in ("https://other.example", "null", "http://127.0.0.1:1", "http://["):
        assert status(Origin=origin) == 403, origin


def test_a_body_is_limited_whether_or_not_it_declares_its_length(http):
    with socket.create_connection((http.base_url.host, http.base_url.port)) as connection:
        head = f"POST /op/add HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
        connection.sendall(f"{head}Content-Length: {LONGEST_BODY + 1}\r\n\r\n".encode())
        assert b" 413 " in connection.recv(100)
    assert http.post("/sign-in", content=iter([b"x" * 3000] * 2)).status_code == 413


def test_a_signed_in_browser_reaches_the_page_and_nothing_else(http):
    assert "<form" in http.get("/", headers={"Accept": "text/html"}).text
    assert http.post("/sign-in", data={"token": "wrong"}).status_code == 401
    signed_in = http.post("/sign-in", data={"token": TOKEN})
    page, cookie = signed_in.headers["location"], signed_in.headers["set-cookie"]
    assert all(part in cookie for part in ("HttpOnly", "SameSite=strict", f"Path={page}"))
    assert TOKEN not in page + cookie
    assert http.get(page).status_code == http.get("/", headers=BEARER).status_code != 401
    assert http.post(page + "op/store_id").status_code in (404, 405)
    http.cookies.clear()
    assert http.get(page).status_code == 401
    assert http.post("/op/store_id", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401


def test_without_a_token_only_this_machine_is_served(app):
    with http_server(app.ask, Access(None)) as http:
        assert http.post("/mcp", json=LIST, headers=ACCEPT).status_code == 200
        assert http.post("/op/ping", headers={"Host": "192.168.1.5"}).status_code == 421
        assert http.post("/op/ping", headers={"Origin": "https://other.example"}).status_code == 403
        assert http.post("/op/ping", headers={"X-Forwarded-For": "192.168.1.5"}).status_code == 403


def test_the_token_cannot_be_waived_beyond_loopback(product):
    for flags in (("--host", "0.0.0.0"), ("--allow-host", "memory.example")):
        assert "loopback only" in product.run("serve", "--port", 0, "--no-token", *flags, check=False).stderr


def test_a_token_is_generated_once_and_kept_private(monkeypatch):
    token = server_token(Home())
    assert len(token) > 40 and server_token(Home()) == token
    assert (Home().root / "token").stat().st_mode & 0o077 == 0
    monkeypatch.setenv("SOULGRAPH_TOKEN", "chosen")
    assert server_token(Home()) == "chosen"


def test_devices_reach_the_store_but_never_the_servers_files(http, app, scratch):
    app.store.add(session("s", "the queue is NATS"))
    assert op(http, "episodes")["result"][0]["text"] == "the queue is NATS"
    (scratch / "notes.md").write_text("# Private\n\nNot for devices.")
    assert "does not offer" in op(http, "import", paths=[str(scratch / "notes.md")])["error"]
    assert "does not offer" in op(http, "for_device", name="import", args={})["error"]
    for name, declared in OPS.items():
        if declared.on_device:
            assert "does not offer" in op(http, name)["error"]
        else:
            assert "Path" not in str(inspect.signature(declared.function)), name
    assert op(http, "episodes", project="nowhere")["type"] == "NotFound"
    assert http.post("/op/episodes", content=b"[", headers=BEARER).status_code == 400


def test_health_reflects_the_database(http, app, monkeypatch):
    monkeypatch.setattr(routes, "HEALTH_KEPT_SECONDS", 0)
    assert http.get("/health").status_code == 200
    app.database.stop()
    answer = http.get("/health")
    assert (answer.status_code, answer.json()["status"]) == (503, "unhealthy")
