"""What becomes of shared files in a colleague's memory."""

import shutil

import pytest
from support.shop import Shop, git

from soulgraph.recall.principles import session_start_block
from soulgraph.teams import FOLDER, block
from soulgraph.teams.rule_format import SharedRule

PNPM = "Use pnpm, not npm."
GUARD = "guard:\n  command: npm install"


class Team(Shop):
    def put(self, text=PNPM, front=GUARD, name="pnpm"):
        (self.root / FOLDER).mkdir(exist_ok=True)
        (self.root / FOLDER / f"{name}.md").write_text(f"---\n{front}\n---\n{text}\n")
        self.sync()

    def sync(self):
        self.app.send("adopt_rules", cwd=str(self.root))

    def accept(self):
        self.app.ask("accept_guard", principle=self.principle(PNPM).id)

    def states(self):
        return [guard["state"] for guard in self.app.ask("guards")]

    def notice(self, **fields):
        return self.app.hook("UserPromptSubmit", **self.common | fields, prompt="hello").get("systemMessage", "")


@pytest.fixture
def shop(app, scratch):
    shop = Team(app, scratch / "shop")
    shop.put()
    return shop


def test_every_change_waits_and_the_accepted_version_holds_when_it_returns(shop, open_app):
    assert shop.decision("npm install") is None
    assert not shop.notice(entrypoint="sdk-cli") and "soulgraph guards" in shop.notice()
    assert shop.app.ask("guards")[0]["file"] == f"{FOLDER}/pnpm.md"
    shop.app = open_app()
    shop.sync()
    assert not shop.notice(session_id="next")
    shop.accept()
    for change, states in [
        ({"front": "guard:\n  command: npm"}, ["proposed"]),
        ({"front": f"directory: web\n{GUARD}"}, ["proposed"]),
        ({"text": "Use pnpm, never npm."}, ["proposed"]),
        ({"front": ""}, []),
    ]:
        shop.put(**change)
        assert (shop.states(), shop.decision("cd web && npm install")) == (states, None)
        assert bool(shop.notice()) == bool(states)
        shop.put(f"{PNPM}\n\nA note changes nothing.")
        assert shop.decision("npm install") == "deny" and not shop.notice()

    git(shop.root, "commit", "--allow-empty", "-m", "before the rule")
    git(shop.root, "add", ".")
    git(shop.root, "commit", "-m", "rule")
    git(shop.root, "worktree", "add", "--detach", tree := shop.root.parent / "tree", "HEAD~")
    shop.app.send("adopt_rules", cwd=str(tree))
    assert shop.decision("npm install", cwd=str(tree)) == "deny"
    git(shop.root, "checkout", "HEAD~")
    shop.sync()
    shop.app.ask("reflect")
    assert [one["status"] for one in shop.app.ask("principles")] == ["deprecated"]
    assert shop.decision("npm install") is None
    git(shop.root, "checkout", "main")
    shop.sync()
    assert shop.decision("npm install") == "deny"


def test_a_broken_file_is_told_and_keeps_its_rule(shop):
    shop.accept()
    shop.put(front="guard:\n  command: 'npm")
    shop.put("Keep it short.", "", "short")
    assert f"{FOLDER}/pnpm.md:3: " in shop.notice() and not shop.notice()
    assert shop.decision("npm install") == "deny" and shop.principle("short")


def test_a_rule_is_adopted_once_and_given_only_to_an_agent_that_lacks_it(shop):
    def given(*files):
        return PNPM in session_start_block(shop.app.store, shop.principle(PNPM).project_id, None, files)

    assert given() and given("AGENTS.md")
    (shop.root / "CLAUDE.md").write_bytes(block.updated("", f"- {PNPM}\n".encode(), [SharedRule(PNPM)]))
    shop.sync()
    assert not given() and given("AGENTS.md")
    assert PNPM not in shop.app.context("SessionStart", **shop.common, source="startup")
    assert len(shop.app.ask("principles")) == 1


def test_a_rule_that_the_person_has_is_not_doubled(shop):
    own = shop.app.ask("add_principle", text="Never force push")
    shop.app.ask("accept_guard", principle=own["id"])
    form = next(guard["guard"] for guard in shop.app.ask("guards") if guard["id"] == own["id"])
    shop.put("Never force push", f"guard:\n  {form}", "force")
    assert shop.principle("force").id == own["id"]


def test_rejecting_and_forgetting_outlast_the_file(shop):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    shop.put(f"Never use the token {token}", "", "token")
    shop.put("Never log it", f"guard:\n  text: {token}", "log")
    assert token not in str(shop.app.ask("principles") + shop.app.ask("guards"))
    shop.app.ask("forget", id=shop.principle("token").id, confirm=True)
    shop.app.ask("judge_principle", id=shop.principle(PNPM).id, verdict="reject")
    shop.put("Always use pnpm.")
    assert [one["status"] for one in shop.app.ask("principles")] == ["rejected"] and not shop.states()


def test_of_two_clones_the_one_that_changed_last_counts(shop, scratch):
    git(shop.root, "remote", "add", "origin", "git@example.com:acme/shop.git")
    shop.root = shutil.copytree(shop.root, scratch / "first")
    second = shutil.copytree(shop.root, scratch / "second")
    shutil.rmtree(scratch / "shop")
    shop.sync()
    shop.root = second
    shop.put("Always use pnpm.")
    shop.sync()
    assert [one["text"] for one in shop.app.ask("principles", project=shop.principle("Always").project_id)] == [
        "Always use pnpm."
    ]


def test_the_agent_needs_the_person_to_share_or_to_change_a_file(shop):
    for command in ("soulgraph share --all --yes", f"rm {FOLDER}/pnpm.md", "soulgraph guards accept 1234 -y"):
        assert shop.decision(command) == "ask"
    assert shop.edit(f"{FOLDER}/pnpm.md")["permissionDecision"] == "ask"
    assert shop.decision("soulgraph check") is shop.decision("soulgraph share --dry-run") is None
