import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from soulgraph.config.sections import DatabaseSettings

FILES = sorted((Path(__file__).parents[2] / "compose").glob("*.yaml"))
SECRETS = {"SOULGRAPH_TOKEN": "token", "DATABASE_PASSWORD": "password"}


@pytest.fixture(scope="module")
def compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]) and subprocess.run([*command, "version"], capture_output=True).returncode == 0:
            break
    else:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Docker Compose is not installed")

    def config(file, secrets):
        arguments = ["--env-file", file.with_name("example.env"), "-f", file, "config", "--format", "json"]
        return subprocess.run(command + arguments, env=os.environ | secrets, capture_output=True, text=True)

    return config


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_stack_is_valid_pinned_and_closed_to_the_network(compose, file):
    done = compose(file, SECRETS)
    assert (done.returncode, done.stderr) == (0, "")
    services = json.loads(done.stdout)["services"]
    for service in services.values():
        assert service["healthcheck"]["test"] and service["volumes"]
        assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
        assert "build" in service or re.search(r":v?\d+\.\d+\.\d+", service["image"])
    build = services["soulgraph"]["build"]
    assert Path(build["context"], build["dockerfile"]).is_file()
    url = DatabaseSettings(url=services["soulgraph"]["environment"].get("SOULGRAPH_DATABASE__URL")).url
    assert len(services) == 1 or ":password@" in url
    for secret in list(SECRETS)[: len(services)]:
        assert secret in compose(file, SECRETS | {secret: ""}).stderr
