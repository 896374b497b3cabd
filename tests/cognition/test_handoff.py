import subprocess

import pytest
from cognition.kit import at, checkout, work
from support import read
from support.model import Model

from soulgraph.cognition.recap import action_summary, quotes
from soulgraph.cognition.recap.resuming import asks_to_resume
from soulgraph.core.messages import Action
from soulgraph.core.places import locate
from soulgraph.daemon import model_worker
from soulgraph.graph import items
from soulgraph.llm import queue
from soulgraph.reflection.findings import Findings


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
    for part in (
        "First request: “Add retries",
        "Committed the retry",
        "pytest tests/test_webhook.py",
        "duplicate delivery",
    ):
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
            queue.work(app.store, model_worker.JOBS)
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
    assert action_summary.commits(made) == ["Fix the race", "Tidy"]
    assert (
        action_summary.failing(ran(("cd api && go test ./... 2>&1 | tail", "failed"), ("go vet .", "ok")))
        == "go test ./..."
    )
    assert not action_summary.failing(
        ran(("uv run pytest -x", "failed"), ("pytest", "ok"), ("grep pytest x", "failed"))
    )


def test_a_long_reply_is_quoted_from_both_ends():
    reply = "Moved the parser. " + "One more detail of the change follows here. " * 40 + "The lexer is yet to be moved."
    ends = quotes.both_ends(reply, 200)
    assert ends.startswith("Moved the parser.") and ends.endswith("yet to be moved.") and len(ends) <= 200


def test_a_goodbye_does_not_hide_the_work(app):
    turns = ("Port the invoice export to streaming", "Ported it, but the totals row is missing.")
    goodbye = ("great stuff, logging off, see you tomorrow morning", "See you tomorrow!")
    work(app.store, "s1", *turns, *goodbye, calls=[(0, "pytest tests/export", "failed")])
    note = app.ask("handoff", project="shop")["text"]
    assert "Last result: “Ported it, but the totals" in note and "pytest tests/export" in note


def test_words_that_tool_calls_follow_are_no_result(app):
    turns = ("Port the invoice export to streaming", "Now let me run the export tests.")
    work(app.store, "s1", *turns, calls=[(1, "/src/export.py", "ok")])
    assert "Cut off after: “Now let me" in app.ask("handoff", project="shop")["text"]
    assert "→ changed export.py" in app.ask("meditate", day="2026-05-04")["text"]


def test_a_stored_note_follows_a_later_reading_and_its_undoing(app, repo):
    said = checkout(app.store, project=locate(repo), branch="retries")
    at(app.store, 0, 10)
    app.hook("SessionEnd", session_id="s1", cwd=repo)
    for hour in (10, 11):
        at(app.store, 0, hour)
        app.ask("reflect")
    (before,) = items.select(app.store.graph, "insight")
    summary = read.summary(app.store, said, "Webhooks are retried now. Next: test duplicate deliveries.")
    assert handed(app, repo).count(f"Summary: {summary.text}") == 1
    app.ask("reflect")
    (note,) = items.select(app.store.graph, "insight")
    assert summary.text in note.text and "pytest tests/test_webhook.py" in note.text and "Last result" not in note.text
    assert summary.text in app.context("SessionStart", cwd=repo, source="clear")
    assert [one["source_id"] for one in app.ask("why", id=summary.id[:8])["evidence"]] == list(note.evidence)
    app.store.cached(Findings).remove([summary])
    app.ask("reflect")
    assert [one.text for one in items.select(app.store.graph, "insight")] == [before.text]


@pytest.mark.parametrize("messages_read", [2, 3])
def test_a_summary_of_the_start_does_not_hide_the_end(app, messages_read):
    turns = (
        "Add retries to the webhook handler",
        "Added them.",
        "Rotate the signing secret daily",
        "Rotation half works.",
    )
    read.summary(app.store, work(app.store, "s1", *turns)[:messages_read], "Webhooks are retried now.")
    at(app.store, 0, 10)
    note, meditation = app.ask("handoff", project="shop")["text"], app.ask("meditate")["text"]
    for text in (note, meditation):
        assert all(part in text for part in ("Webhooks are retried now.", "Rotate the signing", "half works"))
        assert "Add retries" not in text
    assert "Summary of an earlier part" in note
    ((entry,),) = (day["sessions"] for day in app.ask("journal", query="retried"))
    assert (entry["summary"], entry["summary_is_whole"]) == ("Webhooks are retried now.", False)
    assert entry["result"] == "Rotation half works."


WORK = ("Port the invoice export to streaming", "Ported it, but test_totals fails. Next step: sum the rows lazily.")
FAILED = [(0, "/src/export.py", "ok"), (0, "pytest tests/export", "failed")]


@pytest.mark.parametrize(
    ("closing", "calls"),
    [
        (("thanks, that's enough for today", "You're welcome!", "bye, enjoy your evening", "Good night!"), FAILED),
        (("commit it, I'm heading out", "Committed. Enjoy your evening!"), [*FAILED, (2, "git commit -m wip", "ok")]),
        (("ich muss los, schönen Feierabend", "Danke, bis morgen!", "tschüss, mach's gut", "Bis bald!"), FAILED),
        (
            ("which licence has the csv library?", "MIT.", "who wrote it originally?", "Ana."),
            [*FAILED, (2, "cat x", "ok")],
        ),
    ],
)
def test_whatever_closes_a_session_the_note_has_the_work(app, closing, calls):
    work(app.store, "s1", *WORK, *closing, calls=calls)
    note = app.ask("handoff", project="shop")["text"]
    assert f" result: “{WORK[1]}”" in note and "the last run of “pytest tests/export”" in note
    assert "evening" not in note and "night" not in note


def test_a_goodbye_is_left_out_of_a_session_without_tool_calls_but_a_parting_plan_is_not(app):
    plan = ("tomorrow we do the CSV importer", "Sounds good.")
    work(app.store, "s1", *WORK, *plan, "great stuff, logging off, see you tomorrow morning", "See you tomorrow!")
    note = app.ask("handoff", project="shop")["text"]
    assert "sum the rows lazily" in note and "CSV importer" in note and "See you" not in note


def test_a_next_step_in_the_middle_of_a_long_reply_is_kept(app):
    detail = "One more detail of the change follows here. " * 20
    work(app.store, "s1", WORK[0], f"Ported it. {detail}\n\n## Next steps\n1. Sum the rows lazily.\n\n{detail}")
    assert "Left to do: “Sum the rows lazily." in app.ask("handoff", project="shop")["text"]


def test_no_more_is_read_of_a_session_ten_times_as_long(app, monkeypatch):
    query, rows, totals = app.store.graph.query, [], []

    def counting(cypher, **params):
        rows.extend(found := query(cypher, **params))
        return found

    monkeypatch.setattr(app.store.graph, "query", counting)
    for name, steps in (("short", 60), ("long", 600)):
        middle = ["Tidy the ledger module", "Tidied the ledger module."] * steps
        calls = [(position, "/src/ledger.py", "ok") for position in range(0, 2 * steps, 2)]
        work(app.store, name, "Plan the billing rewrite", "Planned.", *middle, *WORK, project=name, calls=calls)
        rows.clear()
        note = app.ask("handoff", project=name)["text"]
        totals.append(len(rows))
        assert "Plan the billing rewrite" in note and "sum the rows lazily" in note
    assert totals[1] < 1.2 * totals[0]
