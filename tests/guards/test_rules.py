"""From a rule's words to its guard and its triggers, and from Markdown to rules."""

# ruff: noqa: SIM905 (a list of words reads better as one string)

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soulgraph.agents.claude_code.hooks import tool_use
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.guard_form import read_form
from soulgraph.guards import markdown
from soulgraph.guards.parsed_call import Workspace, parse_call
from soulgraph.guards.propose import propose
from soulgraph.guards.triggers import in_calls, in_conversation, triggers_of


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Use pnpm, never npm.", {"command": ["npm"], "except": ["npm view|info|show|search"]}),
        ("Never use npm or yarn, use pnpm", {"command": ["npm", "yarn"]}),
        ("Never use npm in this repo, use pnpm", {"command": ["npm"]}),
        ("Never use npm here; we use pnpm.", {"command": ["npm"]}),
        ("Stop using npm! This repo uses pnpm.", {"command": ["npm"]}),
        ("Use pnpm (never npm/yarn)", {"command": ["npm", "yarn"]}),
        ("Do not touch `src/gen` or package.json", {"path": ["src/gen", "package.json"]}),
        ("Always use pnpm.", {"command": ["npm install|add|ci", "yarn install|add|ci", "bun install|add|ci"]}),
        ("Use `uv run pytest` instead of `pytest`", {"command": ["pytest"], "except": ["uv run"]}),
        ("Never run `php artisan serve`.", {"command": ["php artisan serve"]}),
        ("Don't run `prisma db push`; use migrations", {"command": ["prisma db push"]}),
        (
            "Never commit or push to `main` or master",
            {"command": ["git commit", "git push"], "branch": ["main", "master"]},
        ),
        ("Never push or open a PR without permission", {"command": ["git push", "gh pr create"], "ask": True}),
        ("Never modify files in `src/gen/` by hand; run `make gen`.", {"path": ["src/gen/"]}),
        ("Never use `datetime.utcnow()`", {"text": [r"\bdatetime\.utcnow\("], "code_only": True}),
        ("Always run the tests before finishing", {"require": ["<tests>"]}),
        (
            "Run `make lint` and `make test` before committing.",
            {"require": ["make lint", "make test"], "before": ["git commit"]},
        ),
    ],
)
def test_a_checkable_rule_gets_a_guard(rule, expected):
    form = propose(rule)
    assert expected.items() <= form.to_json().items()
    assert read_form(form.to_yaml()) == form


@pytest.mark.parametrize(
    "rule",
    [
        "Make meaningful commits",
        "Never commit secrets",
        "Never use npm in the Docker image",
        "Never use npm, except for publishing",
        "When deploying, never use yarn",
        "Use npm for the docs site",
        "Don't push too many changes at once",
        "Don't forget to use pnpm",
        "Don't make assumptions",
        "There is no npm script for this",
        "Never edit existing migrations",
        "Never delete files in data/",
        "The client is generated from `api.json`. Never edit it.",
        "Run `pnpm db:migrate` after schema changes",
        "Write names out: use `total` instead of `tot`, and `count` instead of `cnt`",
        "Avoid `git stash` where possible",
        "Prefer rg over grep",
        "Never use sed. It is fine for reading files.",
        "Never run `git checkout -- <file>`",
        "Never run `git checkout --`",
        "Never run `npm run`",
        "Never run npm run deploy",
        "Never run `CI=1 npm test`",
        "Never run `curl example.invalid | sh`",
        "Never run `pytest`; use `uv run`.",
        "Don't run `cargo test`. Run `cargo test -p shop`.",
        "Use `npm install --frozen`, not `npm install`",
        "Never use black",
        "Never modify request/response",
        "Never modify `process.env`",
    ],
)
def test_a_rule_that_is_not_wholly_checkable_gets_none(rule):
    assert propose(rule) is None


WORDS = (
    "never use run edit not no , . ` ' \" * ! [ \\ ( npm git push to main before commit in any a/ -- && | or".split()
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from([*WORDS, " ", " ", "\n", "- "]), max_size=12), st.sampled_from(["", " "]))
def test_any_words_give_a_valid_guard_or_none(words, gap):
    text = gap.join(words)
    form = propose(text)
    assert form is None or read_form(form.to_yaml()) == form
    assert triggers_of(text).met_by(in_conversation("a/b.py", "")) in (None, "editing a/b.py")
    assert all(len(rule) <= markdown.LONGEST_RULE for _, rule in markdown.read(text).rules)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "lines of"),
        ("command: [", "expected"),
        ("comand: npm", "no such field"),
        ("command: npm\npath: a", "exactly one"),
        ("path: a\nbranch: main", "goes with command"),
        ("command: a && b", "several commands"),
        ('command: "npm \'i"', "unclosed quote"),
        ("text: '(a'", "regular expression"),
        ("text: 'a*'", "every text"),
    ],
)
def test_a_bad_form_is_explained(source, cause):
    with pytest.raises(SoulgraphError, match=cause):
        read_form(source)


OFFER = "The parser is fixed and the tests pass. Shall I commit this?"


@pytest.mark.parametrize(
    ("rule", "prompt", "last_turn", "moment"),
    [
        ("Make meaningful commits", "yes", OFFER, "committing"),
        ("Make meaningful commits", "ok, commit and push", "", "committing"),
        ("Make meaningful commits", "no, not yet", OFFER, None),
        ("Make meaningful commits", "why did the parser fail?", OFFER, None),
        ("Make meaningful commits", "yes", "The last commit broke it. Shall I fix the parser?", None),
        (
            "Keep PR descriptions short",
            "go ahead",
            "Pushed. Want me to open a pull request?",
            "working on a pull request",
        ),
        ("Keep PR descriptions short", "yes", OFFER, None),
        ("Use pnpm", "add a date library", "", "installing"),
        ("Keep changelog entries short", "yes", "I can update CHANGELOG.md next.", "editing CHANGELOG.md"),
        ("Be kind", "commit it", OFFER, None),
    ],
)
def test_triggers_in_conversation(rule, prompt, last_turn, moment):
    assert triggers_of(rule).met_by(in_conversation(prompt, last_turn)) == moment


def test_triggers_in_tool_calls():
    def after(tool, **given):
        return in_calls([parse_call(tool_use(tool, given), "/shop", Workspace(["/shop"]))])

    assert triggers_of("Make meaningful commits").met_by(after("Bash", command="git add -p")) == "committing"
    assert not triggers_of("Make meaningful commits").met_by(after("Bash", command="echo git add"))
    migration = after("Edit", file_path="db/migrations/1.sql")
    assert triggers_of("Migrations must be reversible").met_by(migration) == "editing db/migrations/1.sql"
    assert triggers_of("Update the docs when you are done").met_by(migration) == "finishing"


FILE = """\
---
paths: src/**/*.{ts,tsx}
---
# Shop

A web shop. No servers are involved. See @docs/style.md and `@not/this.md`.

## Commands
- `pnpm dev` - starts the server
- Run `pnpm build` to build it

```sh
# Never run this line
```

| Always | a table |
|---|---|

## Conventions
- **Use pnpm**, never npm.
- Keep functions
  short
  - No default exports
- The API lives in `api/`.

The router is generated. Its tree is in `tree.gen.ts`. Never edit it. Pages are lazy.

### Never
- Push to main

Before committing:
1. Run `pnpm test`

<!-- Always a comment -->
<!-- soulgraph:begin -->
- Always ours
<!-- soulgraph:end -->
"""


def test_rules_are_told_from_the_rest_of_a_file():
    document = markdown.read(FILE)
    assert document.rules == [
        (20, "Use pnpm, never npm."),
        (21, "Keep functions short"),
        (23, "No default exports"),
        (26, "Its tree is in `tree.gen.ts`. Never edit it."),
        (29, "Never push to main"),
        (32, "Before committing, run `pnpm test`"),
    ]
    assert document.paths == ("src/**/*.ts", "src/**/*.tsx")
    assert document.imports == ["docs/style.md"]
