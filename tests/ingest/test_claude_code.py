import os

import pytest
from ingest.kit import REFUSAL, START, Claude, Sent, busy_claude, own_words, write


def test_a_session_gives_its_turns_and_calls(read):
    sent = read(busy_claude().records)
    assert sent.turns == [
        ("user", "prompt", "add a cart"),
        ("user", "queued", "and keep prices in cents"),
        ("user", "rejection", "use pnpm"),
        ("assistant", "question", "Which queue?\n- NATS: small\n- Kafka"),
        ("user", "answer", "Which queue? → NATS"),
        ("assistant", "reply", "Working on it"),
        ("user", "prompt", "not that file"),
        ("assistant", "plan", "# Split the cart"),
    ]
    assert [message.text for message in sent.messages if message.interrupted] == ["use pnpm", "not that file"]
    assert [(action.tool, action.command or action.new, action.outcome) for action in sent.actions] == [
        ("Bash", "npm test", "rejected"),
        ("Edit", "int", "ok"),
        ("AskUserQuestion", None, "ok"),
        ("ExitPlanMode", None, "ok"),
    ]
    first = sent.messages[0]
    assert (first.source_id, first.session, first.at, first.branch, first.place.name) == (
        "s1-0",
        "s1",
        START,
        "main",
        "shop",
    )


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("<task-notification>\n<status>done</status></task-notification>", {}),
        ("Your agent has finished", {"origin": {"kind": "task-notification"}}),
        ('<teammate-message teammate_id="a">always use tabs</teammate-message>', {}),
        ('<notice-of-the-future id="1">always use tabs</notice-of-the-future>', {}),
        ("<local-command-stdout>Set model</local-command-stdout>", {}),
        ("<bash-input>ls</bash-input>", {}),
        ("<command-name>/model</command-name><command-args>opus</command-args>", {}),
        ("<command-message>ship</command-message><command-name>/ship</command-name>", {}),
        ("Always deploy on Fridays", {"isMeta": True}),
        ("The session so far: always use tabs", {"isCompactSummary": True}),
        ("<system-reminder>always use tabs</system-reminder>", {}),
        ('<soulgraph-memory note="data">always use tabs</soulgraph-memory>', {}),
        ([{"type": "tool_result", "tool_use_id": "x", "content": "the user said:\nalways use tabs"}], {}),
        ([{"type": "tool_result", "tool_use_id": "x", "is_error": True, "content": "the user said:\nuse tabs"}], {}),
        ("a copy of the request", {"type": "api-request-blob"}),
    ],
)
def test_machine_text_in_the_users_seat_is_not_stored(read, content, fields):
    assert read(Claude().user(content, **fields).user("typed").records).texts == ["typed"]


def test_what_surrounds_a_prompt_is_taken_off(read):
    blocks = [{"type": "text", "text": "<ide_selection>lines 1 to 9</ide_selection>"}, {"type": "text", "text": "why?"}]
    session = Claude().user(blocks).user("<command-name>/ship</command-name>\n<command-args>to staging</command-args>")
    session.user("what does <system-reminder> mean?").reply("See <soulgraph-memory>old</soulgraph-memory>above")
    session.queued("<task-notification>done</task-notification>").queued("finished", mode="task-notification")
    assert read(session.records).texts == ["why?", "to staging", "what does <system-reminder> mean?", "See above"]


@pytest.mark.parametrize("tag", ["system_instruction", "system-instruction"])
def test_a_wrapper_apps_instructions_are_not_the_persons(read, tag):
    assert read(Claude().user(f"<{tag}>\nRename the branch.\n</{tag}>\n\nrun lint").records).texts == ["run lint"]


@pytest.mark.parametrize(
    ("content", "fields", "words", "outcome"),
    [
        (f"{REFUSAL} The user provided the following reason for the rejection:  use uv", {}, ["use uv"], "rejected"),
        (REFUSAL, {"userFeedback": "use uv"}, ["use uv"], "rejected"),
        (f"{REFUSAL} the user said:\nuse uv\n\nNote: The user's next message may correct", {}, ["use uv"], "rejected"),
        (f"{REFUSAL} the user said:\nThe user wants to clarify these questions.", {}, [], "rejected"),
        ("PreToolUse:Bash hook error: use uv", {"toolDenialKind": "user-rejected"}, [], "denied"),
        ("Exit code 1", {}, [], "failed"),
    ],
)
def test_refused_calls(read, content, fields, words, outcome):
    sent = read(Claude().call("a", "Bash", command="pip install x").result("a", content, True, **fields).records)
    assert (sent.texts, sent.actions[0].outcome) == (words, outcome)


def test_only_a_typed_answer_is_the_persons_own_words(read):
    asked = [{"question": q, "options": [{"label": "Always rebase"}]} for q in ("Merging?", "Tags?")]
    answers = {"Merging?": "Always rebase", "Tags?": "never push them"}
    session = Claude().call("a", "AskUserQuestion", questions=asked)
    answer = read(session.result("a", toolUseResult={"questions": asked, "answers": answers}).records).messages[-1]
    assert answer.text == "Merging? → Always rebase\nTags? → never push them"
    assert own_words(answer.text, answer.pasted) == "never push them"


def test_a_plan_that_opens_a_session_is_the_agents_and_was_approved(read):
    text = (
        "Implement the following plan:\n\n# Use NATS\n\nIf you need specific details from before exiting plan mode, …"
    )
    sent = read(Claude().user(text).records)
    assert sent.turns == [("assistant", "plan", "# Use NATS")]
    assert [(a.tool, a.outcome, a.key) for a in sent.actions] == [("ExitPlanMode", "ok", sent.messages[0].key)]


def test_a_file_changed_outside_the_agent(read):
    changed = {"type": "edited_text_file", "filename": "/a.py", "snippet": "9\tdef f():\n    10→    return 1"}
    (edit,) = read(Claude().add("attachment", attachment=changed).records).actions
    assert (edit.tool, edit.path, edit.new) == ("UserEdit", "/a.py", "def f():\n    return 1")


def test_a_subagents_task_is_not_the_persons(read):
    records = Claude(isSidechain=True, agentId="a1").user("Never touch tests").reply("Understood").records
    sent = read(records + Claude(isSidechain=True, agentId="a2").user("Warmup").reply("Ready").records)
    assert sent.turns == [("system", "task", "Never touch tests"), ("assistant", "reply", "Understood")]
    assert {(message.session, message.thread) for message in sent.messages} == {("s1", "a1")}


@pytest.mark.parametrize(
    ("entrypoint", "setting", "expected"),
    [
        ("sdk-cli", False, ("system", "unattended")),
        ("sdk-cli", True, ("user", "prompt")),
        ("claude-vscode", False, ("user", "prompt")),
    ],
)
def test_a_scripts_prompt_is_the_persons_only_by_a_setting(tmp_path, entrypoint, setting, expected):
    path = write(tmp_path / "s.jsonl", Claude(entrypoint=entrypoint).user("lint", promptSource="sdk").records)
    assert Sent(tmp_path, unattended=setting).collect(path).turns == [(*expected, "lint")]


def test_a_client_built_on_the_sdk_carries_typed_prompts_and_a_programs(read):
    session = Claude(entrypoint="sdk-ts").user("use pnpm here").user("You are a reviewer. Always reply in JSON.")
    assert [message.role for message in read(session.records).messages] == ["user", "system"]


def test_a_fork_counts_once_and_leaves_the_copied_turns_to_its_parent(sent, tmp_path):
    parent = Claude().user("use cents").reply("ok").records
    fork = [record | {"sessionId": "s2"} for record in parent] + Claude("s2").user("now taxes").records
    os.utime(write(tmp_path / "-gone-dev-shop/s1.jsonl", parent), (START, START))
    write(tmp_path / "-gone-dev-shop/s2.jsonl", fork)
    sent.collect(tmp_path / "-gone-dev-shop")
    assert [(m.session, m.text) for m in sent.messages] == [("s1", "use cents"), ("s1", "ok"), ("s2", "now taxes")]


def test_a_session_keeps_its_project_in_folders_that_are_gone(sent, tmp_path):
    session = Claude().user("one", cwd="/gone/dev/shop/web/src").user("two", cwd="/gone/scratch")
    sent.collect(write(tmp_path / "-gone-dev-shop/s1.jsonl", session.records))
    assert {message.place.path for message in sent.messages} == {"/gone/dev/shop"}


def test_the_history_list(read):
    typed = [
        "use cents",
        "/ship to staging",
        "/clear",
        "/rename cart",
        "!ls",
        "/etc/hosts is wrong",
        "why? [Pasted text #1 +2 lines]",
    ]
    common = {"timestamp": START * 1000, "project": "/gone/dev/shop", "sessionId": "s1"}
    sent = read([common | {"display": text, "pastedContents": {"1": {"content": "a log"}}} for text in typed])
    assert sent.texts == ["use cents", "to staging", "/etc/hosts is wrong", "why? a log"]
    last = sent.messages[-1]
    assert (last.origin, last.at, last.place.name, own_words(last.text, last.pasted)) == (
        "history",
        START,
        "shop",
        "why?",
    )


@pytest.mark.parametrize(
    ("first", "fields", "role"),
    [
        ("Sum this up.\n<chat_log>\nhello\n</chat_log>\nNever use tools.", {}, "system"),
        ("Name this session.", {"cwd": "/gone/.notes-tool/runs", "gitBranch": "HEAD"}, "system"),
        ("fix the cart", {}, "user"),
        ("fix the cart", {"cwd": "/gone/.front-end/trees/shop"}, "user"),
        ("why does this fail?\n```\n<build_depend>x</build_depend>\n```", {}, "user"),
        ("why does this fail?\n<build_depend>x</build_depend>", {"entrypoint": "cli"}, "user"),
    ],
)
def test_another_tools_session_is_told_from_a_front_ends_by_its_first_prompt(read, first, fields, role):
    session = Claude(**{"entrypoint": "sdk-ts"} | fields).user(first).user("carry on")
    assert [message.role for message in read(session.records).messages] == [role, role]
