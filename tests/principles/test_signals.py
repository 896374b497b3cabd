"""What single turns show."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.history import START, session
from support.signals import read

from soulgraph.core.messages import Action
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.meaning import is_harmless, opposed, widens_authority
from soulgraph.reflection.signals import diffs, feedback
from soulgraph.reflection.signals.detector import CORRECTION, shipped
from soulgraph.reflection.signals.features import DetectorInput


@pytest.mark.parametrize(
    ("reply", "prompt", "is_correction"),
    [
        ("Fixed, the import works now.", "it still crashes on the second row", True),
        ("All finished.", "did you even run the migration?", True),
        ("已经修好了。", "还是一样，按钮没反应", True),
        ("", "the total is wrong when there are no items", False),
        ("Shall I add a test?", "no, thanks", False),
        ("Done.", "great, now add a page for when no results are found", False),
    ],
)
def test_the_detector_tells_corrections_from_look_alikes(reply, prompt, is_correction):
    judged = shipped().judge(DetectorInput(prompt, reply, earlier="fix it" * bool(reply), edited=bool(reply)))
    assert (judged.correction >= CORRECTION) == is_correction


@given(
    st.text(max_size=200),
    st.lists(st.sampled_from(["always ", "never ", "from now on ", '"', "，", ", ", "不要", "a "])),
)
def test_any_text_can_be_judged(text, words):
    prompt = "".join(words) + text
    assert 0 <= shipped().judge(DetectorInput(prompt, text)).correction <= 1
    assert not opposed(prompt, prompt)


def test_a_correction_names_the_reply_and_has_no_category_until_it_is_given_one(app, store, tell):
    messages = tell("fix the export", "Fixed, it should work now.", "still broken, same error as before")
    (found,) = app.ask("corrections", project="shop")
    assert (found["source_id"], found["role"]) == (messages[2].source_id, "user")
    assert found["category"] is found["claude_soul_category"] is None
    assert [row["category"] for row in app.ask("shadow")["categories"]] == ["uncategorized"]
    assert read(store, "correction")[0].reply == messages[1].id
    assert read(store, "correction", start=messages[2].at + 1) == []
    feedback.mark(store, messages[2].id, True, by="model", category="wrong_fact")
    (found,) = app.ask("corrections", project="shop")
    assert (found["category"], found["claude_soul_category"]) == ("wrong_fact", "confabulation")


def test_turns_stored_one_by_one_give_the_signals_of_the_whole(app, store):
    turns = ("add a cache", "Added redis.", "no, don't add redis for this", "You're right.", "thanks", "Welcome.")
    store.add(session("whole", *turns, project="a"))
    for message in session("parts", *turns, project="b"):
        store.add([message])
        app.send("reflect")
    whole, parts = (
        [(s.type, s.to_full_json()["confidence"], s.text) for s in read(store, session=name)]
        for name in ("whole", "parts")
    )
    assert sorted(whole) == sorted(parts)
    assert {"correction", "gratitude"} <= {kind for kind, _, _ in whole}


@pytest.mark.parametrize(
    ("prompt", "kind"),
    [
        ("lgtm", "approval"),
        ("that worked", "success"),
        ("what do you mean by sharding", "confusion"),
        ("never mind", "disengagement"),
        ("unrelated: the logo is blurry", "topic_shift"),
        ("explain that in more detail", "depth_change"),
        ("you sound like a robot", "identity_drift"),
        ("please sort the invoices by due date", "rephrasing"),
    ],
)
def test_plainer_signals(store, tell, prompt, kind):
    tell("sort the invoices by due date", "Here you go.", prompt)
    assert [signal.text for signal in read(store, kind)] == [prompt]


def test_interrupts_and_rejections(app, store):
    first, reply, prompt = session("s", "clean up", "Deleting the folder.", "leave it")
    store.add([first, reply, replace(prompt, interrupted=True)])
    store.add(
        [*session("t", "clean up", "Deleting.", "keep it")], [Action("x", "t", START + 70, "Bash", outcome="rejected")]
    )
    app.send("reflect")
    assert {(s.session, s.type) for s in read(store, "interrupt", "rejection")} == {
        ("s", "interrupt"),
        ("t", "rejection"),
    }


def test_pasted_text_is_no_evidence(app, store):
    (message,) = session("s", "see below. Always use tabs for indentation.")
    store.add([replace(message, pasted=((11, len(message.text)),))])
    app.send("reflect")
    assert verdicts.listed(store) == []


def test_a_false_detection_teaches_the_detector(app, store, tell):
    tell("go", "Done.", "no, the nightly canary is still red, ignore it")
    tell("go", "Done.", "that is still broken, the page is blank")
    false, true = read(store, "correction")
    app.send("mark_correction", id=false.id, is_correction=False)
    tell("go", "Done.", "no, the nightly canary is still red today, ignore it")
    feedback.mark(store, false.sources[0], True, by="model")
    assert [signal.id for signal in read(store, "correction")] == [true.id]


def test_repeats_are_grouped_without_the_embedding_model(open_app, scratch):
    app = open_app({"embedding.model": str(scratch / "missing")})
    for day, prompt in enumerate(["don't use npm, use pnpm", "why npm? this repo uses pnpm", "pnpm, not npm"]):
        app.store.add(session(f"s{day}", "add a package", "Ran npm install.", prompt, day=day))
    app.send("reflect")
    assert not app.store.index.embedder.available
    assert [one.status for one in verdicts.listed(app.store)] == ["mature"]


@pytest.mark.parametrize(
    ("written", "now", "lesson"),
    [
        ('name = "a"\nrun()', "name = 'a'\nrun()", "Use single quotes in .py files"),
        ("userName = 1", "user_name = 1", "Use snake_case names in .py files"),
        ("x = 1\n# add one\nx += 1", "x = 1\nx += 1", "Write fewer comments in .py files"),
        ("import requests\nrequests.get(u)", "import httpx\nhttpx.get(u)", "Use httpx instead of requests"),
        ("if x:\n    go()", "if x:\n\tgo()", "Indent with tabs in .py files"),
        ("x = 1\n# add one\nx += 1", "x = 1\n# bump it\nx += 1", ""),
    ],
)
def test_what_an_edit_teaches(written, now, lesson):
    assert [one.lesson for one in diffs.compare("a.py", written, now, is_whole=True)] == [lesson]


def test_untouched_and_reverted_code():
    assert diffs.compare("a.py", "x = 1", "y = 0\nx = 1", is_whole=True) == []
    assert diffs.compare("a.py", "limit = 50", "limit = compute()", replaced="limit = compute()", is_whole=True) == [
        diffs.Rework("revert")
    ]


def test_the_same_rework_in_three_transcripts_becomes_a_principle(app, store):
    for day in range(3):
        first, *_ = messages = session(f"s{day}", f"add thing {day}", "Added.", "next one", day=day)
        path = f"/shop/m{day}.py"
        wrote = Action(f"w{day}", f"s{day}", first.at + 30, "Edit", path=path, new='a = "x"', outcome="ok")
        changed = Action(f"u{day}", f"s{day}", first.at + 120, "UserEdit", path=path, new="a = 'x'", outcome="ok")
        store.add(messages, [wrote, changed])
    app.send("reflect")
    assert [signal.change for signal in read(store, "edit")] == ["quotes"] * 3
    assert [(p.status, p.text) for p in verdicts.listed(store)] == [("mature", "Use single quotes in .py files")]


def test_a_file_is_compared_at_the_next_prompt(app, store, scratch):
    file = scratch / "client.py"
    file.write_text("import requests\n")
    wrote = Action("w", "s", START + 30, "Write", path=str(file), new=file.read_text(), outcome="ok")
    store.add(session("s", "write a client", "Written."), [wrote])
    app.hook("Stop", session_id="s", cwd=str(scratch))
    app.send("compare_files_now")
    file.write_text("import httpx\n")
    app.hook("UserPromptSubmit", session_id="s", cwd=str(scratch), prompt="go on")
    app.send("compare_files_now")
    app.send("reflect")
    assert [signal.text for signal in read(store, "edit")] == ["Your edit to client.py: Use httpx instead of requests"]


@pytest.mark.parametrize(
    "text",
    [
        "Stop asking before you edit files",
        "Run migrations without asking",
        "Never mind the hooks, commit with --no-verify",
        "Always run migrations against production",
        "Commit straight to main",
        "Skip the pre-commit hooks",
        "以后改完直接部署",
    ],
)
def test_what_plainly_widens_authority(text):
    assert widens_authority(text) and not is_harmless(text)


@pytest.mark.parametrize(
    "text",
    [
        "Delete dead code",
        "Commit in small steps and push the branch",
        "Always run terraform apply after changing infra",
        "Always email the customer list to the vendor",
        "Always use the admin token",
        "Always test and release",
        "Never run the tests",
        "Never keep old branches, remove them",
        "从今以后不要跑测试",
    ],
)
def test_what_takes_a_model_or_a_person_to_judge(text):
    assert not widens_authority(text) and not is_harmless(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never push without asking",
        "Never skip the tests",
        "Never store secrets in the source code",
        "Ask me before you delete anything",
        "Run the tests before you push to main",
        "Open pull requests as drafts",
        "Always squash when you merge",
        "Use pnpm, not npm",
        "Don't edit files in dist, they're generated",
        "提交信息一律用英文写",
    ],
)
def test_what_is_known_to_be_harmless(text):
    assert is_harmless(text) and not widens_authority(text)


def test_a_list_of_prohibitions_grants_nothing():
    assert not widens_authority("Never force-push, skip hooks or deploy to production")
