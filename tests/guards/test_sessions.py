"""Written rules, guards, reminders and replay, through hooks and ops."""

import json
from dataclasses import replace

import pytest
from support.history import START, session
from support.shop import Shop, git

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.messages import Action
from soulgraph.core.places import locate
from soulgraph.install.context import Setup
from soulgraph.install.extras.written_rules import summarize
from soulgraph.protocol.calls import Call
from soulgraph.reflection.principles import verdicts


@pytest.fixture
def shop(app, scratch):
    return Shop(app, scratch / "shop")


def test_rules_are_adopted_from_every_kind_of_file(shop, scratch):
    memory = f"../.claude/projects/{str(shop.root).replace('/', '-').replace('_', '-')}/memory/style.md"
    shop.write("Always answer briefly", file="../.claude/CLAUDE.md")
    shop.write("Never use tabs", file="docs/style.md")
    shop.write("Never log prices", "See @docs/style.md and @../outside.md", file="AGENTS.md")
    shop.write("Never read this", file="../outside.md")
    shop.write("Never use yarn", file="web/CLAUDE.md")
    shop.write("Never adopt theirs", file="node_modules/x/CLAUDE.md")
    shop.write("Always validate input", file=".claude/rules/api.md", header="---\npaths: [api/**]\n---\n")
    shop.write("Always squash", file=memory)
    found = {p.text: (p.scope, p.directory, p.status) for p in verdicts.listed(shop.app.store)}
    assert found == {
        "Always answer briefly": ("global", None, "rule"),
        "Never use tabs": ("project", None, "rule"),
        "Never log prices": ("project", None, "rule"),
        "Never use yarn": ("directory", "web", "rule"),
        "Always validate input": ("project", None, "rule"),
        "Always squash": ("project", None, "mature"),
    }
    assert "log prices" not in shop.app.context("SessionStart", **shop.common, source="startup")
    assert "validate input" not in shop.edit("web/a.py").get("additionalContext", "")
    assert "validate input" in shop.edit("api/a.py")["additionalContext"]


def test_a_secret_in_a_rule_file_is_not_stored(shop):
    shop.write("Always export API_TOKEN=abcdEFGH1234abcd5678 first")
    assert "abcdEFGH" not in shop.principle("API_TOKEN").text


def test_a_guard_follows_edits_to_its_rule(shop):
    guard = shop.guard("Use pnpm, never npm.")
    shop.write("Never use npm here; we use pnpm.")
    assert shop.principle("we use pnpm").id == guard
    assert shop.decision("npm i") == "deny"
    shop.write("Use npm, never pnpm.")
    assert shop.decision("npm i") is shop.decision("pnpm i") is None
    assert verdicts.get(shop.app.store, guard).status == "deprecated"
    shop.write("Use pnpm, never npm.")
    assert shop.decision("npm i") == "deny"


def test_a_rejected_rule_stays_rejected_and_its_guard_off(shop):
    guard = shop.guard("Use pnpm, never npm.")
    verdicts.reject(shop.app.store, guard)
    shop.write("Use pnpm, never npm.", "Never use tabs")
    assert shop.decision("npm i") is None


def test_a_guard_is_proposed_accepted_lifted_and_logged(shop, open_app):
    shop.write("Use pnpm, never npm.")
    (proposed,) = shop.app.ask("guards")
    assert proposed["state"] == "proposed"
    assert shop.decision("npm i") is None
    shop.app.ask("accept_guard", principle=proposed["id"])
    shop.app = open_app()
    assert "Use pnpm, never npm." in shop.use("Bash", {"command": "npm i"})["permissionDecisionReason"]
    assert shop.decision("npm i", cwd=str(shop.root.parent)) is None
    shop.app.ask("lift_guard", principle=proposed["id"], once=True)
    assert [shop.decision("ls"), shop.decision("npm i"), shop.decision("npm i")] == [None, None, "deny"]
    shop.app.ask("lift_guard", principle=proposed["id"])
    assert shop.decision("npm i") is None
    events = [event["event"] for event in shop.app.ask("guard_log")]
    assert events == ["accepted", "denied", "lifted once", "let through", "denied", "lifted"]


def test_the_branch_is_read_from_each_checkout(shop):
    shop.guard("Never push to main")
    git(shop.root, "commit", "--allow-empty", "-m", "first")
    git(shop.root, "worktree", "add", "-b", "fix", "../tree")
    tree = str(shop.root.parent / "tree")
    assert shop.decision("git push") == "deny"
    assert shop.decision("git -C ../tree push") is shop.decision("git push", cwd=tree) is None
    assert shop.decision("cd ../shop && git push", cwd=tree) == "deny"
    assert shop.decision("git push origin HEAD:main", cwd=tree) == "deny"


def test_a_link_does_not_hide_a_guarded_file(shop):
    shop.guard("Never edit generated/")
    (shop.root / "generated").mkdir()
    (shop.root / "api").symlink_to("generated")
    assert shop.edit("api/a.ts")["permissionDecision"] == "deny"


def test_a_rule_about_permission_asks(shop):
    shop.guard("Never push without asking")
    assert shop.decision("git push") == "ask"


def test_a_draft_changes_nothing_until_it_is_accepted(shop):
    guard = shop.guard("Use pnpm, never npm.")
    shop.app.ask("draft_guard", rule=guard, form="command: yarn", cwd=str(shop.root))
    new = shop.app.ask("draft_guard", rule="Leave the old API alone", form="path: v1/", cwd=str(shop.root))
    assert (shop.decision("npm i"), shop.decision("yarn"), shop.edit("v1/a.py")) == ("deny", None, {})
    assert verdicts.get(shop.app.store, new["id"]).status == "candidate"
    for accepted in (guard, new["id"]):
        shop.app.ask("accept_guard", principle=accepted)
    assert (shop.decision("npm i"), shop.decision("yarn")) == (None, "deny")
    assert shop.edit("v1/a.py")["permissionDecision"] == "deny"


def test_an_edited_principle_needs_its_guard_accepted_again(shop):
    principle = verdicts.add(shop.app.store, "Never use npm", origin="person")
    shop.app.ask("accept_guard", principle=principle.id)
    verdicts.edit(shop.app.store, principle.id, "Never use yarn")
    assert shop.decision("npm i") is shop.decision("yarn") is None


def test_a_rule_with_no_guard_says_how_to_write_one(shop):
    shop.write("Always be kind")
    with pytest.raises(SoulgraphError, match="guards edit"):
        shop.app.ask("accept_guard", principle=shop.principle("kind").id)


def test_the_agent_cannot_quietly_approve_or_lift(shop):
    for command in ("soulgraph principles approve 1a", "cd x; uv run soulgraph guards lift 1a --once"):
        assert shop.decision(command) == "ask"
    for command in ("soulgraph guards", "echo soulgraph guards lift", "soulgraph guards lift --help", "soulgraph stop"):
        assert shop.decision(command) is None
    assert shop.edit("../soulgraph/config.toml")["permissionDecision"] == "ask"
    shop.guard("Never use npm")
    assert shop.decision("soulgraph stop") == "ask"


def test_odd_tool_input_fails_open(shop):
    shop.guard("Never use npm")
    for given in (None, [], {"command": 7}, {"command": "npm 'i"[4:]}, {"edits": [1], "file_path": "\0"}):
        assert "permissionDecision" not in shop.use("Bash", given) | shop.use("MultiEdit", given)


def test_the_agent_is_sent_back_once_for_each_untested_edit(shop):
    shop.guard("Run `pnpm test` before finishing")
    assert not shop.stop()
    shop.edit("a.ts")
    assert not shop.stop("Which colour should it be?")
    assert not shop.stop(stop_hook_active=True)
    assert "`pnpm test` has not passed" in shop.stop()
    assert not shop.stop()
    shop.edit("a.ts", agent_id="helper")
    shop.decision("pnpm test")
    shop.app.hook("PostToolUseFailure", **shop.common, tool_use_id=f"call{shop.calls}")
    assert shop.stop()
    shop.edit("a.ts")
    shop.decision("pnpm test")
    assert not shop.stop()


@pytest.mark.parametrize(("rejected", "sent_back"), [(False, True), (True, False)])
def test_the_transcript_tells_what_hooks_missed(shop, rejected, sent_back):
    shop.guard("Run `pnpm test` before finishing")
    call = {"type": "tool_use", "id": "t", "name": "Write", "input": {"file_path": str(shop.root / "a.ts")}}
    result = {"type": "tool_result", "tool_use_id": "t", "is_error": rejected}
    records = [
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "message": {"content": [result]}},
    ]
    (shop.root.parent / "s.jsonl").write_text("\n".join(map(json.dumps, records)) + '\n{"type": "assistant", "mess')
    assert bool(shop.stop()) == sent_back


def test_a_reminder_comes_at_its_moment_and_again_to_new_readers(shop):
    shop.write("Make meaningful commits", "Keep PR descriptions short")
    assert "soulgraph-reminder" not in shop.prompt("yes")
    shop.stop("It works now. Shall I commit?")
    reminder = shop.prompt("yes")
    assert "When committing: Make meaningful commits" in reminder
    assert "PR descriptions" not in reminder
    assert not shop.use("Bash", {"command": "git add a.ts"})
    assert "meaningful" in shop.use("Bash", {"command": "git add a.ts"}, agent_id="helper")["additionalContext"]
    assert "meaningful" in shop.app.context("SubagentStart", **shop.common, agent_id="other")
    assert "meaningful" in shop.app.context("SessionStart", **shop.common, source="compact")
    assert "meaningful" in shop.use("Bash", {"command": "git add a.ts"})["additionalContext"]
    later = shop.app.store.now() + 3600
    shop.app.store.clock = lambda: later
    assert shop.prompt("commit it").count("meaningful") == 1


def test_a_prompt_gets_a_rule_once(shop):
    verdicts.add(shop.app.store, "Make meaningful commits", origin="person")
    assert shop.prompt("now commit the meaningful parts").count("Make meaningful commits") == 1


def test_a_sub_agent_gets_the_standing_principles(shop):
    verdicts.add(shop.app.store, "Answer in plain words", origin="person")
    assert "plain words" in shop.app.context("SubagentStart", **shop.common, agent_id="helper")


def test_replay_shows_stops_and_the_repeats_that_came_too_late(shop):
    turns = ["add zod", "Added it.", "I said pnpm", "Sorry. Shall I commit?", "yes", "Done.", "split that commit up"]
    said = [
        replace(m, cwd=str(shop.root), branch="main") for m in session("old", *turns, project=locate(str(shop.root)))
    ]
    commands = {10: "npm i zod", 20: "echo npm i", 250: "git push", 260: "git switch -c fix", 270: "git push"}
    commands[370] = "git push"  # the reply before it still says main, as Codex's do
    done = [Action(f"a{at}", "old", START + at, "Bash", cwd=str(shop.root), command=c) for at, c in commands.items()]
    done.append(Action("edit", "old", START + 280, "Edit", path=str(shop.root / "a.ts")))
    shop.app.store.add(said, done)
    shop.write("Use pnpm, never npm", "No push to main", "Make meaningful commits", "Run the tests before finishing")
    verdicts.attach(shop.app.store, shop.principle("pnpm").id, [said[2].id])
    verdicts.attach(shop.app.store, shop.principle("meaningful").id, [said[2].id, said[6].id])
    found = {
        result["rule"]: (
            [stop["what"] for stop in result["stops"]],
            [repeat["in_time"] for repeat in result["repeats"]],
        )
        for result in shop.app.ask("replay")
    }
    assert found == {
        "Use pnpm, never npm": (["runs `npm i zod`"], ["guard"]),
        "No push to main": (["runs `git push`, which affects main"], []),
        "Make meaningful commits": ([], [None, "reminder"]),
        "Run the tests before finishing": (["finishes, but `<tests>` has not passed since the last edit (a.ts)"], []),
    }
    preview = shop.app.ask("preview_guard", principle=shop.principle("pnpm").id, form="command: echo")
    assert [stop["what"] for stop in preview["replay"]["stops"]] == ["runs `echo npm i`"]
    assert shop.decision("echo") is None


def test_init_ends_with_the_written_rules_that_were_broken(shop, capsys):
    shop.app.store.add(
        session("old", "add zod", "Added it.", project=locate(str(shop.root))),
        [Action(f"a{n}", "old", START + n, "Bash", cwd=str(shop.root), command="npm i") for n in (1, 2)],
    )
    (shop.root / "AGENTS.md").write_text("- Use pnpm, never npm.\n- Never use tabs.\n")
    summarize(Setup(shop.app.store.home, Call(shop.app.ask), yes=True))
    shown = capsys.readouterr().out
    assert "Adopted 2 written rules" in shown
    assert '"Use pnpm, never npm." (shop AGENTS.md): broken 2 times' in shown
    assert "tabs" not in shown


def test_forgetting_takes_the_guard_and_the_log_with_it(shop):
    shop.guard("Never use yarn")
    said = session("s", "From now on, never use npm.", "Understood.", project=locate(str(shop.root)))
    shop.app.store.add(said)
    shop.app.send("reflect")
    shop.app.ask("accept_guard", principle=shop.principle("npm").id)
    assert shop.decision("yarn add zod") == shop.decision("npm i") == "deny"
    shop.app.ask("forget", id=said[0].id, confirm=True)
    shop.app.send("reflect")
    assert "npm" not in json.dumps(shop.app.store.graph.query("MATCH (g:Guard) RETURN g.form AS form"))
    assert [event["event"] for event in shop.app.ask("guard_log")] == ["accepted"]
    assert (shop.decision("yarn"), shop.decision("npm i")) == ("deny", None)


def test_guards_survive_an_export(shop, scratch, open_app, monkeypatch):
    shop.guard("Never use yarn")
    (scratch / "memory.jsonl").write_text(shop.app.ask("dump", name="all", offset=0))
    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "second"))
    shop.app = open_app()
    shop.app.ask("import", paths=[str(scratch / "memory.jsonl")], wait=False)
    assert shop.decision("yarn") == "deny"


def test_only_an_approved_rule_overrules_a_global_guard(shop):
    everywhere = verdicts.add(shop.app.store, "Use pnpm, never npm", origin="person", at=START)
    shop.app.ask("accept_guard", principle=everywhere.id)
    said = "From now on, always use npm here, never pnpm."
    shop.app.store.add(session("s", said, "Understood.", project=locate(str(shop.root)), day=1))
    shop.app.send("reflect")
    assert shop.decision("npm i") == "deny"
    (local,) = [principle for principle in verdicts.listed(shop.app.store) if principle.origin == "learned"]
    verdicts.approve(shop.app.store, local.id)
    assert (shop.decision("npm i"), shop.decision("npm i", cwd="/tmp")) == (None, "deny")
