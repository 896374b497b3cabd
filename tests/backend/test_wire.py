"""The two ways of reaching a model, at their wire protocols."""

import json
import os
from pathlib import Path

import pytest
from pydantic import BaseModel
from support.claude import tool
from support.history import DAY, session
from support.model import completion

from soulgraph import backend
from soulgraph.backend import BackendError, CapReached
from soulgraph.config.errors import SoulgraphError


class Colour(BaseModel):
    colour: str


def ask(app, **options):
    return backend.open(app.store).ask("Which colour?", Colour, **options).colour


def test_a_key_in_the_environment_switches_nothing_on(monkeypatch, model, open_app):
    monkeypatch.setenv("OPENAI_API_KEY", "lying-about")
    monkeypatch.setenv("OPENAI_BASE_URL", model.settings["model.url"])
    app = open_app()
    app.store.add(session("a", "let's use postgres for the database"))
    app.ask("reflect")
    assert backend.open(app.store) is None
    assert app.ask("model_estimate")["calls"] > 0
    with pytest.raises(SoulgraphError, match="No model is set up"):
        app.ask("model_backfill")
    assert model.requests == []


def test_only_the_named_key_is_sent(monkeypatch, model, with_model):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "lying-about")
    ask(with_model())
    assert "lying-about" not in str(model.headers[-1])
    app = with_model(key_variable="MY_KEY")
    with pytest.raises(BackendError, match=r"\$MY_KEY"):
        ask(app)
    monkeypatch.setenv("MY_KEY", "chosen")
    ask(app)
    assert model.headers[-1]["Authorization"] == "Bearer chosen"


def test_tiers_and_spend(model, with_model):
    app = with_model(deep_name="big", input_price=2, output_price=10)
    model.replies = [completion({"colour": "red"}), completion('<think>{hm}</think>```json\n{"colour": "blue"}\n```')]
    assert [ask(app), ask(app, tier="deep")] == ["red", "blue"]
    assert [request["model"] for request in model.requests] == ["mock", "big"]
    spent = {"calls": 2, "input_tokens": 2000, "output_tokens": 200, "dollars": 0.006}
    assert app.ask("model_status")["today"] == spent
    assert app.ask("status")["model"]["dollars_today"] == 0.006


@pytest.mark.parametrize("cap", [{"daily_calls": 2}, {"daily_dollars": 0.005, "input_price": 2, "output_price": 10}])
def test_the_daily_cap_survives_a_restart_and_ends_with_the_day(model, with_model, cap):
    app = with_model(**cap)
    ask(app), ask(app)
    app = with_model(**cap)
    with pytest.raises(CapReached):
        ask(app)
    assert len(model.requests) == 2
    app.time += DAY
    ask(app)
    assert app.ask("model_status")["total"]["calls"] == 3


def test_a_server_without_schemas_gets_plain_json_mode(model, with_model):
    refusal = {"status": 400, "body": {"error": {"message": "unknown response_format"}}}
    model.replies = [refusal, completion({"colour": "red"})]
    assert ask(with_model()) == "red"
    assert model.requests[-1]["response_format"] == {"type": "json_object"}


@pytest.fixture
def on_claude(claude, monkeypatch, open_app):
    """The back end runs the real client, with an environment that holds only the way to the mock."""
    for name in list(os.environ):
        if name not in claude.env and not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    for name, value in claude.env.items():
        monkeypatch.setenv(name, value)
    return lambda **more: open_app({"model.backend": "claude", "model.command": str(claude.binary)} | more)


def test_claude_runs_without_hooks_memory_files_or_a_transcript(claude, on_claude, scratch):
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"])
    folder.mkdir(exist_ok=True)
    hooks = [{"hooks": [{"type": "command", "command": f"touch {scratch}/fired"}]}]
    (folder / "settings.json").write_text(json.dumps({"hooks": {"SessionStart": hooks, "UserPromptSubmit": hooks}}))
    (folder / "CLAUDE.md").write_text("The password is marzipan.")
    app = on_claude(**{"model.key_variable": "ANTHROPIC_API_KEY"})
    claude.replies = [tool("StructuredOutput", colour="red")]
    assert ask(app) == "red"
    assert "Which colour?" in claude.sent and "marzipan" not in json.dumps(claude.requests)
    assert not {"Bash", "Read", "Write"} & {offered["name"] for offered in claude.requests[0]["tools"]}
    assert not (scratch / "fired").exists() and not list(folder.glob("projects/*/*.jsonl"))
    assert app.ask("model_status")["today"]["dollars"] > 0

    with pytest.raises(BackendError, match="form asked for"):  # it exits 0 when the model ignores the schema
        ask(app)

    claude.say("hello")  # the same set-up, not isolated
    assert (scratch / "fired").exists() and "marzipan" in claude.sent


def test_claude_is_not_handed_a_key_that_lies_about(claude, on_claude):
    with pytest.raises(BackendError, match="logged in"):
        ask(on_claude())
    assert claude.requests == []


def test_claude_missing_or_hanging(open_app, scratch):
    with pytest.raises(BackendError, match="model.command"):
        ask(open_app({"model.backend": "claude", "model.command": str(scratch / "absent")}))
    slow = scratch / "slow"
    slow.write_text("#!/bin/sh\nsleep 600\n")
    slow.chmod(0o700)
    with pytest.raises(BackendError, match="no answer"):
        ask(open_app({"model.backend": "claude", "model.command": str(slow), "model.timeout_seconds": 0.2}))
