"""One of several computers in a test, with a home and a daemon of its own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from soulgraph.agents.common.hook_settings import CLIENT
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client
from support.history import write_transcript
from support.product import COMMAND, scratch_environment
from support.servers import TOKEN


class Machine:
    def __init__(self, folder):
        self.folder, self.env = folder, os.environ | scratch_environment(folder)
        self.home = Home(self.env["SOULGRAPH_HOME"])
        folder.mkdir()

    def run(self, *args, stdin="", **env):
        return subprocess.run([COMMAND, *args], input=stdin, env=self.env | env, capture_output=True, text=True)

    def call(self, op, /, **args):
        with pytest.MonkeyPatch.context() as patch:  # a daemon inherits its starter's environment
            for name, value in scratch_environment(self.folder).items():
                patch.setenv(name, value)
            return Client(self.home).send(op, **args)

    def clone(self, name, remote):
        self.repository = self.folder / name
        subprocess.run(["git", "init", "-q", self.repository], check=True)
        subprocess.run(["git", "-C", self.repository, "remote", "add", "origin", remote], check=True)

    def hook(self, event, **payload):
        command = [sys.executable, "-S", "-I", CLIENT, event, self.home.root]
        payload = {"session_id": "new", "cwd": str(self.repository)} | payload
        return subprocess.run(command, input=json.dumps(payload), env=self.env, capture_output=True, text=True).stdout

    def talk(self, name, *turns):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CLAUDE_CONFIG_DIR", self.env["CLAUDE_CONFIG_DIR"])
            self.hook("Stop", **write_transcript(self.repository, name, *turns))

    @contextmanager
    def serving(self, port):
        command = [COMMAND, "serve", "--port", str(port)]
        with subprocess.Popen(command, env=self.env | {"SOULGRAPH_TOKEN": TOKEN}, stdout=subprocess.PIPE) as process:
            try:
                assert b"http://" in process.stdout.readline()
                yield
            finally:
                process.kill()

    def texts(self):
        return sorted(episode["text"] for episode in self.call("episodes", limit=0))

    def stop(self):
        launch.stop(self.home)
