"""A model reads rule files, and its rules take the place of the local parser's."""

import pytest
from support.history import write_transcript
from support.reader import add, read

NOTES = """\
# Notes

- Use pnpm, never npm.
- Add provider to `handlers` map

## These lose other people's work

- `git reset --hard`
"""
PNPM = add("Use pnpm and never npm.", "Use pnpm, never npm", guard="command: [npm, npx]")
RESET = add("Never run `git reset --hard`.", "git reset --hard", guard="command: git reset --hard")


@pytest.fixture
def notes(app, scratch):
    """Writes the project's AGENTS.md."""
    fields = write_transcript(scratch / "shop", "s", "hello")
    app.ask("import", paths=[fields["transcript_path"]])
    read(app)

    def write(text):
        (scratch / "shop" / "AGENTS.md").write_text(text)
        app.ask("adopt_rules")

    return write


def rules(app):
    return {one["text"] for one in app.ask("principles") if one["status"] == "rule"}


def guards(app):
    return {one["guard"]: one["state"] for one in app.ask("guards")}


def test_the_models_rules_replace_the_guesses_until_that_is_undone(app, notes):
    notes(NOTES)
    guessed = rules(app)
    assert "Add provider to `handlers` map" in guessed
    outcome = read(app, PNPM, RESET, add("Sign commits.", "sign every commit"))
    assert len(outcome["refused"]) == 1 and rules(app) == {PNPM["text"], RESET["text"]}
    assert guards(app) == {"command: [npm, npx]\n": "proposed", "command: git reset --hard\n": "proposed"}
    assert len(app.ask("principles")) == 2 and app.ask("next_task") is None
    app.ask("undo_reading", id=outcome["reading"])
    assert rules(app) == guessed


def test_an_edit_is_followed_line_by_line(app, notes):
    notes(NOTES)
    read(app, PNPM, RESET)
    notes(NOTES.replace("never npm.", "never npm, except in docs/."))
    assert rules(app) == {RESET["text"], "Use pnpm, never npm, except in docs/."}
    assert f"Already known: {RESET['text']}" in app.ask("next_task")["material"]
    notes(NOTES.replace("- `git reset --hard`\n", ""))
    assert rules(app) == {PNPM["text"]} and app.ask("next_task") is None


def test_a_guard_that_the_person_accepted_stays_as_it_was(app, notes):
    notes(NOTES)
    (guard,) = app.ask("guards")
    app.ask("accept_guard", principle=guard["id"])
    read(app, PNPM, RESET)
    assert guards(app) == {guard["guard"]: "active", "command: git reset --hard\n": "proposed"}
    assert rules(app) == {"Use pnpm, never npm.", RESET["text"]}


def test_a_long_file_is_read_in_parts_to_its_end(app, notes):
    notes("".join(f"- Component {number} keeps the baskets of region {number}.\n" for number in range(600)))
    materials = []
    while task := app.ask("next_task"):
        materials.append(task["material"])
        app.ask("record", operations=[], task=task["task"])
    assert 2 < len(materials) < 8 and all(f"region {number}." in "".join(materials) for number in range(600))
