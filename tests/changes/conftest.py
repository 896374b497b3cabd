import pytest
from click.testing import CliRunner
from support.history import DAY, START, session
from support.reader import fact, read

from soulgraph.cli import common
from soulgraph.cli.main import cli

PORT = "the reporting replica listens on port 6644"
POOL = "The Redis pool ran out because workers leaked connections. Closing them after each job fixed it."


@pytest.fixture
def memory(app):
    """A little of everything, with a clock that stands at `app.time`. Returns the ids by name."""
    app.time = START + 9 * DAY
    app.store.clock = lambda: app.time
    app.store.add(session("facts", PORT, "Noted.", "why does the import job hang?", POOL))
    lesson = {"op": "lesson", "text": POOL, "symptom": "Redis pool ran out", "cause": "a leak", "fix": "close them"}
    port = fact("The reporting replica listens on port 6644", PORT, subject="replica")
    read(app, port, lesson | {"evidence": [{"quote": POOL}]}, project="shop")
    app.store.add(
        [
            *session("old", "let's use MySQL for the orders database", "OK.", day=1),
            *session("new", "we're switching the database from MySQL to Postgres", "Moved.", day=2),
            *session("rule", "add a bucket", "Applied.", "no, never run terraform apply", "Right.", day=3),
            *session("other", "add a footer", "Added.", project="blog", day=4),
        ]
    )
    app.ask("reflect")
    old, new = app.ask("decisions", history=True)
    (principle,) = app.ask("principles")
    ids = {one["kind"]: one["id"] for one in app.ask("knowledge")}
    said = {one["source_id"]: one["id"] for one in app.ask("episodes", limit=0)}
    return ids | said | {"old": old["id"], "new": new["id"], "principle": principle["id"]}


@pytest.fixture
def run(app, monkeypatch):
    """Types a command, which the in-process app answers. Returns what it printed."""
    monkeypatch.setattr(common.Client, "send", lambda self, op, /, **args: app.ask(op, **args))

    def invoke(*args, typed=None, fails=False):
        result = CliRunner().invoke(cli, args, input=typed, catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        return result.output

    return invoke
