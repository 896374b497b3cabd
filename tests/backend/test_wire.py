"""The two ways of reaching a model, at their wire protocols."""

import json
import os
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field
from support.claude import tool
from support.history import DAY, session
from support.model import Model, completion

from soulgraph import llm
from soulgraph.config.sections import ModelSettings
from soulgraph.core.errors import SoulgraphError
from soulgraph.llm import BackendError, CapReached, RawAnswer

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}


class Colour(BaseModel):
    colour: str


def ask(app, prompt="Which colour?", **options):
    return llm.open_backend(app.store).ask(prompt, Colour, said_from=None, **options).colour


def test_a_key_in_the_environment_switches_nothing_on(monkeypatch, model, open_app):
    monkeypatch.setenv("OPENAI_API_KEY", "lying-about")
    monkeypatch.setenv("OPENAI_BASE_URL", model.settings["model.url"])
    app = open_app()
    app.store.add(session("a", "let's use postgres for the database"))
    app.ask("reflect")
    assert llm.open_backend(app.store) is None
    assert app.ask("model_estimate")["calls"] > 0
    with pytest.raises(SoulgraphError, match="No model back end is set up"):
        app.ask("model_backfill")
    assert model.requests == []


def test_only_the_named_key_is_sent(monkeypatch, model, with_model):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "lying-about")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer lying-about\nX-Api-Key: lying-about")
    ask(with_model())
    assert "lying-about" not in str(model.headers[-1])
    app = with_model(key_variable="MY_KEY")
    with pytest.raises(BackendError, match=r"\$MY_KEY"):
        ask(app)
    monkeypatch.setenv("MY_KEY", "chosen")
    ask(app)
    assert model.headers[-1]["Authorization"] == "Bearer chosen"


def test_a_prompt_that_the_server_cut_short_fails_and_is_counted(model, with_model):
    app = with_model()
    prose = "Which colour is the door of the third house? " * 2000
    model.replies = [completion({"colour": "red"}, {"prompt_tokens": 4096})]
    with pytest.raises(BackendError, match="4,096 tokens.*OLLAMA_CONTEXT_LENGTH") as failure:
        ask(app, prose)
    assert failure.value.is_outage and app.ask("model_status")["today"]["input_tokens"] == 4096

    for prompt, usage in (
        (prose, None),
        (prose, {}),
        (prose, {"prompt_tokens": 1}),
        (prose, {"prompt_tokens": 2000, "cache_read_input_tokens": 18_000}),
        (prose, {"prompt_tokens": 2000, "prompt_tokens_details": {"cached_tokens": 18_000}}),
        (("=" * 79 + "\n") * 1000, {"prompt_tokens": 2000}),
    ):
        model.replies = [completion({"colour": "red"}, usage)]
        assert ask(app, prompt) == "red"


def test_tiers_and_spend(model, with_model):
    app = with_model(deep_name="big", input_price=2, output_price=10)
    model.replies = [
        completion({"colour": "red"}, USAGE),
        completion('<think>{hm}</think>```json\n{"colour": "blue"}\n```', USAGE),
    ]
    assert [ask(app), ask(app, tier="deep")] == ["red", "blue"]
    assert [request["model"] for request in model.requests] == ["mock", "big"]
    spent = {"calls": 2, "input_tokens": 2000, "output_tokens": 200, "dollars": 0.006}
    assert app.ask("model_status")["today"] == spent
    assert app.ask("status")["model"]["dollars_today"] == 0.006


@pytest.mark.parametrize("cap", [{"daily_calls": 2}, {"daily_dollars": 0.005, "input_price": 2, "output_price": 10}])
def test_the_daily_cap_survives_a_restart_and_ends_with_the_day(model, with_model, cap):
    app = with_model(**cap)
    model.replies = [completion({"colour": "red"}, USAGE)] * 2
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


class Add(BaseModel):
    op: Literal["add"]
    title: str = Field("", max_length=80, description="A heading.")


class Drop(BaseModel):
    op: Literal["drop"]
    default: int | None = None


class Changes(BaseModel):
    first: Add = Field(description="The main one.")
    rest: list[Annotated[Add | Drop, Field(discriminator="op")]] = []


def test_the_schema_is_sent_in_strict_form(model, with_model):
    def closed(**properties):
        return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}

    opened = llm.open_backend(with_model().store)
    for _ in range(2):
        opened.ask("What changed?", Changes, said_from=None)
    add, drop = {"$ref": "#/$defs/Add"}, {"$ref": "#/$defs/Drop"}
    schema = closed(
        first={"description": "The main one.", "anyOf": [add]}, rest={"type": "array", "items": {"anyOf": [add, drop]}}
    )
    heading = {"type": "string", "description": "A heading. (maxLength 80)"}
    number = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    definitions = {
        "Add": closed(op={"type": "string", "enum": ["add"]}, title=heading),
        "Drop": closed(op={"type": "string", "enum": ["drop"]}, default=number),
    }
    first, second = model.requests
    form = first["response_format"]["json_schema"]
    assert form == {"name": "answer", "strict": True, "schema": schema | {"title": "Changes", "$defs": definitions}}
    assert first["messages"][0]["content"].endswith(json.dumps(form["schema"], separators=(",", ":")))
    assert json.dumps(first) == json.dumps(second)


def test_the_answer_is_capped_under_the_name_that_the_server_takes(model, with_model):
    app = with_model()
    model.replies = [{"status": 400, "body": {"error": {"message": "Use 'max_completion_tokens' instead."}}}]
    ask(app), ask(app)
    caps = [{name: value for name, value in request.items() if name.startswith("max")} for request in model.requests]
    assert caps == [{"max_tokens": 8000}, {"max_completion_tokens": 8000}, {"max_completion_tokens": 8000}]


@pytest.mark.parametrize(
    ("settings", "room"),
    [
        ({"backend": "openai"}, (24_000, 8000)),
        ({"backend": "claude"}, (84_000, 16_000)),
        ({"backend": "claude", "context_tokens": 32_000}, (24_000, 8000)),
    ],
)
def test_the_context_is_shared_between_request_and_answer(settings, room):
    assert (llm.request_tokens(ModelSettings(**settings)), llm.answer_tokens(ModelSettings(**settings))) == room


@pytest.mark.parametrize(
    ("content", "ending", "text"),
    [
        ('<think>{hm}</think>\n{"hue": 1}', "stop", '{"hue": 1}'),
        ('hm</think>{"colour": "</think>"}', "stop", '{"colour": "</think>"}'),
        ('{"colour": "</think> re', "length", '{"colour": "</think> re'),
        ('<think>perhaps {"colour": "red"}', "length", ""),
        (None, "length", ""),
    ],
)
def test_a_raw_answer_is_returned_unchecked(model, with_model, content, ending, text):
    model.replies = [completion(content, finish_reason=ending)]
    answer = llm.open_backend(with_model().store).ask_raw("Which colour?", Colour, system="Say.", said_from=None)
    assert answer == RawAnswer(text, is_cut_off=ending == "length")


@pytest.fixture
def on_claude(claude, monkeypatch, open_app):
    """The back end runs the real client, with an environment that holds only the way to the mock."""
    for name in list(os.environ):
        if name not in claude.env and not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    for name, value in claude.env.items():
        monkeypatch.setenv(name, value)
    return lambda **more: open_app(claude.settings | {f"model.{name}": value for name, value in more.items()})


def test_claude_runs_without_hooks_memory_files_or_a_transcript(claude, on_claude, scratch):
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"])
    folder.mkdir(exist_ok=True)
    hooks = [{"hooks": [{"type": "command", "command": f"touch {scratch}/fired"}]}]
    (folder / "settings.json").write_text(json.dumps({"hooks": {"SessionStart": hooks, "UserPromptSubmit": hooks}}))
    (folder / "CLAUDE.md").write_text("The password is marzipan.")
    app = on_claude()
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


def test_claude_reaches_a_gateway_on_this_machine_without_the_proxy(claude, model, on_claude, monkeypatch):
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, model.settings["model.url"].removesuffix("/v1"))
    claude.replies = [tool("StructuredOutput", colour="red")]
    assert ask(on_claude()) == "red" and model.requests == []


def test_claude_is_not_handed_a_key_that_lies_about(claude, on_claude):
    with pytest.raises(BackendError, match="logged in"):
        ask(on_claude(key_variable=None))
    assert claude.requests == []


def test_claude_takes_nothing_from_the_persons_settings_or_session(claude, on_claude, monkeypatch, scratch):
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"])
    folder.mkdir(exist_ok=True)
    (folder / "settings.json").write_text(json.dumps({"permissions": {"defaultMode": "plan"}}))
    (folder / ".claude.json").write_text(json.dumps({"verbose": True}))
    chosen = scratch / "gateway.json"
    chosen.write_text(json.dumps({"env": {"ANTHROPIC_BASE_URL": claude.env["ANTHROPIC_BASE_URL"]}}))
    monkeypatch.setenv("ANTHROPIC_DEFAULT_HAIKU_MODEL", "the-sessions-model")
    with Model() as gateway:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", gateway.settings["model.url"])
        claude.replies = [tool("StructuredOutput", colour="red")]
        assert ask(on_claude(claude_settings=str(chosen))) == "red"
    (request,) = claude.requests
    assert "haiku" in request["model"] and request["max_tokens"] == 16_000 and gateway.requests == []


def test_claude_is_passed_only_the_variables_that_are_named(open_app, monkeypatch, scratch):
    spy = scratch / "spy"
    spy.write_text(f"#!/bin/sh\nenv > {scratch}/seen\n")
    spy.chmod(0o700)
    for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_USE_VERTEX", "AWS_REGION"):
        monkeypatch.setenv(name, "marker")
    with pytest.raises(BackendError, match="without a result"):
        ask(open_app({"model.backend": "claude", "model.command": str(spy), "model.claude_variables": ["AWS_*"]}))
    seen = (scratch / "seen").read_text().splitlines()
    assert [line for line in seen if line.endswith("=marker")] == ["AWS_REGION=marker"] and f"HOME={scratch}" in seen


@pytest.mark.parametrize(
    ("replies", "ending", "message", "is_outage"),
    [
        ([tool("StructuredOutput", hue=1), tool("StructuredOutput", hue=2)], None, "form asked for", False),
        (["No."] * 2, "refusal", "refused", False),
        (['{"col'] * 4, "max_tokens", "cut off", False),
        ([tool("StructuredOutput", hue=1), 529], None, "529", True),
    ],
)
def test_claude_failing_is_paid_for_and_blames_the_right_party(claude, on_claude, replies, ending, message, is_outage):
    app = on_claude()
    claude.replies, claude.stop_reason = list(replies), ending
    with pytest.raises(BackendError, match=message) as failure:
        ask(app)
    assert failure.value.is_outage == is_outage and app.ask("model_status")["today"]["dollars"] > 0
    assert len(claude.requests) == len(replies)


def test_claude_takes_a_schema_with_references(claude, on_claude):
    claude.replies = [tool("StructuredOutput", first={"op": "add", "title": "é"}, rest=[{"op": "drop", "default": 1}])]
    answer = llm.open_backend(on_claude().store).ask_raw("What changed?", Changes, system="Say.", said_from=None)
    assert answer.text == '{"first":{"op":"add","title":"é"},"rest":[{"op":"drop","default":1}]}'


def test_claude_missing_or_hanging(open_app, scratch):
    with pytest.raises(BackendError, match="model.command"):
        ask(open_app({"model.backend": "claude", "model.command": str(scratch / "absent")}))
    slow = scratch / "slow"
    slow.write_text("#!/bin/sh\nsleep 600\n")
    slow.chmod(0o700)
    with pytest.raises(BackendError, match="no answer"):
        ask(open_app({"model.backend": "claude", "model.command": str(slow), "model.timeout_seconds": 0.2}))
