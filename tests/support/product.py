"""The `soulgraph` command, run as a person or a client would run it."""

import json
import subprocess
import sys
import time
from pathlib import Path

from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client

COMMAND = str(Path(sys.executable).with_name("soulgraph"))


def scratch_environment(folder):
    return {
        "HOME": str(folder),
        "SOULGRAPH_HOME": str(folder / "soulgraph"),
        "CLAUDE_CONFIG_DIR": str(folder / ".claude"),
        "CODEX_HOME": str(folder / ".codex"),
    }


def eventually(probe, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


class Product:
    def __init__(self, scratch):
        self.scratch = scratch

    @property
    def home(self):
        return Home()

    def run(self, *args, stdin="", check=True):
        done = subprocess.run(
            [COMMAND, *map(str, args)], input=stdin, cwd=self.scratch, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def ask(self, *args):
        return json.loads(self.run(*args, "--json").stdout)

    def call(self, op, /, **args):
        return Client().send(op, **args)

    def hook(self, event, **payload):
        return json.loads(self.run("hook", event, stdin=json.dumps(payload)).stdout or "{}")

    def stop(self):
        launch.stop(self.home)
