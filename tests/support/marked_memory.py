"""A memory of three projects with all that can be derived from them. Only the project `bank` says the marker."""

import json
import re
from dataclasses import replace

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.core.messages import Action
from soulgraph.core.places import locate
from soulgraph.daemon.scheduler import Scheduler
from soulgraph.graph import transfer
from soulgraph.llm import consent
from support.history import DAY, START, session
from support.reader import add, fact, operation, read

MARKER = "zorblat"
NOW = START + 6 * DAY + 8 * 3600
SHARED_SESSION = "3f2a9c1e-7b4d-4e8a-9c3b-5d6e7f8a9b0c"  # it goes from the shop to the bank
POOL = "Requests hung because workers never released their Redis connections; closing them after each job fixed it."
LEAK = "The Zorblat Redis connection pool ran out because workers leaked connections; a context manager fixed it."
ERROR = "error: the schema is locked by another migration"
TESTS = "no, always run the tests before committing"


def repository(scratch, name):
    folder = scratch / "code" / name
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    (folder / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    return folder


def _say(app, folder, name, *turns, day, branch="main", command=None):
    said = session(name, *turns, project=locate(str(folder)), day=day)
    said = [replace(message, branch=branch, cwd=str(folder)) for message in said]
    done = [
        Action(f"{folder.name}/{name}", name, said[0].at + 1, "Bash", command=command, cwd=str(folder), outcome="ok")
    ]
    app.store.add(said, done if command else [])


def _fixed_failure(app, bank):
    """The error is in everyone's words. Only its last line and its fix have the marker."""
    failed = {"command": "make", "outcome": "failed", "error": f"{ERROR}\nzorblat"}
    steps = [failed, {"command": "zorblat unlock", "outcome": "ok"}, {"command": "make", "outcome": "ok"}]
    at = START + 3 * DAY + 1
    app.store.add(
        [], [Action(f"fix/{n}", "logs3", at + n, "Bash", cwd=str(bank), **one) for n, one in enumerate(steps)]
    )


def _conversations(app, shop, blog, bank):
    _say(
        app,
        shop,
        "cart",
        "Add a cart page to the ledger in src/ledger.py",
        POOL,
        TESTS,
        "Will do.",
        day=0,
        command="npm test",
    )
    _say(app, blog, "feed", "Add a feed", "Added it.", TESTS, "Will do.", day=1)
    _say(app, shop, SHARED_SESSION, "let's go with Memcached for the ledger cache", "Done.", day=1.9)
    _say(
        app,
        bank,
        SHARED_SESSION,
        "Add the Zorblat export to src/zorblat_ledger.py and src/ledger.py",
        LEAK,
        "We decided to use Redis instead of Memcached for the Zorblat ledger queue.",
        "Set up. Next step: load the Zorblat ledger.",
        f"{TESTS}, Zorblat audits the ledger",
        "Will do.",
        day=2,
        branch="feature/zorblat",
        command='npm install zorblat && git commit -m "Add the Zorblat export"',
    )
    for day in (3, 4):
        turns = ("Print the ledger", "Printed.", "No, that's wrong. Never log Zorblat account numbers.", "Sorry.")
        _say(app, bank, f"logs{day}", *turns, day=day)
    _say(
        app,
        bank,
        "tabs",
        "From now on, in every project, always indent Zorblat ledger files with tabs.",
        "OK.",
        day=4.1,
    )


def _readings(app, shop, blog, bank):
    rule = "Run the tests before committing."
    lesson = {"op": "lesson", "symptom": "ledger requests hang", "cause": "leaked connections", "fix": "close them"}
    read(
        app,
        add(rule, TESTS, everywhere=True),
        lesson | {"text": POOL, "evidence": [{"quote": "never released"}]},
        project="shop",
        cwd=str(shop),
    )
    outcome = read(
        app,
        operation(
            "reword",
            f"{TESTS}, Zorblat audits",
            id=rule,
            text="Run the tests for Zorblat before committing.",
            strength="lasting",
            harmless=True,
        ),
        add(
            "Never log Zorblat account numbers.",
            "Never log Zorblat account numbers",
            everywhere=True,
            because="Zorblat audits the ledger",
        ),
        fact("The ledger queue is called Zorblat", "for the Zorblat ledger queue", subject="ledger"),
        fact(
            "Use Redis for the Zorblat ledger queue",
            "use Redis instead of Memcached",
            op="decision",
            subject="ledger queue",
            value="Redis",
        ),
        lesson | {"text": LEAK, "evidence": [{"quote": "pool ran out"}], "keywords": ["zorblat", "ledger"]},
        operation("summary", "Add the Zorblat export", text="Built the Zorblat ledger export."),
        project="bank",
        cwd=str(bank),
    )
    assert len(outcome["changes"]) >= 5, outcome["refused"]


def _extracted(prompt):
    if MARKER not in prompt.lower():
        return {"extracted_entities": [], "edges": []}
    edge = {"source_entity_name": "ledger", "target_entity_name": "Zorblat", "relation_type": "BELONGS_TO"}
    return {
        "extracted_entities": [{"name": name, "entity_type_id": 2} for name in ("ledger", "Zorblat")],
        "edges": [edge | {"fact": "The ledger belongs to Zorblat", "episode_indices": [0]}],
    }


def open_on(open_app, model):
    model.answers["CombinedExtraction"] = _extracted
    model.answers["Summary"] = lambda prompt: {"name": "A summary", "summary": prompt[-300:]}
    app = open_app(model.settings | {"model.extraction": True})
    app.store.clock = lambda: NOW
    consent.agree(app.store, 0)
    return app


def build(app, scratch, *, isolated=False):
    """Returns the folders of the shop and the bank."""
    shop, blog, bank = (repository(scratch, name) for name in ("shop", "blog", "bank"))
    _conversations(app, shop, blog, bank)
    _fixed_failure(app, bank)
    if isolated:
        app.ask("isolate", project="bank")
    app.ask("add_starters")
    app.ask("reflect")
    _readings(app, shop, blog, bank)
    # No model reads these, so that local guesses are there too.
    _say(
        app,
        bank,
        "late",
        "Fix the ledger",
        "Fixed.",
        "No. In every project, never round Zorblat ledger amounts.",
        "Right.",
        day=5,
    )
    _say(app, shop, "late", "Fix the ledger page", "Fixed the ledger page.", day=5.1)

    (bank / "CLAUDE.md").write_text("- Never run `zorblat purge`.\n- Keep the ledger sorted by date.\n")
    app.ask("adopt_rules", cwd=str(bank))
    (guard,) = [one for one in app.ask("guards", project="bank") if "zorblat purge" in json.dumps(one)]
    app.ask("accept_guard", principle=guard["id"])
    call = {"tool_name": "Bash", "tool_input": {"command": "zorblat purge"}, "cwd": str(bank), "session_id": "late"}
    assert app.hook("PreToolUse", **call)["hookSpecificOutput"]["permissionDecision"] == "deny"

    inside = {"cwd": str(bank), "for_agent": True}
    app.ask("save", text="The Zorblat ledger closes at six.", **inside)
    app.ask("record_decision", text="Keep the Zorblat ledger in cents", subject="ledger", choice="cents", **inside)
    app.ask(
        "graphiti_add",
        new={"name": "Zorblat note", "text": "A Zorblat ledger note", "group": "bank", "saga": "notes"},
        **inside,
    )
    ends = {"source": ("ledger", None), "target": ("Zorblat Ltd", None)}
    app.ask("graphiti_triplet", group="bank", relation="OWNED_BY", fact="Zorblat Ltd owns the ledger", **ends, **inside)
    app.ask("record_decision", text="Keep src/zorblat_ledger.py sorted", subject="order", choice="sorted", **inside)
    survey = {"left": {"0123456789abcdef": 1}, "renamed": {"0123456789abcdef": "src/zorblat_ledger.py"}}
    app.ask("store_survey", place=locate(str(bank)), checkout="bank", survey=survey)
    app.ask("add_framework", text="Check the Zorblat ledger twice", project="bank")
    for name, folder in ((SHARED_SESSION, bank), ("late", bank), ("cart", shop)):
        app.hook("SessionEnd", session_id=name, cwd=str(folder))
    app.ask("reflect")
    app.ask("model_run")
    for day in range(4, 10):
        app.ask("meditate", day=f"2026-05-{day:02}", local=True)
    app.ask("daydream", local=True)
    app.ask("reflect_tier", tier="meta")
    for groups in (None, ["bank"]):
        app.ask("graphiti_communities", groups=groups, **inside)
    app.store.cached(Scheduler).tick()
    app.ask("soul_sync")
    app.ask("profile", claude=claude_dir(), zone="UTC", install=True)
    app.ask("profile", claude=claude_dir(), zone="UTC", out=scratch / "profile")
    app.ask("refresh_snapshot")
    app.ask("back_up")
    return shop, bank


def marked_records(store):
    """The nodes and edges that hold the marker, in any field."""
    return [record for record in transfer.records(store.graph) if MARKER in json.dumps(record).lower()]


def marked_files(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [str(path) for path in files if re.search(MARKER.encode(), path.read_bytes(), re.IGNORECASE)]
