import shutil
import subprocess

import pytest

from soulgraph.core.messages import Place
from soulgraph.core.places import branch_of, locate, remote_name


def git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *args], check=True, capture_output=True)


def repository(folder, remote=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", "start")
    if remote:
        git(folder, "remote", "add", "upstream", "https://git.example/other/template")
        git(folder, "remote", "add", "origin", remote)
    return folder.resolve()


def test_worktrees_and_subfolders_are_one_project(tmp_path):
    root = repository(tmp_path / "api", "git@git.example:team/api.git")
    (root / "src").mkdir()
    git(root, "worktree", "add", "-b", "fix/tax", tmp_path / "elsewhere")
    (tmp_path / "link").symlink_to(root)
    folders = (root, root / "src", root / "deleted/long/ago", tmp_path / "elsewhere", tmp_path / "link")
    assert {locate(str(folder)) for folder in folders} == {Place("api", str(root), ("git.example/team/api",), True)}
    assert [branch_of(str(folder)) for folder in (root / "src", tmp_path / "elsewhere")] == ["main", "fix/tax"]
    git(root, "checkout", "--detach")
    assert branch_of(str(root)) is None


def test_worktrees_of_a_bare_repository(tmp_path):
    git(tmp_path, "clone", "--bare", repository(tmp_path / "source"), "api/.bare")
    git(tmp_path / "api/.bare", "worktree", "add", "../main")
    shutil.rmtree(tmp_path / "source")
    assert locate(str(tmp_path / "api/main")).name == "api"


def test_a_repository_of_dotfiles_does_not_own_the_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(repository(tmp_path / "me")))
    assert locate(str(tmp_path / "me/gone/shop")).name == "shop"


@pytest.mark.parametrize(
    ("cwd", "place"),
    [
        ("/gone/dev/shop/", Place("shop", "/gone/dev/shop")),
        ("/gone/dev/shop/.claude/worktrees/brave-otter/src", Place("shop", "/gone/dev/shop")),
        ("/gone/dev/.codex/worktrees/1a2b/shop", Place("shop", "/gone/dev/.codex/worktrees/1a2b/shop")),
        ("C:\\dev\\shop", Place("shop", "C:/dev/shop")),
    ],
)
def test_folders_that_are_gone(cwd, place):
    assert locate(cwd) == place


@pytest.mark.parametrize(
    "url",
    [
        "git@git.example:Team/api.git",
        "ssh://git@git.example:22/team/api",
        "https://me:s3cret@git.example/team/api.git/",
    ],
)
def test_a_remote_has_one_name_and_no_credentials(url):
    assert remote_name(url) == "git.example/team/api"
