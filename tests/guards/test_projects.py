"""Rules, guards and isolation follow a repository: into its submodules, through a move, and through a merge."""

import shutil
from dataclasses import asdict, replace

import pytest
from support import read
from support.history import session, write_messages
from support.product import eventually
from support.shop import Shop, git

from soulgraph.core.messages import Place
from soulgraph.core.places import locate
from soulgraph.graph import episodes
from soulgraph.reflection.principles import verdicts

RULE = "Write commit subjects in the imperative"


def repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", f"start {folder.name}")
    return folder


@pytest.fixture
def shop(app, scratch):
    shop = Shop(app, scratch / "shop")
    git(shop.root, "commit", "--allow-empty", "-m", "first")
    shop.write("Never force push", "Never edit theme/dist/")
    for words in ("force push", "dist"):
        app.ask("accept_guard", principle=shop.principle(words).id)
    shop.id = app.store.projects.named("shop").id
    verdicts.add(app.store, RULE, origin="person", project_id=shop.id)
    return shop


def holds(shop, folder):
    """Whether the shop's principle reaches a session there, and whether its guard does."""
    start = shop.app.context("SessionStart", session_id="next", cwd=str(folder), source="startup")
    return RULE in start, shop.decision("git push --force", cwd=str(folder)) == "deny"


def add_submodule(shop):
    source = repository(shop.root.parent / "source")
    git(shop.root, "-c", "protocol.file.allow=always", "submodule", "add", source, "theme")


@pytest.mark.parametrize("kind", ["submodule", "submodule that is a project already", "nested"])
def test_the_outer_projects_rules_hold_in_an_inner_repository(shop, scratch, kind):
    theme = shop.root / "theme"
    repository(theme) if kind == "nested" else add_submodule(shop)
    if "already" in kind:
        shop.app.store.projects.resolve(Place("theme", str(theme), is_root=True))
    (theme / "CLAUDE.md").write_text("- Never use npm\n")
    shop.app.send("adopt_rules", cwd=str(theme))
    for guard in shop.app.ask("guards"):
        if "npm" in guard["rule"]:
            shop.app.ask("accept_guard", principle=guard["id"])
    git(theme, "worktree", "add", scratch / "tree")
    assert holds(shop, theme) == holds(shop, scratch / "tree") == (True, True)
    assert shop.edit("theme/dist/a.css", cwd=str(theme))["permissionDecision"] == "deny"
    assert (shop.decision("npm i", cwd=str(theme)), shop.decision("npm i")) == ("deny", None)
    assert (shop.app.store.projects.id_at(locate(str(theme))) == shop.id) == (kind == "submodule")


def test_a_moved_repository_is_the_same_project(shop, scratch, open_app):
    shop.app.ask("isolate", project="shop")
    (scratch / "work").mkdir()
    shop.root = shop.root.rename(scratch / "work/storefront")
    shop.app = open_app()
    assert holds(shop, shop.root) == (True, True)
    shop.write("Never edit theme/dist/")
    assert holds(shop, shop.root) == (True, False)
    (project,) = shop.app.ask("projects")
    assert (project["id"], project["name"], project["isolated"]) == (shop.id, "storefront", True)
    assert project["paths"][0] == str(shop.root)
    assert shop.app.store.projects.named("shop").id == shop.id


def test_copies_and_namesakes_are_other_projects(shop, scratch):
    shutil.copytree(shop.root, scratch / "copy")
    git(scratch, "clone", shop.root, "clone")
    others = [scratch / "copy", scratch / "clone", repository(scratch / "other/shop")]
    shop.root.rename(scratch / "storefront")
    assert [holds(shop, folder) for folder in others] == [(False, False)] * 3


@pytest.mark.parametrize("first", ["shop", "storefront"])
def test_a_new_repository_in_the_old_folder_is_another_project(shop, scratch, first):
    moved = shop.root.rename(scratch / "storefront")
    repository(shop.root)
    (shop.root / "CLAUDE.md").write_text("- Never use yarn\n")
    for name in (first, "shop", "storefront"):
        shop.app.send("adopt_rules", cwd=str(scratch / name))
    assert (holds(shop, shop.root), holds(shop, moved)) == ((False, False), (True, True))
    assert shop.principle("yarn").project_id == shop.app.store.projects.named("shop").id != shop.id


def test_a_restored_backup_is_the_same_project(shop, scratch):
    shutil.copytree(shop.root, scratch / "backup")
    shutil.rmtree(shop.root)
    (scratch / "backup").rename(shop.root)
    assert holds(shop, shop.root) == (True, True)


def test_a_project_known_only_by_its_path_can_move_once_a_daemon_has_run(product, scratch):
    shop = repository(scratch / "shop")
    (message,) = session("s", "hello", project=Place("shop", str(shop), is_root=True))
    product.call("add", messages=[asdict(message)])
    product.run("principles", "add", RULE, "--project", "shop")
    product.stop()
    eventually(lambda: "checkout:" in product.call("dump", name="all", offset=0))
    moved = shop.rename(scratch / "storefront")
    assert RULE in str(product.hook("SessionStart", session_id="next", cwd=str(moved), source="startup"))


EARLY = session("s", "We decided to use MySQL for the orders database.", "Noted.")
LATE = session("t", "We decided to switch from MySQL to Postgres for the orders database.", "Noted.", day=2)


@pytest.fixture
def pair(shop, scratch):
    """The shop, and a copy of it that is a project of its own. The session `s` is in both."""
    shutil.copytree(shop.root, scratch / "store")
    old, new = locate(str(shop.root)), locate(str(scratch / "store"))
    shop.said = [replace(EARLY[0], place=old), *(replace(one, place=new) for one in (EARLY[1], *LATE))]
    shop.app.store.add(shop.said)
    shop.app.send("adopt_rules")
    read.rule(shop.app.store, shop.said[0], "Name the database")
    read.knowledge(shop.app.store, shop.said[0], "fact", "The orders database runs on the host db1")
    verdicts.reject(shop.app.store, verdicts.add(shop.app.store, "Use tabs", origin="person", project_id=shop.id).id)
    shop.app.ask("isolate", project="shop")
    return shop


def assert_merged(pair):
    app = pair.app
    (project,) = app.ask("projects")
    assert (project["name"], project["isolated"], len(project["paths"])) == ("store", True, 2)
    assert app.ask("dump", name="all", offset=0).count(pair.id) == 1  # as an alias
    assert holds(pair, pair.root) == holds(pair, pair.root.with_name("store")) == (True, True)
    assert [one["project"] for one in app.ask("search", query="db1", kind="fact")["results"]] == ["store"]
    assert sorted((one["text"], one["status"]) for one in app.ask("principles", project="store")) == [
        ("Name the database", "mature"),
        ("Never edit theme/dist/", "rule"),
        ("Never force push", "rule"),
        ("Use tabs", "rejected"),
        (RULE, "rule"),
    ]
    history = app.ask("decisions", project="store", history=True)
    assert {"Postgres" in one["text"]: bool(one["invalid_at"]) for one in history} == {False: True, True: False}
    assert pair.said[0].id in [one["id"] for one in app.ask("search", query="MySQL", project="store")["results"]]
    assert [one["session"] for one in episodes.sessions(app.store.graph)] == ["s", "t"]
    (first,) = episodes.by_id(app.store.graph, [pair.said[0].id])
    assert [one.id for one in episodes.around(app.store.graph, first, 1, 1)] == [one.id for one in pair.said[:2]]


def test_a_merge_moves_everything_and_later_imports_double_nothing(pair, scratch):
    (scratch / "before.jsonl").write_text(pair.app.ask("dump", name="all", offset=0))
    assert pair.app.ask("merge_projects", source="shop", target="store")["counts"]["episodes"] == 1
    assert len(pair.app.ask("projects")) == 2
    for _ in range(2):
        pair.app.ask("merge_projects", source="shop", target="store", confirm=True)
        assert_merged(pair)
    pair.app.store.add(pair.said)
    pair.app.send("adopt_rules")
    pair.app.ask("import", paths=[str(scratch / "before.jsonl")], wait=False)
    pair.app.send("reflect")
    assert_merged(pair)


def test_a_merged_rule_follows_the_remaining_projects_file(pair, scratch):
    shutil.rmtree(pair.root)
    pair.app.ask("merge_projects", source="shop", target="store", confirm=True)
    pair.root = scratch / "store"
    pair.write("Do not force push.")
    assert pair.principle("force push").text == "Do not force push." and holds(pair, pair.root) == (True, True)
    pair.write()
    assert holds(pair, pair.root) == (True, False)


@pytest.mark.parametrize("writes", [1, 2, 3, 5, 8, 12, 18])
def test_a_merge_that_is_cut_short_is_finished_by_the_next_daemon(pair, open_app, writes):
    query, left = pair.app.store.graph.query, iter(range(writes))

    def dying(cypher, /, **params):
        if any(word in cypher for word in ("SET ", "DELETE ", "MERGE ")) and next(left, None) is None:
            raise KeyboardInterrupt
        return query(cypher, **params)

    pair.app.store.graph.query = dying
    with pytest.raises(KeyboardInterrupt):
        pair.app.ask("merge_projects", source="shop", target="store", confirm=True)
    pair.app = open_app()
    assert pair.id in pair.app.store.projects.isolated()
    pair.app.send("reflect")
    assert_merged(pair)


def test_the_command_previews_and_asks(product, scratch):
    said = [*session("s", "one", project="shop"), *session("t", "two", project="store")]
    product.run("import", write_messages(scratch / "a.jsonl", said))
    refused = product.run("projects", "merge", "shop", "store", check=False)
    assert refused.returncode and "would move 1 episode, 1 session" in refused.stderr and "--yes" in refused.stderr
    assert "No project is called" in product.run("projects", "merge", "shop", "x", "--yes", check=False).stderr
    assert product.ask("projects", "merge", "shop", "store", "--yes")["merged"]
    more = write_messages(scratch / "b.jsonl", [*said, *session("u", "three", project="shop")])
    assert product.ask("import", more)["episodes"] == 1
    assert [one["project"] for one in product.ask("episodes")] == ["store"] * 3
