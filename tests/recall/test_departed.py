"""What has left a repository, found with the real git."""

import json
import time
from contextlib import closing

import pytest
from support.history import DAY, START, session
from support.servers import TOKEN, http_server
from support.shop import git

from soulgraph.config.settings import load_settings, save_settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.core.places import locate
from soulgraph.daemon.app import App
from soulgraph.graph import transfer
from soulgraph.ingest import git as git_commands
from soulgraph.ingest import pauses
from soulgraph.ingest.repository_watch import RepositoryWatch
from soulgraph.protocol.calls import Call
from soulgraph.recall import departed

CART = "def load_cart():\n    return keep_totals()\n"
LONG = "".join(f"line {n}\n" for n in range(20))


class Repository:
    def __init__(self, app, root):
        self.app, self.root, self.day = app, root, 0
        root.mkdir()
        git(root, "init", "-b", "main")
        self.commit({"src/cart.py": CART, "src/totals.py": "def keep_totals(): ...\n", "src/old.py": LONG})
        app.store.add(session("s", "Add a cart.", project=locate(str(root))))

    def commit(self, files, root=None):
        """Write the files, or delete those that are None, a day after the last commit."""
        root, self.day = root or self.root, self.day + 1
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).unlink() if content is None else (root / name).write_text(content)
        git(root, "add", "-A")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GIT_COMMITTER_DATE", f"{int(START + self.day * DAY)} +0000")
            git(root, "commit", "-m", "A change")

    def note(self, text, said_at=START, as_of=None, root=None):
        self.app.device.repositories.look(str(root or self.root))
        store = self.app.store
        return departed.note(store, store.projects.id_at(locate(str(self.root))), text, said_at, as_of)

    def stored(self):
        return json.dumps([one for one in transfer.records(self.app.store.graph) if one.get("node") == ["Survey"]])


@pytest.fixture
def shop(app, scratch):
    return Repository(app, scratch / "shop")


@pytest.mark.parametrize("step_by_step", [False, True])
def test_renamed_files_and_removed_identifiers_are_named(shop, step_by_step):
    said = "In src/old.py, `load_cart` calls keep_totals."
    changes = [{"src/old.py": None, "src/mid.py": LONG}, {"src/mid.py": None, "src/new.py": LONG}, {"src/cart.py": ""}]
    for change in changes:
        if step_by_step:
            shop.note(said)
        shop.commit(change)
    assert shop.note(said) == "src/old.py is now src/new.py; `load_cart` has left the repository"
    assert (
        shop.note(f"see old.py and {shop.root}/src/mid.py") == "old.py is now src/new.py; src/mid.py is now src/new.py"
    )
    assert shop.note(said, as_of=START + 3 * DAY) == "src/old.py is now src/new.py"
    assert shop.note(said, said_at=START + 5 * DAY) == ""
    assert shop.note("src/old.py became src/new.py, unlike lib/old.py") == ""
    assert "load_cart" not in shop.stored() and "old.py" not in shop.stored()

    shop.commit({"src/new.py": None})
    assert shop.note(said) == "src/old.py, `load_cart` have left the repository"
    shop.commit({"src/old.py": "import load_cart\n"})
    assert shop.note(said) == ""


def test_a_name_that_another_file_still_has_is_not_gone(shop):
    shop.commit({"src/old.py": None, "lib/old.py": LONG, ".env": "A=1\n"})
    git(shop.root, "rm", "--cached", ".env")
    shop.commit({".gitignore": ".env\n"})
    assert shop.note("old.py reads .env") == ""
    assert shop.note("src/old.py") == "src/old.py is now lib/old.py"


def test_removed_commands_are_named(shop):
    def package(*scripts):
        return json.dumps({"scripts": dict.fromkeys(scripts, "true")}, indent=1)

    first = {
        "package.json": package("seed", "lint"),
        "Makefile": "ship sure:\n\ttrue\n",
        "justfile": "demo a:\n true\n",
    }
    shop.commit(first | {"bin/release": "#!/bin/sh\n"})
    shop.commit({"package.json": package(), "web/package.json": package("lint"), "Makefile": "all:\n", "justfile": ""})
    shop.commit({"bin/release": None})
    assert shop.note("Run pnpm run seed, npm run lint, `make ship` and `just demo x`.") == (
        "`pnpm run seed`, `make ship`, `just demo` have left the repository"
    )
    assert shop.note("make sure to run ./bin/release") == "bin/release has left the repository"


def test_what_the_branch_or_another_worktree_in_use_has_is_not_gone(shop, scratch):
    git(shop.root, "checkout", "-b", "lean")
    shop.commit({"src/cart.py": None})
    assert shop.note("load_cart")
    git(shop.root, "checkout", "main")
    assert not shop.note("load_cart in cart.py")

    git(shop.root, "worktree", "add", scratch / "lean", "lean")
    assert not shop.note("load_cart", root=scratch / "lean")
    shop.app.store.clock = lambda: time.time() + DAY
    assert shop.note("load_cart", root=scratch / "lean")
    assert not shop.note("load_cart")


def test_only_a_moved_head_is_surveyed_and_a_cut_answer_proves_nothing(shop, monkeypatch):
    shop.note("")
    run, asked = git_commands.run, []

    def cut_short(checkout, *words):
        asked.append(words[0])
        return git_commands.Output("", False) if words[0] == "grep" else run(checkout, *words)

    monkeypatch.setattr(git_commands, "run", cut_short)
    shop.note("")
    assert asked == ["rev-parse"]
    shop.commit({"src/cart.py": ""})
    assert shop.note("load_cart and keep_totals") == "" and "grep" in asked


def test_a_repositorys_settings_run_no_program(shop, scratch):
    shop.commit({"src/cart.py": "", ".gitattributes": "* diff=own\n"})
    program = scratch / "program"
    program.write_text(f"#!/bin/sh\ntouch {scratch}/ran\n")
    program.chmod(0o755)
    for name in ("diff.external", "diff.own.textconv", "diff.own.command", "core.fsmonitor", "core.pager"):
        git(shop.root, "config", name, program)
    git(shop.root, "config", "color.ui", "always")
    assert shop.note("load_cart") and not (scratch / "ran").exists()


def test_a_survey_follows_a_merge_and_goes_with_a_forget(shop):
    shop.commit({"src/old.py": None, "src/zorblat.py": LONG})
    shop.note("")
    shop.app.ask("forget", query="zorblat", confirm=True)
    assert shop.stored() == "[]"

    shop.note("")
    shop.app.store.add(session("other", "Hello.", project="store"))
    shop.app.ask("merge_projects", source="shop", target="store", confirm=True)
    assert departed.note(shop.app.store, shop.app.store.projects.id_of("store"), "src/old.py", START)
    shop.app.ask("forget", project="store", confirm=True)
    assert shop.stored() == "[]"


def test_an_excluded_project_and_a_pause_report_nothing(open_app, scratch, monkeypatch):
    root, looked = Repository(open_app(), scratch / "shop").root, []
    monkeypatch.setattr(RepositoryWatch, "look_later", lambda _, cwd: looked.append(cwd))
    open_app({"ingest.exclude": ["shop"]}).hook("SessionStart", session_id="s", cwd=str(root))
    app = open_app({"ingest.exclude": []})
    pauses.pause(app.store.home, time.time())
    app.hook("Stop", session_id="s", cwd=str(root))
    assert looked == []
    pauses.resume(app.store.home, time.time())
    app.hook("Stop", session_id="s", cwd=str(root))
    assert looked == [str(root)]


def test_a_connected_device_reports_to_its_server(shop, scratch):
    with http_server(shop.app.ask) as http:
        save_settings(home := Home(scratch / "device"), {"server.url": str(http.base_url), "server.token": TOKEN})
        with closing(App(home, load_settings(home))) as device:
            for change in ({"src/cart.py": ""}, {"src/old.py": None}):
                shop.commit(change)
                device.device.repositories.look(str(shop.root))
    note = departed.note(shop.app.store, shop.app.store.projects.id_of("shop"), "load_cart in old.py", START)
    assert note == "old.py, `load_cart` have left the repository"


def test_a_server_without_the_ops_is_no_failure(shop):
    def refuse(op, /, **_):
        raise SoulgraphError(f"The server does not offer {op!r} to devices.")

    RepositoryWatch(Call(refuse)).look(str(shop.root))


def test_a_memory_for_a_prompt_says_what_has_left(shop):
    said = "Totals are cached by `load_cart`, which is why an edited basket showed the old price."
    shop.app.store.add(session("t", said, project=locate(str(shop.root))))
    shop.app.store.embed_pending()
    shop.commit({"src/cart.py": ""})
    shop.app.device.repositories.look(str(shop.root))
    context = shop.app.ask("recall", query="why did an edited basket show the old price?", project="shop")["context"]
    assert f"{said} — SINCE THEN: `load_cart` has left the repository" in context
