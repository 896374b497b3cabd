import json
import os
import subprocess

import pytest

from soulgraph.agents.claude_code import installer
from soulgraph.agents.common import hook_settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.graph.binaries import Machine, remedy

THEIRS = {"model": "opus", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say né"}]}], "SessionEnd": []}}


@pytest.fixture
def settings():
    path = installer.settings_file().path
    path.parent.mkdir()
    return path


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "original",
    [
        None,
        b"",
        b"{}",
        json.dumps(THEIRS, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps({"permissions": {"allow": ["mcp__soulgraph__search"]}, "hooks": {}}).encode(),
    ],
)
def test_twice_changes_nothing_and_uninstall_leaves_the_bytes_it_found(settings, original):
    if original is not None:
        settings.write_bytes(original)
    before = files(settings.parent)
    assert len(installer.register(Home())) == 2
    installer.pre_allow(Home())
    installed = files(settings.parent)
    assert set(installer.installed_hooks()) == set(hook_settings.EVENTS)
    assert installed.get("settings.json.before-soulgraph") == original

    assert installer.planned(Home()) == installer.register(Home()) == []
    installer.pre_allow(Home())
    assert files(settings.parent) == installed

    installer.unregister(Home())
    assert files(settings.parent) == before


def test_init_upgrades_an_earlier_allowance_and_uninstall_takes_back_only_its_own(settings, product, monkeypatch):
    theirs = {"permissions": {"allow": ["mcp__soulgraph__search"]}}
    settings.write_text(json.dumps(theirs))
    installer.register(Home())
    monkeypatch.setattr(installer, "PRE_ALLOWED", [rule for rule in installer.PRE_ALLOWED if "fetch" not in rule])
    installer.pre_allow(Home())
    assert not installer.is_allowed("fetch")
    product.run("init", "--yes")
    assert installer.is_allowed("fetch") and installer.is_allowed("search")
    product.run("uninstall", "--yes")
    assert json.loads(settings.read_text()) == theirs


def test_uninstall_keeps_what_the_person_added_since(settings):
    settings.write_text(json.dumps(THEIRS))
    installer.register(Home())
    edited = json.loads(settings.read_text()) | {"theme": "dark"}
    mine = {"type": "command", "command": "date"}
    edited["hooks"]["SessionStart"][0]["hooks"].append(mine)
    settings.write_text(json.dumps(edited))
    installer.unregister(Home())
    expected = THEIRS | {"theme": "dark", "hooks": THEIRS["hooks"] | {"SessionStart": [{"hooks": [mine]}]}}
    assert json.loads(settings.read_text()) == expected


@pytest.mark.parametrize(
    "content", [b'{"model": "opus",}', b"// note\n{}", b"[]", b'{"hooks": []}', "{}".encode("utf-16"), b"[" * 100_000]
)
def test_settings_that_cannot_be_understood_are_never_overwritten(settings, content):
    settings.write_bytes(content)
    with pytest.raises(SoulgraphError, match="settings.json.*left as it is"):
        installer.register(Home())
    assert files(settings.parent) == {"settings.json": content}


def test_settings_linked_into_dotfiles_stay_linked(settings, scratch):
    real = scratch / "dotfile.json"
    real.write_text("{}")
    real.chmod(0o644)
    settings.symlink_to(real)
    installer.register(Home())
    assert settings.is_symlink() and "UserPromptSubmit" in real.read_text() and real.stat().st_mode & 0o777 == 0o644


def test_a_server_that_the_person_named_soulgraph_is_theirs(settings):
    theirs = json.dumps({"mcpServers": {"soulgraph": {"type": "http", "url": "http://localhost:8000/mcp"}}})
    installer.servers_file().path.write_text(theirs)
    installer.register(Home())
    installer.unregister(Home())
    assert installer.servers_file().path.read_text() == theirs


def test_doctor_notices_hooks_for_fewer_tools_and_upgrade_adds_the_rest(settings, product):
    installer.register(Home())
    settings.write_text(settings.read_text().replace("|Monitor|PowerShell", ""))
    assert "soulgraph upgrade" in product.run("doctor", check=False).stdout
    product.run("upgrade")
    assert "Monitor|PowerShell" in json.loads(settings.read_text())["hooks"]["PreToolUse"][-1]["matcher"]


def test_hooks_of_a_moved_installation_are_silent_and_upgrade_mends_them(settings, product):
    installer.register(Home())
    settings.write_text(settings.read_text().replace(str(hook_settings.CLIENT), "/gone/soulgraph/hooks/client.py"))
    for command in installer.installed_hooks().values():
        done = subprocess.run(command, shell=True, input=b"{}", capture_output=True, env=os.environ)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    report = product.run("doctor", check=False)
    assert report.returncode == 1 and "/gone/" in report.stdout and "soulgraph upgrade" in report.stdout
    product.run("upgrade")
    assert "/gone/" not in settings.read_text()
    assert [len(groups) for groups in json.loads(settings.read_text())["hooks"].values()] == [1] * len(
        hook_settings.EVENTS
    )


def test_init_without_consent_changes_nothing(product, scratch):
    done = product.run("init", check=False)
    assert done.returncode == 1 and "add hooks" in done.stdout and "--yes" in done.stderr
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("machine", "log", "cure"),
    [
        (Machine("Darwin", "arm64", "14.6"), "", "needs macOS 15"),
        (Machine("Darwin", "x86_64", "15.1"), "", "Rosetta"),
        (Machine("Darwin", "arm64", "26.0"), "Library not loaded: libomp.dylib", "brew install"),
        (Machine("Linux", "x86_64", "2.31"), "", "glibc 2.35"),
        (Machine("Linux", "x86_64", ""), "", "with glibc"),
        (Machine("Linux", "aarch64", "2.36"), "libgomp.so.1: cannot open shared object", "apt-get install libgomp1"),
        (Machine("Windows", "AMD64", ""), "", "WSL"),
    ],
)
def test_a_machine_that_cannot_run_the_database_gets_its_remedy(machine, log, cure):
    assert cure in remedy(machine, log)


def test_whether_recording_needs_permission_follows_the_settings(settings):
    assert not installer.asks_before_recording()
    installer.register(Home())
    assert installer.asks_before_recording()
    installer.pre_allow(Home())
    assert not installer.asks_before_recording()
