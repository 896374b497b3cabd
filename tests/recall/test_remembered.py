"""Told facts, old solutions, the graph's edges, and feedback."""

import json
import socket
from dataclasses import replace

import pytest
from support import read
from support.history import session
from support.product import eventually

from soulgraph.core.ids import make_id
from soulgraph.core.paths import Home
from soulgraph.daemon.server import SocketServer
from soulgraph.graph import episodes
from soulgraph.recall import elsewhere, injection_log
from soulgraph.recall.feedback import Feedback
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.recall.search import Scope, search

from .test_injection import FACT, QUESTION, remember, say  # noqa: F401

TOLD = ("remember that the staging database is on port 5544", "Noted: staging listens on 5544.")
MOVED = ("oh, that staging database clashed with something, it's on 6439 these days", "Understood.")
NEEDS_PORT = "my sql client gets connection refused from the staging db"
PROBLEM = (
    "vite dies with ENOSPC: System limit for number of file watchers reached",
    "It is the inotify limit, not the disk. I raised `fs.inotify.max_user_watches` and the dev server starts.",
)


def recalled(app, prompt, project="shop"):
    return app.ask("recall", query=prompt, project=project)["context"]


def test_a_told_fact_comes_for_a_related_problem_and_not_for_other_work(app):
    remember(app, session("a", *TOLD))
    assert "5544" in recalled(app, NEEDS_PORT)
    assert recalled(app, "make the checkout button wider on phones") == ""


def test_a_corrected_fact_comes_with_the_current_value_first(app):
    other = ("the design files are in the shared Figma team now", "Noted.")
    remember(app, session("a", *TOLD), session("b", *MOVED, day=3), session("c", *other, day=5))
    for prompt in (NEEDS_PORT, "is staging still on port 5544?"):
        context = recalled(app, prompt)
        assert "6439" in context and "Figma" not in context
        assert all(line.index("6439") < line.index("5544") for line in context.split("\n") if "5544" in line)


def test_a_correction_that_was_rewound_corrects_nothing(app):
    moved = session("b", *MOVED, day=3)
    remember(app, session("a", *TOLD), moved)
    app.store.put(replace(one, abandoned=True) for one in episodes.by_id(app.store.graph, [one.id for one in moved]))
    context = recalled(app, "is staging still on port 5544?")
    assert "5544" in context and "6439" not in context


def test_a_fact_that_a_model_replaced_comes_after_its_successor(app):
    remember(app, session("a", "Let's use MySQL for the orders database.", "I set up MySQL with an orders schema."))
    remember(app, session("b", "We're switching from MySQL to PostgreSQL.", "Done.", day=9))
    app.ask("reflect")
    lines = [
        line for line in recalled(app, "how did we set up the MySQL orders schema?").split("\n") if "MySQL" in line
    ]
    assert lines and all("PostgreSQL" in line.partition("THIS REPLACED")[0] for line in lines)


@pytest.mark.parametrize("marked", [0, 1])
def test_a_mark_covers_the_exchange(app, marked):
    remember(app, session("a", *TOLD))
    app.ask("mark", id=make_id(f"shop/a/{marked}"), verdict="wrong")
    assert "5544" not in recalled(app, "which port does the staging database listen on?")
    app.ask("mark", id=make_id(f"shop/a/{marked}"), verdict="clear")
    assert "5544" in recalled(app, "which port does the staging database listen on?")


@pytest.mark.parametrize("hint", ["I'm sure we had this on another project", "what was the trick in recipes?"])
def test_a_solution_comes_from_the_project_that_a_prompt_points_to(app, hint):
    remember(app, session("a", *PROBLEM, project="recipes"))
    problem = "hot reload crashes and claims there is no space left"
    assert "max_user_watches" not in recalled(app, problem)
    assert "max_user_watches" in recalled(app, f"{problem}. {hint}")
    app.ask("isolate", project="recipes")
    assert "recipes" not in recalled(app, f"{problem}. {hint}")


def test_a_project_is_named_by_a_word_and_not_by_a_path(app):
    remember(app, session("a", *PROBLEM, project="recipes"))
    here = app.store.projects.id_of("shop")
    assert elsewhere.named_projects(app.store, "do it as in Recipes.", here) == [app.store.projects.id_of("recipes")]
    assert elsewhere.named_projects(app.store, "open src/recipes/list.py or recipes.json in shop", here) == []


def test_an_old_question_comes_only_with_its_answer(app):
    asked = [session(f"asked{n}", f"{QUESTION} It did so {n + 2} times, right?", day=n) for n in range(4)]
    remember(app, *asked, session("answered", "what makes the invoice queue duplicate invoices?", FACT))
    assert [one["text"] for one in app.ask("recall", query=QUESTION, project="shop")["results"]] == [FACT]


def test_only_a_known_correction_is_called_an_objection(app):
    claim = "Fixed the flaky checkout test: the race in the cart fixture is gone."
    remember(app, session("old", "have a look", claim, "good, though I'm still not sure why it passed before"))
    question = "did we fix the race in the flaky checkout test?"
    assert "the person replied" in recalled(app, question) and "OBJECTED" not in recalled(app, question)
    app.ask("mark_correction", id=make_id("shop/old/2"), is_correction=True)
    assert "THEN THE PERSON OBJECTED" in recalled(app, question)


def test_a_query_reaches_a_fact_through_its_evidence(app):
    talk = session("a", "why do customers get billed twice on busy days?", "That comes from the message broker.")
    remember(app, talk)
    fact = read.knowledge(app.store, talk[1], "fact", "RabbitMQ redelivers whatever is unacknowledged after 30 s.")
    app.store.embed_pending()

    def found(**options):
        return [one.item.id for one in search(app.store, "customers billed twice", Scope(), 3, **options)]

    assert fact.id in found() and fact.id not in found(without=["evidence"])


def test_the_distilled_item_is_given_in_place_of_its_turn(app):
    talk = session("a", f"Long story, I spent all morning on it. {FACT} Anyway, lunch.")
    remember(app, talk)
    fact = read.knowledge(app.store, talk[0], "fact", "RabbitMQ redelivery duplicated invoices in the invoice queue.")
    app.store.embed_pending()
    assert [one["id"] for one in app.ask("recall", query=QUESTION, project="shop")["results"]] == [fact.id]


def test_an_unsure_match_gives_one_line_that_points_to_search_once(open_app, say):  # noqa: F811
    prompt = "add a retry counter to the invoice queue for redelivered invoices"
    app = open_app({"principles.invitations": False})
    remember(app, session("old", FACT))
    best = app.ask("recall", query=prompt, project="shop", explain=True)["explanation"]["candidates"][0]["chance"]
    app = open_app({"recall.threshold": best * 1.2})
    context = say(app, prompt)
    assert "`search`" in context and make_id("shop/old/0")[:10] in context and "RabbitMQ" not in context
    assert say(app, prompt) == ""


def test_use_raises_a_memory_and_being_ignored_lowers_it(open_app, say, scratch):  # noqa: F811
    app = open_app()
    remember(app, session("old", FACT))

    def confidence():
        return app.ask("recall", query=QUESTION, project="shop", explain=True)["explanation"]["candidates"][0]["chance"]

    def turn(name, reply):
        assert FACT in say(app, QUESTION, name)
        app.hook("Stop", session_id=name, cwd=str(scratch / "shop"), last_assistant_message=reply)

    at_first = confidence()
    turn("one", "I could not tell why the invoice queue duplicated them.")
    turn("two", "It is probably the database.")
    ignored = confidence()
    turn("three", "RabbitMQ redelivers after a slow acknowledgement.")
    turn("four", f"See memory {make_id('shop/old/0')[:10]}.")
    assert ignored < at_first < (used := confidence())
    app = open_app()
    assert confidence() == used
    assert [entry["event"] for entry in app.ask("log")].count("injected") == 4


@pytest.mark.parametrize("how", ["fetch", "mark"])
def test_a_fetched_or_useful_memory_ranks_above_its_equal(app, how):
    remember(app, *(session(f"s{n}", f"Incident {n}: {FACT}") for n in range(2)))
    second = app.ask("search", query=QUESTION)["results"][1]["id"]
    app.ask("fetch", id=second)  # the person's own look changes nothing
    assert app.ask("search", query=QUESTION)["results"][1]["id"] == second
    app.ask("fetch", id=second, for_agent=True) if how == "fetch" else app.ask("mark", id=second, verdict="useful")
    assert app.ask("search", query=QUESTION)["results"][0]["id"] == second
    assert app.ask("recall", query=QUESTION, project="shop")["results"][0]["id"] == second


def test_an_injection_that_the_hook_never_got_is_offered_again(app, say, scratch, monkeypatch):  # noqa: F811
    remember(app, session("old", FACT))
    (scratch / "shop").mkdir()
    server, withdrawn, withdraw = SocketServer(app, Home(), lambda _: False), [], InjectionLog.withdraw
    monkeypatch.setattr(InjectionLog, "withdraw", lambda *args: withdrawn.append(withdraw(*args)))
    with socket.socket(socket.AF_UNIX) as hook:
        hook.connect(str(Home().socket()))
        hook.shutdown(socket.SHUT_RD)  # it has given up waiting
        payload = {"prompt": QUESTION, "session_id": "now", "cwd": str(scratch / "shop")}
        hook.sendall(b"hook UserPromptSubmit cli\n" + json.dumps(payload).encode())
    eventually(lambda: withdrawn)
    server.close()
    assert not [entry for entry in app.ask("log") if entry["event"] == "injected"]
    assert FACT in say(app, QUESTION)
    assert app.store.cached(Feedback).shift(search(app.store, QUESTION, Scope(), 1)[0].item) == 0


def test_a_session_holds_only_what_the_log_still_keeps(app, monkeypatch):
    monkeypatch.setattr(injection_log, "KEPT", 3)
    log = InjectionLog(app.store)
    for name, key in ("a1", "b2", "a3", "a4", "c5"):
        log.record(name, "UserPromptSubmit", None, [key])
    log.withdraw("c", "UserPromptSubmit", 0)
    for opened in (log, InjectionLog(app.store)):
        assert [opened.held(name)[0] for name in "abc"] == [{"3", "4"}, set(), set()]


def test_a_rule_from_a_file_comes_at_the_action_and_not_with_its_subject(app, say, scratch):  # noqa: F811
    (scratch / "shop/.git").mkdir(parents=True)
    (scratch / "shop/CLAUDE.md").write_text("- Always run the integration tests before you commit.\n")
    app.ask("adopt_rules", cwd=str(scratch / "shop"))
    assert "integration tests before" not in say(app, "why do the integration tests always run so slowly?")
    commit = {"tool_name": "Bash", "tool_input": {"command": "git commit -m x"}}
    assert "integration tests before" in app.context("PreToolUse", session_id="b", cwd=str(scratch / "shop"), **commit)
