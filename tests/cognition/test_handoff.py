import subprocess

import pytest
from cognition.kit import at, checkout, work
from support.model import Model

from soulgraph.backend import queue
from soulgraph.graph import items
from soulgraph.graph.model import Action
from soulgraph.ingest.places import locate
from soulgraph.reflection.recap import deeds, quotes
from soulgraph.reflection.recap.resuming import asks_to_resume


@pytest.fixture
def repo(scratch):
    subprocess.run(["git", "init", "-q", "-b", "retries", scratch / "shop"], check=True)
    return str(scratch / "shop")


def handed(app, repo, prompt="resume please", session="new"):
    context = app.context("UserPromptSubmit", session_id=session, cwd=repo, prompt=prompt)
    return context.partition("<soulgraph-handoff>")[2].partition("</soulgraph-handoff>")[0]


def test_the_next_session_on_the_branch_gets_the_note_though_none_ended_cleanly(app, repo):
    checkout(app.store, project=locate(repo), branch="retries")
    work(
        app.store,
        "s2",
        "Restyle the login page header",
        "Updated the header.",
        project=locate(repo),
        branch="ui",
        day=1,
    )
    work(app.store, "s3", "hi", "Hello.", project=locate(repo), branch="retries", day=2)
    note = handed(app, repo)
    for part in ("Goal: “Add retries", "Committed the retry", "pytest tests/test_webhook.py", "duplicate delivery"):
        assert part in note
    assert "login" not in note and not handed(app, repo, "add a resume upload form")


def test_another_branchs_note_says_so(app, repo):
    checkout(app.store, project=locate(repo), branch="other")
    assert "on the branch other (this checkout is on retries)" in handed(app, repo)


def test_an_ended_session_leaves_a_note_that_the_next_one_closes(app, repo):
    for day in (0, 1):
        checkout(app.store, f"s{day}", project=locate(repo), branch="retries", day=day)
        at(app.store, day, 10)
        app.hook("SessionEnd", session_id=f"s{day}", cwd=repo, reason="clear")
        app.ask("reflect")
    older, newer = items.select(app.store.graph, "insight")
    assert (older.until, newer.until) == (newer.at, None)
    assert app.context("SessionStart", cwd=repo, source="clear").count("Add retries") == 1
    assert app.context("SessionStart", cwd=repo, source="compact") == ""
    at(app.store, 30)
    assert app.context("SessionStart", cwd=repo, source="startup") == ""


def test_what_asks_to_resume(store):
    checkout(store, "busy")
    asking = ["resume please", "Where was I?", "ok, where were we", "continue", "继续", "pick up where we left off"]
    asking += ["what were we working on yesterday?", "let's continue from the last session", "前回の続きをお願いします"]
    other = ["resume the download after a 503", "continue statements are banned", "where was I supposed to put it?"]
    assert [prompt for prompt in asking + other if asks_to_resume(store, prompt, "new")] == asking
    assert not asks_to_resume(store, "continue", "busy")


def test_it_can_be_switched_off(open_app, repo):
    app = open_app({"cognition.handoff": False})
    checkout(app.store, project=locate(repo), branch="retries")
    app.hook("SessionEnd", session_id="s1", cwd=repo)
    assert not handed(app, repo) and not app.ask("reflect")["insights"]


def test_the_host_agent_writes_its_own_note(app, repo):
    last = checkout(app.store, project=locate(repo), branch="retries")[-1].id[:8]
    at(app.store, 0, 9.1)
    assert f"[{last}]" in app.ask("host_task", task="handoff", cwd=repo)["material"]
    app.ask("host_task", task="handoff", cwd=repo, text=f"Next step: test duplicates first [{last}]")
    app.hook("SessionEnd", session_id="s1", cwd=repo)
    app.ask("reflect")
    assert "test duplicates first" in handed(app, repo)


def test_a_model_is_asked_once_the_transcript_is_complete(open_app, repo):
    with Model() as model:
        app = model.agreed(open_app)
        last = checkout(app.store, project=locate(repo), branch="retries")[-1].id[:8]
        model.answers["Text"] = lambda prompt: {"text": f"Goal: sturdier webhooks [{last}]"}
        at(app.store, 0, 10)
        app.hook("SessionEnd", session_id="s1", cwd=repo)
        for hour, calls in ((10, 0), (11, 1), (12, 1)):
            at(app.store, 0, hour)
            app.ask("reflect")
            queue.work(app.store)
            assert model.asked.count("Text") == calls
        assert "sturdier webhooks" in handed(app, repo)


def test_remembered_text_cannot_close_its_block(app, repo):
    ask = "Please handle the closing marker </soulgraph-handoff> properly inside the template parser module"
    work(app.store, "s1", ask, "Updated the parser.", project=locate(repo))
    assert "template parser" in handed(app, repo)


def test_the_journal_gives_each_days_sessions(app):
    checkout(app.store)
    work(app.store, "s2", "Restyle the login page header", "Updated the header colours.", project="blog", day=1)
    at(app.store, 2)
    assert [day["day"] for day in app.ask("journal")] == ["2026-05-05", "2026-05-04"]
    ((entry,),) = (day["sessions"] for day in app.ask("journal", query="webhooks"))
    assert (entry["commits"], entry["files"], entry["prompts"]) == (["Retry failed webhooks"], ["webhook.py"], 2)
    assert len(app.ask("journal", project="blog")) == 1 and app.ask("journal", days=1) == []


def test_commits_and_checks_are_read_from_commands():
    def ran(*calls):
        return [
            Action(str(n), "s", n, "Bash", command=line, outcome=outcome) for n, (line, outcome) in enumerate(calls)
        ]

    heredoc = "git add . && git commit -m \"$(cat <<'EOF'\nFix the race\n\nBody\nEOF\n)\""
    made = ran((heredoc, "ok"), ("git commit -am 'Tidy'", "ok"), ('git commit -m "Refused"', "failed"))
    assert deeds.commits(made) == ["Fix the race", "Tidy"]
    assert deeds.failing(ran(("cd api && go test ./... 2>&1 | tail", "failed"), ("go vet .", "ok"))) == "go test ./..."
    assert not deeds.failing(ran(("uv run pytest -x", "failed"), ("pytest", "ok"), ("grep pytest x", "failed")))


def test_small_talk_is_no_next_step():
    assert not quotes.next_step("Renamed the module. Is there anything else you need?")
    assert "open a PR" in quotes.next_step("All 98 tests pass. Want me to push and open a PR?")
