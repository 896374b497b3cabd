"""Two people with real daemons and clones of one bare repository. The colleague's memory is on a server."""

import json
import os
import pty
import subprocess

import pytest
from support.product import COMMAND, eventually, scratch_environment
from support.servers import TOKEN, free_port
from support.shop import git

from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.teams import FOLDER

RULE = "Never edit generated/"
FILE = f"{FOLDER}/never-edit-generated.md"


class Person:
    def __init__(self, folder):
        folder.mkdir()
        self.env = os.environ | scratch_environment(folder) | {"SOULGRAPH_TOKEN": TOKEN}
        self.clone = folder / "shop"
        git(folder, "clone", folder.parent / "shop.git")

    def run(self, *args, code=0, **options):
        done = subprocess.run([COMMAND, *args], env=self.env, cwd=self.clone, capture_output=True, text=True, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def ask(self, *args):
        return json.loads(self.run(*args, "--json"))

    def hook(self, event, **payload):
        return self.run("hook", event, input=json.dumps({"session_id": "s", "cwd": str(self.clone)} | payload))

    def is_stopped(self):
        edit = {"file_path": str(self.clone / "generated/a.js"), "content": "x"}
        return '"deny"' in self.hook("PreToolUse", tool_name="Write", tool_input=edit)

    def push(self):
        git(self.clone, "add", "-A")
        git(self.clone, "commit", "-m", "rules")
        git(self.clone, "push", "origin", "HEAD:main")

    def pull(self):
        git(self.clone, "pull", "origin", "main")

    def is_told(self):
        return "soulgraph guards" in self.hook("UserPromptSubmit", prompt="hello")


@pytest.fixture
def people(scratch):
    git(scratch, "init", "--bare", "-b", "main", "shop.git")
    made = sharer, colleague, server = [Person(scratch / name) for name in ("sharer", "colleague", "server")]
    command = [COMMAND, "serve", "--port", str(port := free_port())]
    with subprocess.Popen(command, env=server.env, stdout=subprocess.PIPE) as serving:
        try:
            assert b"http://" in serving.stdout.readline()
            colleague.run("connect", f"http://127.0.0.1:{port}")
            yield sharer, colleague
        finally:
            serving.kill()
            for one in made:
                launch.stop(Home(one.env["SOULGRAPH_HOME"]))


def test_a_rule_travels_by_git_and_waits_to_be_accepted(people):
    sharer, colleague = people
    own = sharer.ask("principles", "add", RULE)["id"]
    sharer.run("guards", "accept", own, "--yes")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"7\n1\ny\n")
    assert "Give numbers from 1 to 1" in sharer.run("share", stdin=terminal)
    os.close(keyboard), os.close(terminal)
    assert [one["id"] for one in sharer.ask("principles")] == [own] and sharer.is_stopped()
    sharer.push()

    colleague.pull()
    eventually(colleague.is_told)
    assert not colleague.is_told() and not colleague.is_stopped()
    (adopted,) = colleague.ask("principles")
    assert f"{adopted['id']}  proposed  shop  {FILE}" in colleague.run("guards")
    assert FILE in colleague.run("guards", "accept", adopted["id"], "--yes") and colleague.is_stopped()

    sharer.run("guards", "edit", own, "--file", "-", "--yes", input="path: [generated/, dist/]")
    sharer.run("share", "--yes")
    (sharer.clone / FOLDER / "bad.md").write_text("---\nguard:\n  text: '('\n---\nRule")
    sharer.push()
    colleague.pull()
    eventually(colleague.is_told)
    assert not colleague.is_stopped() and f"{FOLDER}/bad.md:3: " in colleague.run("doctor", code=1)
    colleague.run("guards", "accept", adopted["id"], "--yes")
    assert colleague.is_stopped()

    sharer.run("share", "--remove", "--all", "--yes")
    sharer.push()
    colleague.pull()
    colleague.hook("SessionStart", source="startup")
    eventually(lambda: not colleague.is_stopped())
    assert colleague.ask("principles")[0]["status"] == "deprecated" and sharer.is_stopped()
    assert os.listdir(colleague.clone) == [".git"]
