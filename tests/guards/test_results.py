"""Every shell tool is judged, and a required command counts only when it is known to have passed."""

import json
import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.shop import Shop

from soulgraph.agents.claude_code.hooks import tool_use
from soulgraph.core.guard_form import read_form
from soulgraph.core.tools import SHELL_TOOLS
from soulgraph.guards.judge import Guard, breach, unmet_requirement
from soulgraph.guards.parsed_call import Workspace, parse_call

WORKSPACE = Workspace(["/shop"])
TESTS = Guard("id", "rule", read_form("require: <tests>\nbefore: git commit"))
EDIT = parse_call(tool_use("Edit", {"file_path": "/shop/a.py"}), "/shop", WORKSPACE)


def run(line, tool="Bash"):
    return parse_call(tool_use(tool, {"command": line}), "/shop", WORKSPACE)


@pytest.fixture
def shop(app, scratch):
    shop = Shop(app, scratch / "shop")
    shop.guard("Run the tests before committing")
    shop.edit("a.py")
    return shop


@pytest.mark.parametrize(
    "line",
    [
        "cd api; CI=1 uv run pytest -q > log 2>&1  # all of them",
        "nohup pytest && echo ok",
        "pytest && ruff check 2>&1 | tail",
        "set -o pipefail && cd api && pytest 2>&1 | tee log | tail -5",
        "bash -o pipefail -c 'pytest | tail'",
        "bash -ec 'pytest; echo ok'",
        "pytest || { echo failed; exit 1; }; echo ok",
        "pytest > log; code=$?; tail log; exit $code",
        "pytest | tail; exit ${PIPESTATUS[0]}",
        "if ! pytest; then exit 1; fi",
        'out="$(pytest)" && echo ok',
        "for d in a b; do (cd $d && pytest) || exit 1; done",
        "server & pytest",
        "cat <<END && pytest\ntext\nEND",
        "ls | sort | head\npytest",
        "pytest && pytest | tail",
    ],
)
def test_a_line_that_shows_the_result(line):
    assert unmet_requirement(TESTS, [EDIT, run(line)]) is None


@pytest.mark.parametrize(
    "line",
    [
        "pytest &",
        "nohup pytest > log 2>&1 &",
        "(cd api && pytest) & sleep 5",
        "setsid -f pytest",
        "cd api && pytest 2>&1 | tail -5",
        "set -o pipefail; set +o pipefail; pytest | tail",
        "(set -o pipefail); pytest | tail",
        "set -o pipefail; bash -c 'pytest | tail'",
        "bash -c pytest | tail",
        "pytest || true",
        "pytest || exit 0",
        "pytest && echo passed || echo failed",
        "pytest; echo $?",
        "pytest\necho done",
        "set -e; pytest; echo done",
        "true || pytest",
        "! pytest",
        "echo $(pytest)",
        "if pytest; then echo ok; fi",
        "for d in a b; do pytest $d; done",
        "check() { pytest; }",
    ],
)
def test_a_line_that_hides_the_result(line):
    assert "set -o pipefail" in unmet_requirement(TESTS, [EDIT, run(line)])


@pytest.mark.parametrize(
    ("tool", "line", "allowed"),
    [
        ("Bash", "uv run pytest && git add . && git commit -m x 2>&1 | tail", True),
        ("Bash", "pytest || exit 1\ngit commit", True),
        ("Bash", "if pytest; then git commit; fi", True),
        ("Bash", "pytest && bash -c 'git commit'", True),
        ("Bash", "bash -c 'pytest && git commit' | tail", True),
        ("Bash", "pytest; git commit", False),
        ("Bash", "pytest || git commit", False),
        ("Bash", "pytest | tail && git commit", False),
        ("Bash", "if pytest; then echo ok; else git commit; fi", False),
        ("PowerShell", "pytest; if ($?) { git commit -m 'x' }", True),
        ("PowerShell", "pytest; git commit -m 'x'", False),
    ],
)
def test_tests_and_the_commit_in_one_line(tool, line, allowed):
    assert (breach(TESTS, run(line, tool), lambda: [EDIT]) is None) == allowed


SHAPES = ["{} | cat", "{} || true", "{} || exit 1", "{} && true", "{}; true", "true; {}", "( {} )", "{{ {}; }} 2>&1"]
SHAPES += ["set -o pipefail; {}", "{}; exit $?", "if {}; then true; else false; fi", "sh", "{} & true"]


@given(st.lists(st.sampled_from(SHAPES), max_size=4))
def test_no_line_counts_that_bash_lets_succeed_when_the_command_fails(shapes):
    line = "ls /nowhere"
    for shape in shapes:
        line = f"bash -c {shlex.quote(line)}" if shape == "sh" else shape.format(line)
    counts = unmet_requirement(Guard("id", "rule", read_form("require: ls")), [EDIT, run(line)]) is None
    assert not counts or subprocess.run(["bash", "-c", line], capture_output=True).returncode != 0


@pytest.mark.parametrize(
    ("line", "stopped"),
    [
        (r'$env:CI = "1"; & "C:\Program Files\nodejs\npm.cmd" install --tag=next', True),
        (r"cd web\app; if (Test-Path a) { npm i } else { echo no }", True),
        ("foreach ($d in 'a', 'b') { $out = npm.exe ci 2>&1 | Out-Null }", True),
        ("Write-Host 'it''s'; git log `\n  -n 1; npm i", True),
        ('Write-Host "say `"; npm i`"" # npm i', False),
        ("git commit -m @'\nnpm i\n'@", False),
    ],
)
def test_powershell(line, stopped):
    assert bool(breach(Guard("id", "rule", read_form("command: npm")), run(line, "PowerShell"))) == stopped


@pytest.mark.parametrize("tool", SHELL_TOOLS)
def test_every_shell_tool_is_judged(shop, tool):
    assert shop.use(tool, {"command": "git commit"})["permissionDecision"] == "deny"


def ended(call, status="completed", summary='Background command "pytest" completed (exit code 0)'):
    fields = f"<tool-use-id>{call}</tool-use-id>\n<status>{status}</status>\n<summary>{summary}</summary>"
    return f"<task-notification>\n{fields}\n</task-notification>"


@pytest.mark.parametrize(
    ("tool", "flags", "response"),
    [("Bash", {"run_in_background": True}, {}), ("Monitor", {}, {}), ("Bash", {}, {"backgroundTaskId": "b1"})],
)
def test_a_run_in_the_background_counts_once_it_has_ended_well(shop, tool, flags, response):
    for status, decision in (("killed", "deny"), ("failed", "deny"), ("completed", None)):
        shop.use(tool, {"command": "pytest"} | flags)
        call = f"call{shop.calls}"
        shop.app.hook("PostToolUse", **shop.common, tool_use_id=call, tool_response=response)
        assert "is not known" in shop.use("Bash", {"command": "git commit"})["permissionDecisionReason"]
        shop.prompt(ended(call, status))
        assert shop.decision("git commit") == decision


def test_an_edit_during_a_run_is_not_tested_by_it(shop):
    shop.use("Bash", {"command": "pytest", "run_in_background": True})
    call = f"call{shop.calls}"
    shop.edit("b.py")
    shop.prompt(ended(call))
    assert shop.decision("git commit") == "deny"


@pytest.mark.parametrize("agent", ["", "a1"])
@pytest.mark.parametrize(
    ("result", "response", "decision"),
    [
        ({"content": "3 passed"}, {}, None),
        (None, {}, "deny"),
        ({"content": "Permission to use Bash has been denied", "is_error": True}, {}, "deny"),
        ({"content": ""}, {"interrupted": True}, "deny"),
        ({"content": ""}, {"returnCodeInterpretation": "No matches found"}, "deny"),
        ({"content": "Command did not complete within its 1s timeout and was moved to the background"}, {}, "deny"),
    ],
)
def test_the_transcript_tells_how_a_run_ended(shop, scratch, agent, result, response, decision):
    shop.decision("pytest", agent_id=agent, tool_use_id="t")
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "pytest"}}
    records = [{"type": "assistant", "message": {"content": [call]}}]
    if result:
        block = {"type": "tool_result", "tool_use_id": "t"} | result
        records.append({"type": "user", "message": {"content": [block]}, "toolUseResult": response})
    path = scratch / (f"s/subagents/agent-{agent}.jsonl" if agent else "s.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, records)))
    assert shop.decision("git commit") == decision
