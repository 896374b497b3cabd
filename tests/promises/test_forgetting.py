"""`forget` takes all of it, and nothing else."""

from dataclasses import replace

import pytest
from support import marked_memory
from support.history import START, session
from support.marked_memory import marked_files, marked_records

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.messages import Action
from soulgraph.graph import actions
from soulgraph.store import erasures
from soulgraph.store.cached import Cached


@pytest.mark.parametrize("how", [{"query": "ZORBLAT"}, {"project": "bank"}])
def test_no_stored_field_and_no_written_file_keeps_forgotten_words(open_app, model, scratch, how):
    app = marked_memory.open_on(open_app, model)
    _, bank = marked_memory.build(app, scratch)
    shop = app.texts(project="shop"), actions.of_session(app.store.graph, "cart")
    assert marked_files(claude_dir()) and marked_files(scratch / "profile")

    app.ask("forget", **how, confirm=True)
    assert app.ask("purge")["renewed"] and (claude_dir() / "agents/twin.md").exists()
    assert marked_records(app.store) == []
    assert marked_files(scratch) == [str(bank / "CLAUDE.md")]  # which is the person's own
    assert (app.texts(project="shop"), actions.of_session(app.store.graph, "cart")) == shop

    app = marked_memory.open_on(open_app, model)
    (bank / "CLAUDE.md").unlink()
    for op in ("reflect", "model_run", "soul_sync", "refresh_snapshot"):
        app.ask(op)
    assert marked_records(app.store) == [] and marked_files(scratch) == []


def test_a_profile_file_that_the_person_edited_is_named_and_one_they_deleted_stays_deleted(app):
    app.store.add(session("s", "a regret", "Noted.", "Add a cart page"))
    app.ask("profile", claude=claude_dir(), zone="UTC", install=True)
    edited, deleted = app.store.home.root / "profile/PROFILE.md", claude_dir() / "agents/twin.md"
    edited.write_text("Mine: a regret")
    deleted.unlink()
    app.ask("forget", query="regret", confirm=True)
    assert app.ask("purge")["edited"] == [str(edited)]
    assert edited.read_text() == "Mine: a regret" and not deleted.exists()
    assert app.ask("purge") == {"renewed": [], "edited": []}


def test_files_installed_without_a_record_are_renewed_too(app):
    app.store.add(session("s", "a regret"))
    app.ask("profile", claude=claude_dir(), zone="UTC", install=True)
    (app.store.home.root / "profiles.json").unlink()
    app.ask("forget", query="regret", confirm=True)
    assert str(claude_dir() / "agents/twin.md") in app.ask("purge")["renewed"]


def test_words_in_a_branch_folder_or_speaker_are_taken_out_and_the_message_stays(app):
    (said,) = session("s", "Add the export")
    app.store.add([replace(said, branch="feature/zorblat", cwd="/work/zorblat", speaker="Zorblat support")])
    assert app.ask("forget", query="zorblat", confirm=True)["counts"] == {"episodes": 0, "actions": 0, "details": 1}
    assert app.texts() == ["Add the export"] and marked_records(app.store) == []


@pytest.mark.parametrize("words", ["candidate", "episode", "messages", "prompt", "3f2a", "Session"])
def test_soulgraphs_own_words_and_ids_match_nothing(app, words):
    app.store.add(
        session(marked_memory.SHARED_SESSION, "Add a page", "Added.", "No, never use npm, use pnpm.", "Right.")
    )
    app.ask("reflect")
    assert app.ask("principles") and not any(app.ask("forget", query=words)["counts"].values())


def test_a_project_that_has_the_words_in_its_name_is_pointed_out(app):
    app.store.add(session("s", "Add the export", project="zorblat-bank"))
    assert app.ask("forget", query="zorblat", confirm=True)["named_projects"] == ["zorblat-bank"]


def test_a_prompt_takes_along_what_the_agent_said_and_did_in_its_words(app):
    said = session(
        "s",
        *("the export button is too wide on phones", "It now shrinks to its label."),
        *("the reporting replica listens on port 6644", "Noted: port 6644."),
        *("add a footer", "Added. Earlier you said that the reporting replica listens on 6644."),
        *("what is a port?", "A number that names a service."),
    )
    commands = ("psql -p 6644", "git status")
    app.store.add(said, [Action(one, "s", said[2].at + 1, "Bash", command=one) for one in commands])
    app.ask("forget", id=said[2].id, confirm=True)
    assert app.texts() == [said[n].text for n in (0, 1, 4, 6, 7)]
    assert [one.command for one in actions.of_session(app.store.graph, "s")] == ["git status"]


def test_a_reply_that_stays_answers_no_other_prompt(app):
    said = session(
        "s", "the export button is too wide", "It now shrinks.", "call Zorblat", "The replica is behind a pooler."
    )
    app.store.add(said)
    app.ask("forget", query="zorblat", confirm=True)
    app.store.add([replace(said[0], key="late", at=START - 60, text="a message that arrives late")])
    assert app.ask("fetch", id=said[3].id)["before"] == []
    assert "export button" not in app.ask("recall", query="is the replica behind a pooler?", project="shop")["context"]


def test_a_session_of_the_same_name_in_another_project_stays(app):
    shop, blog = session("s1", "in the shop"), session("s1", "in the blog", project="blog", day=1)
    app.store.add(shop + blog, [Action(one.text, "s1", one.at + 1, "Bash", command=one.text) for one in shop + blog])
    with pytest.raises(SoulgraphError, match="blog, shop. Add --project"):
        app.ask("forget", session="s1", confirm=True)
    assert app.ask("forget", session="s1", beside=blog[0].id)["items"][0]["text"] == "in the blog"
    app.ask("forget", session="s1", project="shop", confirm=True)
    assert app.texts() == [one.command for one in actions.of_session(app.store.graph, "s1")] == ["in the blog"]
    assert len(app.ask("projects")) == 2


def test_an_agents_session_is_forgotten_whole_although_it_changed_projects(app):
    name = marked_memory.SHARED_SESSION
    app.store.add(session(name, "in the shop") + session(name, "in the blog", project="blog", day=1))
    assert app.ask("forget", session=name, confirm=True)["counts"]["episodes"] == 2


def test_a_forgotten_project_that_goes_on_is_still_isolated(app):
    app.store.add(session("a", "the ledger closes in March", project="bank"))
    app.ask("isolate", project="bank")
    app.ask("forget", project="bank", confirm=True)
    app.store.add(session("b", "the ledger opens in April", project="bank", day=1))
    assert app.texts() == ["the ledger opens in April"]
    assert app.ask("search", query="ledger", for_agent=True)["results"] == []


def test_a_request_that_is_sent_again_after_a_kill_says_what_it_forgot(open_app, monkeypatch):
    app = open_app()
    app.store.add(session("s", "a regret", "Noted."))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(erasures, "erase_traces", lambda *_: 1 / 0)
        app.ask("forget", query="regret", confirm=True, request="first")
    app = open_app()
    assert app.ask("forget", query="regret", confirm=True, request="first")["counts"]["episodes"] == 1
    assert app.ask("forget", query="regret", confirm=True, request="second")["counts"]["episodes"] == 0


def test_a_cache_that_was_being_made_during_a_forget_is_not_kept(store):
    class Interrupted(Cached):
        def __init__(self, store):
            made.append(self)
            if len(made) == 1:
                store.reload()

    made = []
    assert store.cached(Interrupted) is store.cached(Interrupted) is made[1]
