"""The collector against the real store, and the commands against a real daemon."""

import json
import os
import time

import pytest
from ingest.kit import START, Claude, busy_claude, busy_codex, row, write
from support.product import eventually

from soulgraph.core.messages import Place
from soulgraph.graph import actions, episodes
from soulgraph.ingest import pauses
from soulgraph.protocol.calls import Call
from soulgraph.store import admission


def load(app, *paths, **options):
    return app.ask("import", paths=list(paths), wait=False, **options)


def listed(text, at=START, session="s1", **fields):
    return {"display": text, "timestamp": at * 1000, "project": "/gone/dev/shop", "sessionId": session} | fields


def test_this_devices_history_is_imported_once(app, scratch):
    write(scratch / ".claude/projects/-gone-dev-shop/s1.jsonl", busy_claude().records)
    write(scratch / ".claude/history.jsonl", [listed("add a cart"), listed("from a deleted session", session="s0")])
    write(scratch / ".codex/sessions/2026/03/01/rollout-1.jsonl", busy_codex().records)
    assert app.ask("import", paths=[])["episodes"] == 8 + 1 + 3
    assert app.store.index.pending == 0
    assert load(app, again=True)["episodes"] == 0
    assert [project.name for project in app.store.projects.all()] == ["shop"]
    assert [action.outcome for action in actions.of_session(app.store.graph, "s1")] == ["rejected", "ok", "ok", "ok"]


TWINS = {
    "a paste that the list holds": (
        listed("why? [Pasted text #1 +9 lines]", pastedContents={"1": {"content": "a log"}}),
        "why? a log",
    ),
    "a paste that it lacks": (listed("why? [Pasted text #1 +9 lines]"), "why? a log"),
    "nothing but a paste": (listed("[Pasted text #1 +9 lines]"), "a log"),
    "an image": (listed("[Image #1] why?"), "why?"),
}


@pytest.mark.parametrize("list_first", [True, False])
@pytest.mark.parametrize("case", TWINS)
def test_a_listed_prompt_merges_with_its_transcript_copy(app, scratch, case, list_first):
    entry, typed = TWINS[case]
    files = [write(scratch / "s1.jsonl", Claude().user(typed).records), write(scratch / "history.jsonl", [entry])]
    for file in reversed(files) if list_first else files:
        load(app, file)
    assert app.texts() == [typed]


@pytest.mark.parametrize("case", TWINS)
def test_forgetting_either_copy_marks_the_other(app, scratch, case):
    entry, typed = TWINS[case]
    files = [write(scratch / "s1.jsonl", Claude().user(typed).records), write(scratch / "history.jsonl", [entry])]
    for first, second in (files, files[::-1]):
        app.store.graph.query("MATCH (f:Forgotten) DELETE f")
        load(app, first, again=True)
        (episode,) = episodes.select(app.store.graph)
        app.store.remove([episode.id])
        app.store.graph.query("UNWIND $ids AS id CREATE (:Forgotten {uuid: id})", ids=admission.marks_of(episode))
        assert load(app, second, again=True)["episodes"] == 0


def test_a_list_without_sessions_merges_by_time(app, scratch):
    load(app, write(scratch / "s1.jsonl", Claude().user("go on").records))
    load(app, write(scratch / "history.jsonl", [listed("go on", at, None) for at in (START, START - 86400)]))
    assert [episode.at for episode in episodes.select(app.store.graph)] == [START - 86400, START]


def test_hooks_capture_a_session_its_subagents_and_a_late_reply(app, scratch):
    session = Claude().user("add a cart")
    path = write(scratch / "p/s1.jsonl", session.records)
    write(
        scratch / "p/s1/subagents/agent-a.jsonl",
        Claude(isSidechain=True, agentId="a", start=START + 5).reply("seen").records,
    )
    app.hook("Stop", transcript_path=str(path))
    app.send("capture_now")
    assert app.texts() == ["add a cart", "seen"]
    write(path, session.reply("Added").records)
    app.send("capture_now")
    assert app.texts() == ["add a cart", "Added", "seen"]


def test_a_section_that_was_edited_away_is_closed_and_can_come_back(app, scratch):
    def current(text, at):
        (scratch / "notes.md").write_text(text)
        os.utime(scratch / "notes.md", (at, at))
        load(app, scratch / "notes.md")
        return {e.text.split()[-1]: e.until for e in episodes.select(app.store.graph)}

    assert current("Deploy on Friday", START) == {"Friday": None}
    assert current("Deploy on Monday", START + 9) == {"Friday": START + 9, "Monday": None}
    assert current("Deploy on Friday", START + 20) == {"Friday": None, "Monday": START + 20}


def test_a_name_that_fits_two_projects_fails_that_file_alone(app, scratch):
    one, other = (app.store.projects.resolve(Place("api", f"/gone/dev/{owner}/api", is_root=True)) for owner in "ab")
    vague, exact = (write(scratch / f"{name}.jsonl", [row("1", name, project=name)]) for name in ("api", one.id))
    (error,) = load(app, vague, exact)["errors"]
    assert one.id in error and other.id in error and "api.jsonl" in error
    assert app.texts(project=one.id) == [one.id]


def test_which_project_a_folder_that_is_gone_belongs_to(store):
    def project(path, **fields):
        return store.projects.resolve(Place(path.rpartition("/")[2], path, **fields)).name

    for folder in ("/home/me", "/home/me/work"):
        project(folder)
    project("/home/me/work/shop", is_root=True, remotes=("git.example/team/shop",))
    assert project("/home/me/work/shop/web") == "shop"
    assert project("/home/me/work/shop/fonts", remotes=("git.example/team/fonts",)) == "fonts"
    assert project("/home/me/work/blog") == "blog"
    assert project("/home/me/notes") == "notes"
    assert project("/mnt/renamed", remotes=("git.example/team/shop",)) == "shop"
    project("/home/me/.codex/worktrees/1a/shop")
    assert len(store.projects.all()) == 6


def test_the_commands_and_a_daemon_that_catches_up(product, scratch):
    good = write(scratch / "good.jsonl", [row("1", "kept")])
    (scratch / "junk.jsonl").write_text("junk")
    done = product.run("import", "junk.jsonl", good.name, "--json", check=False)
    assert (done.returncode, json.loads(done.stdout)["episodes"]) == (1, 1)
    assert "junk.jsonl" in done.stderr and "Traceback" not in done.stderr

    session = Claude().user("before")
    path = write(scratch / "s1.jsonl", session.records)
    product.hook("Stop", transcript_path=str(path))
    eventually(lambda: product.call("status")["episodes"] == 2)
    product.run("pause")
    assert product.call("status")["paused_since"]
    product.stop()
    session.user("during", timestamp=time.time())
    product.run("resume")
    write(path, session.user("after", timestamp=time.time()).records)
    eventually(lambda: product.call("status")["episodes"] > 2)
    assert sorted(episode["text"] for episode in product.call("episodes")) == ["after", "before", "kept"]


def test_a_prompt_that_may_not_be_kept_never_reaches_the_store(open_app, monkeypatch):
    app, heard = open_app({"ingest.exclude": ["secret"]}), []
    monkeypatch.setattr(app.device, "call", Call(lambda op, **arguments: heard.append(arguments) or []))
    for project in ("secret", "shop"):
        app.hook("UserPromptSubmit", cwd=f"/gone/dev/{project}", prompt=project)
    began_there = write(app.device.home.root / "s1.jsonl", Claude(cwd="/gone/dev/secret").user("one").records)
    app.hook("UserPromptSubmit", cwd="/gone/dev/shop", transcript_path=str(began_there), prompt="moved")
    pauses.pause(app.device.home, START)
    app.hook("UserPromptSubmit", cwd="/gone/dev/shop", prompt="paused")
    assert [call["event"].prompt for call in heard if "event" in call] == ["shop"]


def test_excluding_a_project_leaves_what_is_stored(open_app, scratch):
    session = Claude().user("before")
    load(open_app(), write(scratch / "s1.jsonl", session.records))
    app = open_app({"ingest.exclude": ["shop"]})
    load(app, write(scratch / "s1.jsonl", session.user("after").records))
    assert app.texts() == ["before"]


@pytest.mark.parametrize("why", ["paused", "excluded"])
def test_principles_and_saving_work_where_nothing_is_captured(open_app, why):
    app, cwd = open_app({"ingest.exclude": ["shop"] if why == "excluded" else []}), "/gone/dev/shop"
    if why == "paused":
        pauses.pause(app.device.home, START)
    app.ask("add_principle", text="Never write migrations by hand.")
    app.ask("save", text="Prices are in cents.", cwd=cwd)
    assert "migrations" in app.context("SessionStart", cwd=cwd, session_id="s1", source="startup")
    assert "Prices are in cents." in app.texts()


def test_an_export_that_is_cut_short_is_an_error(app, scratch):
    (error,) = load(app, write(scratch / "export.jsonl", [{"soulgraph_export": 1}]))["errors"]
    assert "cut short" in error
