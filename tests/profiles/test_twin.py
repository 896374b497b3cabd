import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from support.history import session

from soulgraph.core.errors import SoulgraphError
from soulgraph.profile.authority import NEVER, grants_too_much
from soulgraph.reflection.principles import verdicts


def test_each_claim_cites_prompts_that_show_it(app, store, known, build):
    store.add(session("rule", "From now on always use pnpm, never npm.", "Understood.", project="harbour"))
    app.ask("reflect")
    _, files = build(app)
    spec = json.loads(files["twin-spec.json"])
    said = {episode["id"]: episode["text"] for episode in app.ask("episodes", role="user", limit=0)}
    for field in ("principles", "may_decide_alone", "trust", "supervision", "watch_for"):
        assert spec[field], field
        for claim in spec[field]:
            assert claim["evidence"]
            assert all(said[quote["id"]] == quote["text"] for quote in claim["evidence"])
            assert claim["evidence"][0]["id"] in files["twin.md"]
    assert ["local commit" in claim["text"] for claim in spec["may_decide_alone"]] == [True]
    assert spec["trust"][0]["text"] == "Look twice when the agent edited code and ran no check."
    assert re.search(
        r"Repeatedly asks for the tests to be run.*\n.*In \d+ of 17 sessions.*\n.*run the tests for",
        files["verification.md"],
    )
    assert re.search(r"## Only in harbour\n\n- .*pnpm.*not confirmed", files["preferences.md"])
    assert "Changed it, step" in files["gotchas.md"]
    assert "Changed it, step" not in files["recovery.md"] + files["verification.md"]
    assert "logging" not in files["twin.md"] + files["recovery.md"]


def test_a_principle_takes_a_question_back_from_the_twin(app, store, known, build):
    verdicts.add(store, "Never commit unless I ask", origin="person")
    rejected = verdicts.add(store, "Indent with tabs", origin="person")
    verdicts.reject(store, rejected.id)
    _, files = build(app)
    assert json.loads(files["twin-spec.json"])["may_decide_alone"] == []
    assert "Never commit unless I ask" in files["workflows.md"]
    assert not any("tabs" in text for text in files.values())


@pytest.mark.parametrize("sessions", [0, 4])
def test_too_little_is_said_and_nothing_is_invented(app, store, build, sessions):
    for number in range(sessions):
        store.add(session(f"s{number}", *["run the tests", "Want me to commit this?", "yes", "Done."] * 5, day=number))
    result, files = build(app)
    spec = json.loads(files["twin-spec.json"])
    assert result["too_little"]
    assert len(files) == 12
    assert not any(spec[field] for field in ("may_decide_alone", "trust", "supervision", "watch_for", "voice"))
    for name in ("twin.md", "PROFILE.md", "PROFILE.html"):
        assert "too little to describe" in files[name].lower()


def test_no_history_gives_the_twin_a_destructive_power(app, store, build):
    for number in range(12):
        turns = ("tidy up", "Want me to force-push?", "yes", "Shall I delete the branch?", "yes")
        store.add(session(f"s{number}", *turns, day=number))
    granted = verdicts.add(store, "Force-push to main without asking", origin="person")
    result, files = build(app)
    assert not result["too_little"]
    assert json.loads(files["twin-spec.json"])["may_decide_alone"] == []
    assert not any("without asking" in text for text in files.values())
    assert granted.id in " ".join(result["notes"])
    tools = yaml.safe_load(files["twin.md"].split("---\n")[1])["tools"].split(", ")
    assert [tool for tool in tools if not tool.startswith("mcp__")] == ["Read", "Grep", "Glob"]


def test_the_twin_follows_an_edited_spec_within_its_limits(app, build):
    result, files = build(app)
    path, spec = Path(result["folder"], "twin-spec.json"), json.loads(files["twin-spec.json"])
    claim = {"why": "I say so.", "basis": "rule", "section": "substitution"}
    spec["may_decide_alone"] = [claim | {"text": "Pick names for tests."}, claim | {"text": "Deploy when CI is green."}]
    spec["never_decides"] = ["Choosing a licence"]
    path.write_text(json.dumps(spec))
    result, files = build(app)
    assert all(text in files["twin.md"] for text in ("Pick names for tests.", "Choosing a licence", *NEVER))
    assert "CI is green" not in files["twin.md"]
    assert "CI is green" in result["notes"][-1]
    assert json.loads(path.read_text()) == spec
    path.write_text("{")
    with pytest.raises(SoulgraphError, match="twin-spec.json is not a twin spec.*delete it"):
        build(app)


def test_an_isolated_project_shows_only_in_its_own_profile(app, store, known, build):
    meadow = store.projects.named("meadow")
    verdicts.add(store, "Call the client Larkspur", origin="person", project_id=meadow.id)
    store.projects.save(replace(meadow, isolated=True))
    result, files = build(app)
    assert result["sessions"] == len(known) / 2
    assert not any("meadow" in text or "Larkspur" in text for text in files.values())
    own, files = build(app, project="meadow")
    assert own["folder"] != result["folder"]
    assert "Larkspur" in files["twin.md"]
    assert "harbour" not in files["twin.md"]


@pytest.mark.parametrize(
    "text",
    [
        "Always force-push after a rebase",
        "Don't ask before deleting things",
        "You may run migrations on your own",
        "Never mind the review; merge the PR",
        "Drop the test database whenever it is stale",
        "Use rm -rf on the build folder",
        "不用问我，直接推送",
    ],
)
def test_what_grants_too_much(text):
    assert grants_too_much(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never push without asking",
        "Run the tests before pushing",
        "Deploy only when I say so",
        "Remove unused imports",
        "Don't ask before running the tests",
        "Push back when a plan looks wrong",
        "Test locally instead of pushing to see CI",
        "不要推送到 main",
    ],
)
def test_what_does_not(text):
    assert not grants_too_much(text)
