"""Every test runs in scratch homes, against the real database and the real embedding model."""

import functools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

# Only the model cache is shared with the machine, so that the model is downloaded once.
os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
for name in list(os.environ):
    of_an_agent = name.startswith(("CLAUDE", "CODEX", "GEMINI", "OPENCODE", "CURSOR", "COPILOT", "ANTHROPIC", "OPENAI"))
    if of_an_agent or name.startswith(("SOULGRAPH_", "XDG_CONFIG_", "XDG_DATA_", "XDG_STATE_")):
        del os.environ[name]

from support.claude import Claude  # noqa: E402
from support.cypher import all_cypher_suits_neo4j  # noqa: E402, F401
from support.history import START  # noqa: E402
from support.model import Model  # noqa: E402
from support.neo4j_server import Neo4jServer, missing_programs  # noqa: E402
from support.product import Product, scratch_environment  # noqa: E402

_outside_any_test = tempfile.TemporaryDirectory(prefix="sg")
os.environ.update(scratch_environment(Path(_outside_any_test.name)))

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch(monkeypatch):
    """This test's HOME. It holds soulgraph's, Claude Code's and Codex's folders."""
    folder = Path(tempfile.mkdtemp(prefix="sg")).resolve()
    for name, value in scratch_environment(folder).items():
        monkeypatch.setenv(name, value)
    yield folder
    # A hook hides its errors from the agent. pytest shows what is printed here if the test failed.
    if (log := folder / "soulgraph" / "daemon.log").is_file():
        print(log.read_text(errors="replace"))
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def start_neo4j(tmp_path_factory):
    """Returns the run's one real Neo4j, which starts at the first call. Without Java it skips, except in CI."""

    @functools.cache
    def start():
        from support.servers import free_port

        if missing := missing_programs():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Neo4j needs {' and '.join(missing)}")
        return Neo4jServer(tmp_path_factory.mktemp("neo4j"), free_port()).start()

    yield start
    if start.cache_info().currsize:
        start().kill()


@pytest.fixture(scope="session")
def neo4j_server(start_neo4j):
    """A test that kills it must start it again."""
    return start_neo4j()


@pytest.fixture
def neo4j_url(neo4j_server):
    """The URL of an empty Neo4j database."""
    neo4j_server.wipe()
    return neo4j_server.url


@pytest.fixture(params=["embedded", "neo4j"])
def database_url(request):
    """Runs a test on both databases: `open_app({"database.url": database_url})`."""
    return request.getfixturevalue("neo4j_url") if request.param == "neo4j" else None


@pytest.fixture
def open_app(scratch, request):
    """Opens the daemon's insides in this process, with dotted settings: `open_app({"recall.limit": 3})`.

    Opening again closes the earlier one, like a restart. No background work runs: call the op `reflect`.
    With TEST_ON_NEO4J=1 in the environment, the database is Neo4j unless the test names one.
    """
    from support.app import LocalApp

    opened = []
    database = {"database.url": request.getfixturevalue("neo4j_url")} if os.environ.get("TEST_ON_NEO4J") else {}

    def open_with(settings=None):
        while opened:
            opened.pop().close()
        opened.append(LocalApp(database | (settings or {})))
        return opened[0]

    yield open_with
    while opened:
        opened.pop().close()


@pytest.fixture
def app(open_app):
    return open_app()


@pytest.fixture
def store(app):
    return app.store


@pytest.fixture
def product(scratch):
    """The installed command, with a real daemon."""
    product = Product(scratch)
    yield product
    product.stop()


@pytest.fixture
def machines(scratch):
    """A server, a laptop and a desktop."""
    from support.machine import Machine

    made = [Machine(scratch / name) for name in ("server", "laptop", "desktop")]
    yield made
    for machine in reversed(made):
        machine.stop()


@pytest.fixture
def claude(scratch):
    """The real Claude Code client, in the scratch home, with a mock for its model."""
    client = Claude(scratch)
    yield client
    client.close()


@pytest.fixture
def model():
    with Model() as mock:
        yield mock


@pytest.fixture
def with_model(open_app, model):
    """Opens the app on the mock, with a clock that stands at `app.time` until the test moves it."""

    def open_with(time=START - 60, **settings):
        app = open_app(model.settings | {f"model.{name}": value for name, value in settings.items()})
        app.time = time
        app.store.clock = lambda: app.time
        app.ask("reflect")
        return app

    return open_with
