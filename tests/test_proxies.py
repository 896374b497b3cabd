"""This machine is reached directly, and other hosts through the proxy. Hosts under .invalid exist only in the proxy."""

import os
import subprocess
import sys

import pytest
from support.embeddings import Embeddings
from support.hub import hub
from support.model import Model
from support.proxy import proxy
from support.servers import TOKEN, http_server

from soulgraph.config.sections import ModelSettings
from soulgraph.core.errors import Unavailable
from soulgraph.core.network import local_host
from soulgraph.daemon.remote import RemoteStore
from soulgraph.index.endpoint import EndpointEmbedder
from soulgraph.llm.messages import ModelRequest
from soulgraph.llm.openai_compatible import OpenAICompatible
from soulgraph.web.access import Access


@pytest.fixture(autouse=True)
def no_proxy_of_the_machine(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture(params=["model", "embeddings", "server"])
def service(request):
    """A server's port, and a function that asks it something at a given host."""
    if request.param == "model":
        question = ModelRequest("mock", "", "Which colour?", {"title": "Colour", "type": "boolean"}, 10)
        with Model() as model:
            port = int(model.settings["model.url"].removesuffix("/v1").rpartition(":")[2])
            yield (
                port,
                lambda host: OpenAICompatible(ModelSettings(url=f"http://{host}/v1")).send(question).text == "true",
            )
    elif request.param == "embeddings":
        with Embeddings() as server:
            yield server.port, lambda host: EndpointEmbedder(f"http://{host}/v1", "mock", None).embed(["hello"]).any()
    else:
        app = request.getfixturevalue("app")
        with http_server(app.send, Access(TOKEN, frozenset({"far.invalid"}))) as client:
            yield client.base_url.port, lambda host: RemoteStore(f"http://{host}", TOKEN).send("store_status", {})


def test_loopback_is_direct_and_other_hosts_go_through_the_proxy(service, monkeypatch):
    port, ask = service
    for scheme in ("http", "socks5", "socks5h"):
        with proxy(port) as (address, hosts):
            monkeypatch.setenv("ALL_PROXY", f"{scheme}://{address}")
            assert ask(f"127.0.0.1:{port}") and ask(f"localhost:{port}") and hosts == []
            assert ask("far.invalid") and set(hosts) == {"far.invalid"}

    monkeypatch.setenv("ALL_PROXY", f"socks4://ann:hunter2@{address}")
    assert ask(f"127.0.0.1:{port}")
    with pytest.raises(Unavailable, match="ALL_PROXY") as failure:
        ask("far.invalid")
    assert "hunter2" not in str(failure.value)


def test_which_hosts_are_this_machine():
    here = [
        "localhost",
        "LocalHost.",
        "llm.localhost",
        "127.0.0.1",
        "127.8.9.1",
        "[::1]",
        "[::ffff:127.0.0.1]",
        "0.0.0.0",
    ]
    far = ["localhost.example.com", "127.0.0.1.example.com", "localhost@example.com", "192.0.2.1", "[2001:db8::1]", "["]
    assert [host for host in here + far if local_host(f"http://{host}:8080/v1")] == here


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_the_model_is_downloaded_through_the_proxy(scratch, scheme):
    code = "from soulgraph.index.embedder import LocalEmbedder; assert LocalEmbedder().fetch()"
    with hub() as port, proxy(port) as (address, hosts):
        environment = {"HOME": str(scratch), "HF_ENDPOINT": "http://hub.invalid", "ALL_PROXY": f"{scheme}://{address}"}
        done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and set(hosts) == {"hub.invalid"}, done.stderr
    assert [path.name for path in (scratch / ".cache").iterdir()] == ["soulgraph"]
