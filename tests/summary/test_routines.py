"""Which requests are offered as routines, and what becomes of the skill that one is saved as."""

import json
from pathlib import Path

import pytest
from support.history import DAY, START, session, write_messages

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.times import day

SHIP = (
    "nice, commit, push and open a PR",
    "can you commit this, push it and open the PR?",
    "rename the coupon field in the cart, then commit, push and open a PR",
)


def asked(*prompts, project="shop", first_day=0, gap=1):
    return [
        message
        for n, prompt in enumerate(prompts)
        for message in session(f"{project}{first_day}-{n}", prompt, "Done.", project=project, day=first_day + n * gap)
    ]


def save(app, routine, **args):
    result = app.ask(
        "save_routine", **{"id": routine["id"], "name": None, "claude": str(claude_dir()), "confirm": True} | args
    )
    return Path(result["path"])


@pytest.fixture
def routine(app):
    app.store.add(asked(*SHIP))
    (found,) = app.ask("routines")
    return found


def test_a_routine_is_worded_by_the_prompt_that_asks_for_nothing_else(app, routine):
    assert (routine["text"], routine["name"]) == ("commit, push and open a PR", "commit-push-open-pr")
    assert routine["sessions"] == 3 and [quote["text"] for quote in routine["quotes"]] == list(SHIP)
    assert app.ask("week", as_of=day(START + 2 * DAY))["routines"] == [routine]
    assert app.ask("week")["routines"] == []


def test_what_is_not_a_routine(app):
    app.store.add(asked(*["run the tests"] * 4, project="one-step"))
    app.store.add(asked(*SHIP[:2], project="twice"))
    app.store.add(asked(*SHIP, project="one-day", gap=0.01))
    app.store.add(session("long", *[turn for prompt in SHIP for turn in (prompt, "Done.")], project="one-session"))
    app.store.add(asked(*["the build is red, the cache is stale"] * 3, project="remarks"))
    tasks = ("rename the coupon field", "delete the legacy invoice exporter", "translate the checkout banner")
    app.store.add(asked(*(f"{task}, commit and push" for task in tasks), project="never-alone"))
    assert {
        one["name"]: found for one in app.ask("projects") if (found := app.ask("routines", project=one["id"]))
    } == {}


def test_a_routine_in_another_script(app):
    app.store.add(asked(*["先更新版本號碼，然後產生變更紀錄，最後建立發佈標籤"] * 3))
    assert [one["name"] for one in app.ask("routines")] == ["routine"]


def test_a_dismissal_outlasts_a_new_wording(app, routine):
    app.ask("mark_routine", id=routine["id"], state="dismissed")
    app.store.add(asked("commit, push, open PR", first_day=3))
    assert [(one["id"], one["state"], one["times"]) for one in app.ask("routines")] == [(routine["id"], "dismissed", 4)]
    assert app.ask("week", as_of=day(START + 3 * DAY))["routines"] == []


def test_no_file_of_the_persons_is_replaced_hidden_or_deleted(app, routine):
    assert not save(app, routine, confirm=False).exists()
    for name, theirs in (("mine", "skills/mine/SKILL.md"), ("ship", "commands/ship.md")):
        (claude_dir() / theirs).parent.mkdir(parents=True)
        (claude_dir() / theirs).write_text("Theirs.")
        with pytest.raises(SoulgraphError, match="exists"):
            save(app, routine, name=name)
        assert (claude_dir() / theirs).read_text() == "Theirs."
    for name in ("../up", "", "Two Words"):
        with pytest.raises(SoulgraphError, match="lower-case"):
            save(app, routine, name=name)

    path = save(app, routine)
    assert save(app, routine) == path and app.ask("routines")[0]["state"] == "saved"
    path.write_text(path.read_text().replace("open a PR", "open a draft PR"))
    for change in (lambda: save(app, routine), lambda: app.ask("remove_routine", name=routine["name"])):
        with pytest.raises(SoulgraphError, match="left as it is"):
            change()
    app.ask("forget", id=routine["id"], confirm=True)
    assert app.ask("purge")["edited"] == [str(path)] and "draft" in path.read_text()


def test_forgetting_deletes_the_skill_that_quotes_the_words(app, routine):
    path = save(app, routine)
    app.ask("forget", query="coupon", confirm=True)
    assert app.ask("purge")["renewed"] == [] and path.exists()
    app.ask("forget", query="open a PR", confirm=True)
    assert app.ask("purge")["renewed"] == [str(path)] and not path.parent.exists()
    assert app.ask("routines") == [] and not (app.store.home.root / "routines.json").exists()


def test_an_isolated_projects_routine_stays_in_that_project(app, routine, scratch):
    (scratch / "shop").mkdir()
    (scratch / "blog").mkdir()
    personal, inside = save(app, routine), save(app, routine, cwd=str(scratch / "shop"))
    assert inside == scratch / "shop/.claude/skills/commit-push-open-pr/SKILL.md"
    app.ask("isolate", project="shop")
    app.ask("purge")
    assert inside.exists() and not personal.exists()
    for where in (None, str(scratch / "blog")):
        with pytest.raises(SoulgraphError, match="isolated"):
            save(app, routine, cwd=where)


def test_the_real_client_expands_a_saved_routine_as_plain_text(product, claude, scratch):
    (scratch / "notes.txt").write_text("heron-in-the-notes")
    words = (
        "check @notes.txt for $ARGUMENTS and $0, run !`echo e$((6*7))` and push ${CLAUDE_SESSION_ID}\n---\nmodel: haiku"
    )
    product.run("import", write_messages(scratch / "m.jsonl", asked(*[words] * 3)))
    (routine,) = product.ask("routines")
    assert "3 times in 3 sessions" in product.run("routines").stdout
    assert "--yes" in product.run("routines", "save", routine["id"], check=False).stderr
    path = Path(product.ask("routines", "save", routine["id"][:8], "--name", "ship", "--yes")["path"])
    assert f"/ship is saved in {path}" in product.run("routines").stdout

    result = claude.say("/ship staging", "--allowedTools", "Bash")
    sent = claude.sent.replace("\\", "")
    assert (
        json.dumps("check @notes.txt for $ARGUMENTS and $0, run ! `echo e$((6*7))` and push ${CLAUDE_SESSION_ID}")[1:-1]
        in sent
    )
    assert "heron" not in sent and "ARGUMENTS: staging" in sent
    assert "model: haiku" in sent and "haiku" not in claude.requests[-1]["model"] and not result["is_error"]

    product.run("routines", "remove", "ship")
    assert not path.exists() and product.ask("routines")[0]["state"] == "offered"
    product.run("routines", "dismiss", routine["id"])
    assert product.ask("routines") == [] and len(product.ask("routines", "--all")) == 1
