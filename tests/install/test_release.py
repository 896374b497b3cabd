"""The built wheel, installed apart from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.history import write_transcript

ROOT = Path(__file__).parents[2]
UV = os.environ.get("UV") or shutil.which("uv")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.skipif(not UV, reason="uv builds and installs the wheel")
def test_the_wheel_installs_as_a_tool_and_runs_init_and_the_demo(product, scratch):
    run(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", scratch, ROOT)
    (wheel,) = scratch.glob("*.whl")
    source = [path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert {str(path.relative_to(ROOT / "src")) for path in source} <= set(zipfile.ZipFile(wheel).namelist())

    folders = {"UV_TOOL_DIR": str(scratch / "tools"), "UV_TOOL_BIN_DIR": str(scratch / "bin")}
    run(UV, "tool", "install", "--python", sys.executable, wheel, env=os.environ | folders)
    environment = os.environ | {"PATH": f"{scratch / 'bin'}:/usr/bin:/bin"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def soulgraph(*arguments):
        return run("soulgraph", *arguments, env=environment, cwd=scratch)

    write_transcript(scratch / "shop", "s", "From now on always write commit messages in French.", "Oui.")
    found = soulgraph("init", "--yes")
    assert "2 messages in 1 project" in found and "commit messages in French" in found
    settings = scratch / ".claude" / "settings.json"
    assert str(scratch / "tools") in settings.read_text() and str(ROOT) not in settings.read_text()
    assert "failure" not in [finding["level"] for finding in json.loads(soulgraph("doctor", "--json"))]

    shown = soulgraph("demo").partition("In a new session")[2]
    assert "pnpm" in shown and "JetStream" in shown and "(nothing)" in shown
    assert json.loads(soulgraph("status", "--json"))["episodes"] == 2

    soulgraph("uninstall", "--yes")
    assert not settings.exists()
