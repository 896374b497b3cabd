"""`soulgraph share`, on the daemon's insides."""

import json

import pytest
from click.testing import CliRunner
from support.history import session
from support.shop import Shop, git

from soulgraph.cli.main import cli
from soulgraph.daemon.client import Client
from soulgraph.reflection.principles import verdicts
from soulgraph.teams import FOLDER, block

PNPM = "Use pnpm, not npm."
FILE = f"{FOLDER}/use-pnpm-not-npm.md"


class Sharer(Shop):
    def add(self, text, guard=None, **scope):
        added = self.app.ask("add_principle", text=text, **{"project": "shop"} | scope)["id"]
        if guard:
            self.app.ask("accept_guard", principle=added, form=guard)
        return added

    def share(self, *args, fails=False):
        done = CliRunner().invoke(cli, ["share", *args], catch_exceptions=False)
        assert bool(done.exit_code) == fails, done.output
        return json.loads(done.stdout) if "--json" in args else done.output

    def files(self):
        paths = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {str(path.relative_to(self.root)): path.is_file() and path.read_bytes() for path in paths}

    def rewrite(self, name, old, new):
        (self.root / name).write_text((self.root / name).read_text().replace(old, new))
        self.app.send("adopt_rules", cwd=str(self.root))


@pytest.fixture
def shop(app, scratch, monkeypatch):
    shop = Sharer(app, scratch / "shop")
    shop.write("Keep functions short")
    monkeypatch.chdir(shop.root)
    monkeypatch.setattr(Client, "send", lambda _, op, /, **args: shop.app.ask(op, **args))
    return shop


def test_sharing_previews_follows_the_principles_and_can_be_undone(shop):
    (shop.root / "AGENTS.md").write_bytes(b"\xef\xbb\xbf# Ours\r\nNo final newline")
    (shop.root / "AGENTS.md").chmod(0o664)
    pnpm, tabs = shop.add(PNPM, "command: npm"), shop.add("Indent with tabs.", directory="web")
    before = shop.files()
    assert f"{pnpm}  {PNPM} (with its guard)" in shop.share()
    assert f"+{PNPM}" in shop.share(pnpm, "--dry-run") and "--yes" in shop.share(pnpm, fails=True)
    assert shop.files() == before

    result = shop.share(pnpm[:6], "--yes", "--json")
    assert [(one["file"], one["action"]) for one in result["changes"]] == [
        (FILE, "create"),
        ("AGENTS.md", "update"),
        ("CLAUDE.md", "update"),
    ]
    with_one = shop.files()
    assert shop.principle(PNPM).id == pnpm and shop.decision("npm i") == "deny"
    shop.share(tabs, "--yes")
    assert b"- In web/: Indent with tabs.\r\n" in shop.files()["AGENTS.md"]
    assert PNPM not in shop.app.context("SessionStart", **shop.common, source="startup")
    shop.share("--remove", tabs, "--yes")
    assert shop.files() == with_one and "Nothing to change" in shop.share(pnpm)

    shop.app.ask("lift_guard", principle=pnpm)
    assert "Nothing to change" in shop.share()
    shop.app.ask("edit_principle", id=pnpm, text="Install with pnpm.")
    shop.app.ask("accept_guard", principle=pnpm, form="command: yarn")
    assert "Install with pnpm." in shop.app.context("SessionStart", **shop.common, source="startup")
    shop.share("--yes")
    assert b"command: yarn" in shop.files()[FILE] and b"Install with pnpm." in shop.files()["CLAUDE.md"]
    shop.app.ask("judge_principle", id=pnpm, verdict="retire")
    shop.share("--yes")
    assert shop.files() == before and not any(one.shared for one in verdicts.listed(shop.app.store))

    shop.add("A rule for every project.", project=None)
    assert len(shop.share("--all", "--yes", "--json")["shared"]) == 2
    shop.share("--remove", "--all", "--yes")
    assert shop.files() == before and (shop.root / "AGENTS.md").stat().st_mode & 0o777 == 0o664


def test_a_colleagues_change_is_kept_and_waits(shop):
    shop.share(own := shop.add(PNPM, "command: npm"), "--yes")
    shop.rewrite(FILE, "command: npm", "command: yarn")
    assert (shop.decision("npm i"), shop.decision("yarn")) == ("deny", None)
    (theirs,) = (guard["id"] for guard in shop.app.ask("guards") if guard["state"] == "proposed")
    shop.app.ask("judge_principle", id=own, verdict="retire")
    assert "Nothing to change" in shop.share() + shop.share(theirs)

    shop.app.ask("accept_guard", principle=theirs, form="command: bun")
    shop.share(theirs, "--yes")
    assert b"command: bun" in shop.files()[FILE] and shop.decision("bun i") == "deny"


def test_the_same_id_in_another_memory_is_not_ones_own(shop, open_app, scratch, monkeypatch):
    shop.write(PNPM)
    shop.app.ask("accept_guard", principle=(own := shop.principle(PNPM).id))
    shop.share(own, "--yes")
    exported = CliRunner().invoke(cli, ["export", str(scratch / "memory.jsonl")])
    assert exported.exit_code == 0, exported.output

    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "colleague"))
    shop.app = open_app()
    assert "Nothing to change" in shop.share() and shop.principle(PNPM).file == FILE

    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "restored"))
    shop.app = open_app()
    assert CliRunner().invoke(cli, ["import", str(scratch / "memory.jsonl")]).exit_code == 0
    shop.write("Keep functions short")
    assert [one["action"] for one in shop.share("--yes", "--json")["changes"]] == ["delete"]


def test_nothing_private_is_written_unless_asked(shop, scratch):
    said = f"no, use pnpm in {scratch}/shop"
    shop.app.store.add([*session("a", said, "OK."), *session("b", "pnpm for the bank too", "OK.", project="bank")])
    episodes = shop.app.ask("episodes")
    rule = shop.add(PNPM, project=None)
    verdicts.attach(shop.app.store, rule, [one["id"] for one in episodes])
    assert "no, use" not in shop.share(rule, "--yes")
    shop.share(rule, "--quotes", "--yes")
    assert shop.files()[FILE].endswith(f"{PNPM}\n\n> no, use pnpm in ~/shop\n".encode())

    path = shop.add("Never edit /Users/kim/notes", project=None)
    secret = shop.add("Never paste it", "text: ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8", project=None)
    assert "/Users/kim" in shop.share(path, "--yes", fails=True)
    assert "secret" in shop.share(secret, "--yes", "--private-paths", fails=True)
    assert "does not hold in this project" in shop.share(shop.add("Round down.", project="bank"), fails=True)
    assert f"+++ b/{FOLDER}/never-edit-notes.md" in shop.share(path, "--yes", "--private-paths")


def test_links_damaged_blocks_and_broken_files(shop, scratch):
    (outside := scratch / "outside.md").write_text("Mine\n")
    (shop.root / "AGENTS.md").symlink_to(outside)
    rule = shop.add(PNPM)
    assert shop.share(rule, "--yes", "--json")["left_alone"] == ["AGENTS.md"] and outside.read_text() == "Mine\n"

    (shop.root / "AGENTS.md").unlink()
    (shop.root / "AGENTS.md").symlink_to("CLAUDE.md")
    (shop.root / FOLDER / "bad.md").write_text("---\nformat: 1\ncolour: red\n---\nRule")
    assert f"{FOLDER}/bad.md:3: " in shop.share(shop.add("Use pnpm, not npm!"), "--yes")
    assert (shop.root / "AGENTS.md").is_symlink() and shop.files()["CLAUDE.md"].count(b"- Use pnpm") == 2
    assert shop.share("--remove", "bad", "--yes", "--json")["changes"][0]["file"] == f"{FOLDER}/bad.md"

    shop.rewrite("CLAUDE.md", block.END, "")
    before = shop.files()
    assert "CLAUDE.md:3: " in shop.share("--remove", "--all", "--yes", fails=True) and shop.files() == before


def test_in_a_worktree_it_writes_there(shop, scratch, monkeypatch):
    git(shop.root, "commit", "--allow-empty", "-m", "first")
    git(shop.root, "worktree", "add", scratch / "tree")
    monkeypatch.chdir(scratch / "tree")
    shop.share(shop.add(PNPM), "--yes")
    assert (scratch / "tree" / FILE).exists() and (scratch / "tree/AGENTS.md").exists() and FILE not in shop.files()


def test_the_real_client_gets_a_rule_once(shop, claude):
    shop.share(shop.add("Read @notes.md at dawn."), "--yes")
    (shop.root / "notes.md").write_text("MARK_imported")
    (shop.root / "CLAUDE.md").rename(shop.root / "AGENTS.md")
    for claude_file, is_loaded in [(None, True), ("Mine", False), ("@AGENTS.md", True)]:
        if claude_file:
            (shop.root / "CLAUDE.md").write_text(claude_file)
        shop.app.send("adopt_rules", cwd=str(shop.root))
        claude.say("hello", cwd=shop.root)
        injected = shop.app.context("SessionStart", **shop.common, source="startup")
        assert ("at dawn" in claude.sent, "at dawn" in injected) == (is_loaded, not is_loaded)
        assert "MARK_imported" not in claude.sent
