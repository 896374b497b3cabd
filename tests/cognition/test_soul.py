import shutil
import textwrap

import pytest
from cognition.kit import at, checkout, findings, work
from hypothesis import given
from hypothesis import strategies as st
from support import read

from soulgraph.cognition.soul import page
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.messages import Action
from soulgraph.reflection import context_budget
from soulgraph.reflection.principles import verdicts


@pytest.fixture
def soul(app):
    app.ask("soul_sync")
    return app.store.home.root / "soul"


def change(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def append(file, text):
    file.write_text(f"{file.read_text()}{text}\n")


def statuses(app):
    return {one["text"]: one["status"] for one in app.ask("principles")}


def test_untouched_files_store_nothing_and_say_nothing(app, soul):
    assert {file.stem for file in soul.iterdir()} == {"SOUL", "SHADOW", "STORY", "CORRECTIONS", "STATE", "FRAMEWORKS"}
    assert app.ask("reflect")["episodes"] == 0 and app.hook("SessionStart", source="startup") == {}


def test_an_edit_starts_the_next_session_reaches_the_graph_and_outlives_the_file(app, soul):
    append(soul / "SOUL.md", "I am Ada, and I maintain compilers.\nexport API_TOKEN=abcd1234efgh5678ijkl")
    context = app.context("SessionStart", source="startup")
    assert "I am Ada" in context and "abcd1234" not in context and "<!--" not in context
    assert app.context("SessionStart", source="resume") == ""
    app.ask("reflect")
    app.ask("soul_sync")
    assert "abcd1234" in (soul / "SOUL.md").read_text()
    (found,) = app.ask("search", query="compilers", group="soul")["results"]
    assert "abcd1234" not in found["text"]
    change(soul / "SOUL.md", "compilers", "linkers")
    app.ask("reflect")
    shutil.rmtree(soul)
    app.ask("soul_sync")
    assert "I maintain linkers" in (soul / "SOUL.md").read_text() and app.ask("status")["episodes"] == 2


def test_corrections_md_adds_rewords_and_rejects_principles(app, soul):
    for text in ("Use tabs in Makefiles.", "Sign every commit."):
        verdicts.add(app.store, text, origin="person")
    app.ask("soul_sync")
    file = soul / "CORRECTIONS.md"
    stale = file.read_text()
    verdicts.add(app.store, "Prefer pathlib.", origin="person")  # while the editor is open
    app.ask("soul_sync")
    file.write_text("".join(line for line in stale.splitlines(True) if "Sign" not in line))
    change(file, "in Makefiles", "in Go files")
    append(file, "A remark of mine.\n- Name branches\n  after their ticket.")
    app.ask("reflect")
    rules = dict.fromkeys(["Use tabs in Go files.", "Prefer pathlib.", "Name branches after their ticket."], "rule")
    assert statuses(app) == rules | {"Sign every commit.": "rejected"}
    text = file.read_text()
    assert "A remark of mine." in text and text.count("Name branches") == 1
    file.write_text("")  # emptying the file rejects nothing
    app.ask("reflect")
    assert statuses(app) == rules | {"Sign every commit.": "rejected"} and "Prefer pathlib" in file.read_text()


def test_the_agent_can_only_propose(app):
    verdicts.add(app.store, "Sign every commit.", origin="person")
    text = app.ask("soul_read", file="corrections.md")["text"].replace("Sign every", "Sign no")
    app.ask("soul_write", file="CORRECTIONS", content=f"{text}- Skip the linter.\n")
    assert statuses(app) == {"Sign every commit.": "rule", "Skip the linter.": "candidate"}
    for name, problem in (("STATE.md", "is generated"), ("../config.toml", "not a soul file")):
        with pytest.raises(SoulgraphError, match=problem):
            app.ask("soul_write", file=name, content="x")


def test_edits_to_generated_lines_survive_but_not_the_forgetting_of_what_they_quote(app, soul):
    for day in range(3):
        checkout(app.store, f"s{day}", day=day)
        app.ask("meditate", day=f"2026-05-0{4 + day}")
    app.ask("soul_sync")
    file = soul / "STORY.md"
    change(file, "Monday", "Launch day,")
    file.write_text("".join(line for line in file.read_text().splitlines(True) if "Tuesday" not in line))
    append(file, "We started in May.")
    for _ in range(2):
        app.ask("soul_sync")
        assert [word in file.read_text() for word in ("Launch", "Monday", "Tuesday", "Wednesday")] == [1, 0, 0, 1]
    app.ask("forget", query="webhook", confirm=True)
    assert not any("webhook" in one.read_text() for one in soul.iterdir())
    assert "We started in May." in file.read_text()


def test_forgetting_takes_one_piece_out_of_what_the_person_wrote(app, soul):
    append(soul / "SOUL.md", "- I live in Zanzibar.\n- I like tea.")
    assert "tea" in app.context("SessionStart", source="startup")
    app.ask("reflect")
    app.ask("forget", query="Zanzibar", confirm=True)
    for text in ((soul / "SOUL.md").read_text(), app.context("SessionStart", source="startup")):
        assert "Zanzibar" not in text and "I like tea" in text


def test_an_export_brings_the_files_to_another_home(open_app, scratch, monkeypatch):
    app = open_app()
    app.ask("soul_write", file="SOUL", content="I am Ada.\n\n- Tea.\n- Compilers.", by="person")
    findings(app.store)
    assert app.ask("daydream")
    text = ""
    while part := app.send("dump", name="x", offset=len(text.encode())):
        text += part
    (scratch / "export").write_text(text)
    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "other"))
    app = open_app()
    app.ask("soul_sync")
    app.send("import", paths=[scratch / "export"])
    assert "I am Ada.\n\n- Tea.\n- Compilers." in app.ask("soul_read", file="SOUL")["text"]
    assert app.ask("daydream") == []


def test_the_files_show_read_rules_with_their_reasons_and_no_guessed_repeats(app):
    rule = "Keep subject lines short."
    for day in range(2):
        turns = ("tidy up", "Done.", "No, lint is still failing", "Fixed.", f"bit long, that subject {day}", "Cut it.")
        said = work(app.store, f"s{day}", *turns, day=day)
        read.rule(app.store, said[4], rule, action="support" if day else "add", because="The terminal cuts them.")
    app.ask("reflect")
    shadow, text = (app.ask("soul_read", file=name)["text"] for name in ("SHADOW", "CORRECTIONS"))
    assert f"{rule} Said in 2 sessions" in shadow and "lint" not in shadow.lower()
    assert f"{rule} _(shop, unconfirmed; why: The terminal cuts them)_" in text
    app.ask("soul_write", file="CORRECTIONS", content=text.replace("short.", "brief."), by="person")
    assert "Keep subject lines brief." in [one["text"] for one in app.ask("principles")]


def test_an_unreadable_file_is_left_alone_and_reported(app, soul):
    (soul / "SOUL.md").write_bytes(b"caf\xe9")
    assert "SOUL.md is not readable" in app.ask("soul_sync")["problems"][0]
    assert (soul / "SOUL.md").read_bytes() == b"caf\xe9" and app.hook("SessionStart", source="startup") == {}


@given(
    st.text("ab #-\n", max_size=30).map(str.strip),
    st.lists(st.text("abc <!->\n*", min_size=1).map("x{}".format), max_size=4),
)
def test_a_page_reads_back_unchanged(own, lines):
    assert page.parse(page.render(own, {f"k{n}": line for n, line in enumerate(lines)})) == page.Page(own)


def test_wrapping_a_line_is_no_edit():
    lines = page.render("# Story", {"k": "many words " * 12}).split("\n")
    wrapped = [textwrap.fill(line, 50, subsequent_indent="  ") if line.startswith("- ") else line for line in lines]
    assert page.parse("\r\n".join(wrapped)) == page.Page("# Story")


def test_the_agents_tools_cannot_write_generated_files_and_must_ask_for_the_others(app, soul, scratch):
    def decision(tool, **given):
        output = app.hook("PreToolUse", cwd=str(scratch), tool_name=tool, tool_input=given)
        return output.get("hookSpecificOutput", {}).get("permissionDecision")

    (scratch / "link.md").symlink_to(soul / "STATE.md")
    assert not (soul / "STATE.md").stat().st_mode & 0o222
    for path in (soul / "STATE.md", soul / ".." / "soul" / "FRAMEWORKS.md", "link.md"):
        assert decision("Write", file_path=str(path), content="x") == "deny"
    for command in (
        f"date >> {soul}/STATE.md",
        "cd ~/soulgraph/soul && chmod +w STATE.md",
        f"sed -i s/a/b/ {soul}/STATE.md",
    ):
        assert decision("Bash", command=command) == "deny"
    assert decision("Edit", file_path=str(soul / "SOUL.md"), old_string="a", new_string="b") == "ask"
    assert decision("Bash", command=f"cat {soul}/STATE.md") is None
    assert decision("Write", file_path=str(scratch / "STATE.md"), content="x") is None


@pytest.mark.parametrize(("tokens", "word"), [(4500, "word "), (4500, "字"), (300, "word ")])
def test_the_whole_start_of_a_session_keeps_to_the_budget_and_the_cap(open_app, tokens, word):
    app = open_app({"cognition.context_tokens": tokens})
    for n in range(15):
        verdicts.add(app.store, f"Rule{n} {word * 40}", origin="person")
    app.ask("add_starters")
    app.ask("soul_write", file="SOUL", content="I am Ada.\n" + f"{word * 50}\n" * 150, by="person")
    context = app.context("SessionStart", source="startup")
    assert "Rule" in context and "I am Ada" in context and "(unproven)" in context
    assert len(context) <= 10_000 and tokens / 2 < context_budget.tokens(context) <= tokens
    assert app.ask("standing")[""]["hookSpecificOutput"]["additionalContext"] == context


def long_session(app, name):
    work(app.store, name, *["next step", "Changed it."] * 8, calls=[(0, f"/src/{n}.py", "ok") for n in range(10)])
    at(app.store, 0, 10)


def stop(app, name, **more):
    return app.hook("Stop", session_id=name, **{"last_assistant_message": "Done."} | more).get("decision")


def test_a_long_session_is_reminded_once_within_the_daily_cap(open_app):
    app = open_app({"daily_nudges": 1})
    checkout(app.store, "short")
    long_session(app, "a")
    long_session(app, "b")
    assert not stop(app, "short") and not stop(app, "a", stop_hook_active=True)
    assert not stop(app, "a", entrypoint="sdk-cli") and not stop(app, "a", last_assistant_message="Which one?")
    assert stop(app, "a") == "block"
    assert not stop(app, "b")
    at(app.store, 1)
    assert not stop(app, "a") and stop(app, "b") == "block"


def test_a_session_that_saved_something_is_not_reminded(app):
    long_session(app, "a")
    app.store.add([], [Action("save", "a", app.store.now(), "mcp__soulgraph__record_correction")])
    assert not stop(app, "a")
    long_session(app, "b")
    app.ask("save", text="The staging database is read-only.")
    assert not stop(app, "b")
