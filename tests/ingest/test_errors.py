"""A failed command keeps the lines that state its error, and nothing else of its output."""

import json

import pytest
from ingest.kit import REFUSAL, START, Claude, Codex, write

from soulgraph.core.messages import Action
from soulgraph.core.times import iso
from soulgraph.graph import actions
from soulgraph.ingest.privacy import clean_action, stated_error

ERROR = "ImportError: no module named yaml"
BULK = "".join(f"compiling page{n}\n" for n in range(2000))


def results(sent):
    return [(action.outcome, action.error) for action in sent.actions]


def test_only_a_command_that_ran_and_failed_keeps_an_error(read):
    said = Claude().call("a", "Bash", command="make").result("a", f"Exit code 2\n{BULK}{ERROR}\ndone", True)
    said.call("b", "Bash", command="make").result("b", ERROR)
    said.call("c", "Bash", command="make").result("c", REFUSAL, True)
    said.call("d", "Bash", command="make").result("d", "<tool_use_error>Sibling call errored</tool_use_error>", True)
    said.call("e", "Edit", file_path="/a.py").result("e", ERROR, True)
    sent = read(said.records)
    assert results(sent) == [("failed", ERROR), ("ok", None), ("rejected", None), ("failed", None), ("failed", None)]
    assert [clean_action(action) for action in sent.actions] == sent.actions


def test_of_many_errors_the_first_and_the_last_are_kept():
    lines = stated_error("make", "".join(f"error in part{n}\n" for n in range(100))).split("\n")
    assert lines == [f"error in part{n}" for n in (0, 1, 2, 97, 98, 99)]


def test_codex_gives_the_exit_code_on_a_later_poll(sent, tmp_path):
    def poll(call, text):
        arguments = json.dumps({"session_id": 7})
        rollout.add("response_item", type="function_call", name="write_stdin", call_id=call, arguments=arguments)
        return results(sent.collect(write(tmp_path / "r.jsonl", rollout.output(call, text).records)))

    running = "Process running with session ID 7\nOutput:\n"
    rollout = Codex().shell("a", "make").output("a", running + BULK)
    assert poll("b", f"{running}{ERROR}\n") == [("unknown", None)]
    assert poll("c", "Process exited with code 2\nOutput:\nmake: failed") == [("failed", f"{ERROR}\nmake: failed")]


def test_an_older_codex_wraps_the_output_in_json(read):
    output = json.dumps({"output": ERROR, "metadata": {"exit_code": 1}})
    assert results(read(Codex().shell("a", "make").output("a", output).records)) == [("failed", ERROR)]


@pytest.mark.parametrize(("code", "expected"), [(0, ("ok", None)), (2, ("failed", ERROR))])
def test_gemini_gives_the_exit_code_in_its_response(read, code, expected):
    response = {"functionResponse": {"response": {"output": f"Output: {ERROR}\nExit Code: {code}"}}}
    call = {"name": "run_shell_command", "args": {"command": "make"}, "status": "success"}
    call |= {"result": [response], "resultDisplay": ERROR}
    message = {"id": "1", "type": "gemini", "timestamp": iso(START), "toolCalls": [call]}
    assert results(read([{"sessionId": "g", "projectHash": "h"}, message])) == [expected]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("make", f"<private>\n{BULK}error: quokka\n{BULK}</private>"),
        ("make", f"error: {'x ' * 74} ghp_quokka06gH9jK2mN5pQ8sT1vW4yZ7cF0iL3o {'y ' * 200}"),
        ("redis-cli -a quokka7qFRu9Xk ping", "error: quokka7qFRu9Xk was refused"),
        ("source .env && make", "command not found: quokka"),
        (f"{'true && ' * 500}cat secrets.yaml", "error: quokka"),
        ("grep -r MAIL . missing", "./app/.env:3:MAIL=quokka\ngrep: missing: No such file or directory"),
    ],
    ids=["private", "across the cut", "repeated", "sourced", "named late", "found"],
)
def test_no_secret_is_kept_in_an_error(read, command, output):
    sent = read(Claude().call("a", "Bash", command=command).result("a", output, True).records)
    assert "quo" not in repr(sent.actions)


def test_importing_again_adds_the_error_and_an_older_device_does_not_remove_it(app, scratch):
    said = Claude().user("build it").call("a", "Bash", command="make").result("a", ERROR, True)
    older = {"key": "s1-1:a", "session": "s1", "at": START + 1, "tool": "Bash", "command": "make", "outcome": "failed"}
    app.ask("add", messages=[], actions=[older])
    app.ask("import", paths=[write(scratch / "s1.jsonl", said.records)], again=True)
    app.ask("add", messages=[], actions=[older])
    assert actions.of_session(app.store.graph, "s1") == [Action(**older, error=ERROR)]
