"""Rule files are loaded as the agents load them."""

import json
import re

import pytest
from support.shop import Shop, git

from soulgraph.agents.claude_code import rule_settings
from soulgraph.guards import markdown
from soulgraph.guards.rule_discovery import RuleFileSet
from soulgraph.reflection.principles import verdicts


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text if isinstance(text, str) else json.dumps(text))


def marks(text):
    return set(re.findall(r"MARK_(\w+)", text))


def loaded(*roots):
    return {mark: f.directory for root in roots for f in RuleFileSet(root).read(search=True) for mark in marks(f.text)}


MAIN = """\
MARK_main @docs/a.txt @docs/plain **@docs/two\\ words.md#part** (@docs/bracket.md) `@docs/code.md` @../outside.md

<!-- MARK_comment @docs/commented.md

MARK_still_comment -->
See @docs/1.md.
"""
LAYOUT = {
    ".claude/CLAUDE.md": "MARK_user @~/notes.md",
    ".claude/rules/user.md": "MARK_user_rule",
    "notes.md": "MARK_user_import",
    "shared/linked.md": "MARK_linked_outside",
    "code/outside.md": "MARK_outside",
    "code/AGENTS.md": "MARK_parent_agents",
    "code/CLAUDE.md": "MARK_parent",
    "code/CLAUDE.local.md": "MARK_parent_local",
    "code/.claude/CLAUDE.md": "MARK_parent_hidden",
    "code/.claude/rules/a.md": "MARK_parent_rule",
    "code/shop/CLAUDE.md": MAIN,
    "code/shop/CLAUDE.local.md": "MARK_local",
    "code/shop/.claude/rules/deep/a.md": "MARK_rule",
    "code/shop/.claude/rules/b.mdc": "MARK_mdc",
    "code/shop/policy/linked.md": "MARK_linked_inside",
    "code/shop/docs/a.txt": "MARK_text",
    "code/shop/docs/plain": "MARK_plain",
    "code/shop/docs/two words.md": "MARK_spaced",
    **{f"code/shop/docs/{name}.md": f"MARK_{name}" for name in ("bracket", "code", "commented")},
    **{f"code/shop/docs/{n}.md": f"MARK_hop{n} @{n + 1}.md" for n in range(1, 7)},
}


def test_the_real_client_loads_the_same_files(claude, scratch):
    shop = scratch / "code/shop"
    write(scratch, LAYOUT)
    git(shop, "init")
    for name, target in {"in": shop / "policy", "out": scratch / "shared", "circle": shop / ".claude/rules"}.items():
        (shop / ".claude/rules" / name).symlink_to(target)
    (scratch / "link").symlink_to("code")
    approved = {"projects": {str(shop): {"hasClaudeMdExternalIncludesApproved": True}}}
    seen = []
    for settings in (
        {},
        {".claude/.claude.json": approved},
        {"code/shop/.claude/settings.json": {"claudeMdExcludes": ["CLAUDE.md", "**/docs/{a.txt,2.md}", "**/a.md"]}},
        {"code/shop/.claude/settings.local.json": {"claudeMdExcludes": [f"{scratch}/link/CLAUDE.md", "**/policy/**"]}},
        {".claude/settings.json": {"claudeMdExcludes": ["**/*.local.md", f"{scratch}/.claude/CLAUDE.md"]}},
    ):
        write(scratch, settings)
        claude.say("hello", cwd=shop)
        assert loaded(None, shop).keys() == marks(claude.sent)
        assert marks(claude.sent) not in seen
        seen.append(marks(claude.sent))


def test_sub_folders_codex_and_cursor(scratch):
    files = {
        "../.codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]',
        "../.codex/AGENTS.override.md": "MARK_own_override",
        "../.codex/AGENTS.md": "MARK_hidden",
        "AGENTS.override.md": "MARK_override @.env @package.json",
        "AGENTS.md": "MARK_hidden",
        ".env": "MARK_hidden",
        "package.json": "MARK_hidden",
        "api/AGENTS.override.md": "\n",
        "api/AGENTS.md": "MARK_api",
        "api/TEAM.md": "MARK_hidden",
        "db/TEAM.md": "MARK_fallback",
        "web/.claude/rules/a.md": "MARK_web",
        "web/.cursor/rules/a.mdc": "MARK_cursor",
        "a/b/c/d/e/.claude/CLAUDE.md": "MARK_deep",
    }
    write(scratch / "shop", files)
    directories = {"api": "api", "fallback": "db", "web": "web", "cursor": "web", "deep": "a/b/c/d/e"}
    assert loaded(None, scratch / "shop") == {"own_override": "", "override": "", **directories}


def test_an_administrators_file_cannot_be_excluded_but_their_settings_exclude(scratch, monkeypatch):
    monkeypatch.setattr(rule_settings, "MANAGED", scratch / "managed")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    write(scratch, {"managed/CLAUDE.md": "MARK_managed", "shop/CLAUDE.md": "MARK_own"})
    write(scratch, {"managed/managed-settings.json": {"claudeMdExcludes": ["**/CLAUDE.md"]}})
    assert loaded(None, scratch / "shop").keys() == {"managed"}


@pytest.mark.parametrize("settings", ["{", "[]", {"claudeMdExcludes": "**"}, {"claudeMdExcludes": [1, "", "[", "\0"]}])
def test_settings_that_cannot_be_used_exclude_nothing(scratch, settings):
    write(scratch / "shop", {"CLAUDE.md": "MARK_own", ".claude/settings.json": settings})
    assert loaded(scratch / "shop").keys() == {"own"}


def test_a_file_that_becomes_excluded_loses_its_rules(app, scratch):
    shop = Shop(app, scratch / "shop")
    shop.write("Make meaningful commits", file="../.claude/CLAUDE.md")
    guard = shop.guard("Never use npm")
    shelf = RuleFileSet(shop.root)
    shelf.read(search=True)
    write(shop.root, {".claude/settings.local.json": {"claudeMdExcludes": ["**/CLAUDE.md"]}})
    assert shelf.changed()
    app.send("adopt_rules")
    assert verdicts.get(app.store, guard).status == "deprecated"
    assert shop.decision("npm i") is None
    assert not shop.use("Bash", {"command": "git add a"})
    assert "meaningful" in shop.use("Bash", {"command": "git add a"}, cwd=str(scratch))["additionalContext"]


@pytest.mark.parametrize(
    "header",
    [
        '--- \npaths: ["**/*.ts", "**/*.tsx"]\n---\t\n',
        '\ufeff---\r\npaths:\r\n  - "**/*.ts"\r\n  - "**/*.tsx"\r\n---\r\n',
        '---\npaths:\u00a0"**/*.ts, **/*.tsx"\n---\u00a0\n',
        "---\npaths: **/*.{ts, tsx}  # the web\n---\n",
        "---\npaths: [**/*.ts, '**/*.tsx']\n---\n",
        "---\ndescription: Style: the web\npaths:\n\t- **/*.ts\n\t- **/*.tsx\n---\n",
        "---\npaths:\n- **/*.ts\n- '**/*.tsx'\ndate: 2026-13-45\n---\n",
        "---\nglobs: **/*.ts,**/*.tsx\nalwaysApply: false\n---\n",
    ],
)
def test_front_matter_as_people_save_it(header):
    document = markdown.read(header + "- Never use var\n-\u00a0Always use const\n")
    assert document.paths == ("**/*.ts", "**/*.tsx")
    assert [text for _, text in document.rules] == ["Never use var", "Always use const"]
    assert document.rules[0][0] == header.count("\n") + 1


@pytest.mark.parametrize(
    ("header", "rules"),
    [("", 1), ('paths: "**"', 1), ("globs: a/**\nalwaysApply: true", 1), ("globs:\nalwaysApply: false", 0)],
)
def test_front_matter_that_limits_a_file_to_no_paths(header, rules):
    document = markdown.read(f"---\n{header}\n---\n- Never use var\n")
    assert (document.paths, len(document.rules)) == ((), rules)
