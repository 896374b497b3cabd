"""The built wheel, installed apart from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from support.history import write_transcript

from soulgraph.core.paths import cache_dir
from soulgraph.index.embedder import LocalEmbedder

ROOT = Path(__file__).parents[2]
UV = os.environ.get("UV") or shutil.which("uv")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.skipif(not UV, reason="uv builds and installs the wheel")
@pytest.mark.parametrize("python", [sys.executable, "3.14"], ids=["this Python", "3.14"])
def test_the_wheel_installs_as_a_tool_and_runs_init_and_the_demo(product, scratch, python):
    if subprocess.run([UV, "python", "find", python], capture_output=True).returncode and not os.environ.get("CI"):
        pytest.skip(f"Python {python} is not installed")
    run(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", scratch, ROOT)
    (wheel,) = scratch.glob("*.whl")
    source = [path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert {str(path.relative_to(ROOT / "src")) for path in source} <= set(zipfile.ZipFile(wheel).namelist())

    folders = {"UV_TOOL_DIR": str(scratch / "tools"), "UV_TOOL_BIN_DIR": str(scratch / "bin")}
    run(UV, "tool", "install", "--python", python, "--no-build", wheel, env=os.environ | folders)
    assert LocalEmbedder().fetch()
    cache = scratch / "cache" / "soulgraph"  # it holds the model, and not the database that 3.14 downloads
    cache.mkdir(parents=True)
    (cache / "models").symlink_to(cache_dir() / "models")
    environment = os.environ | {"PATH": f"{scratch / 'bin'}:/usr/bin:/bin", "XDG_CACHE_HOME": str(cache.parent)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def soulgraph(*arguments):
        return run("soulgraph", *arguments, env=environment, cwd=scratch)

    if python == "3.14" and sys.platform == "linux":
        offline = environment | {"UV_OFFLINE": "1"}
        failed = subprocess.run(["soulgraph", "init", "--yes"], env=offline, capture_output=True, text=True)
        assert failed.returncode and "--python 3.13" in failed.stderr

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


@pytest.mark.parametrize(
    ("system", "processor", "kernel", "python", "database"),
    [
        ("linux", "aarch64", "6.1.0-17-arm64", "3.13", ["falkordb-bin"]),
        ("linux", "x86_64", "6.8.0-generic", "3.14", []),
        ("linux", "ppc64le", "6.8.0-generic", "3.12", []),
        ("darwin", "arm64", "23.6.0", "3.13", []),  # macOS 14
        ("darwin", "arm64", "24.0.0", "3.14", ["falkordblite"]),
        ("darwin", "x86_64", "24.0.0", "3.13", []),
    ],
)
def test_a_database_is_required_only_where_it_has_a_wheel(system, processor, kernel, python, database):
    required = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    machine = {"sys_platform": system, "platform_machine": processor}
    machine |= {"platform_release": kernel, "python_version": python}
    assert [
        one.name
        for one in required
        if one.name.startswith(("falkordb-bin", "falkordblite")) and one.marker.evaluate(machine)
    ] == database
