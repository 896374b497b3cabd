"""The installed command and the real Claude Code client."""

import json

from support.claude import tool
from support.product import eventually

from soulgraph.agents.common.hook_settings import registration

RULES = """\
- Never run `touch`.
- Run `true` before finishing.
- Make meaningful commits.
"""
ALLOWED = ("--allowedTools", "Bash,Write")


def test_the_real_client_is_stopped_sent_back_and_reminded(product, claude, scratch):
    shop = scratch / "shop"
    shop.mkdir()
    (shop / "CLAUDE.md").write_text(RULES)
    hooks = {event: [group] for event, group in registration(product.home).items()}
    (scratch / ".claude").mkdir(exist_ok=True)
    (scratch / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    claude.say("hello", cwd=shop)
    touch, true = sorted(
        eventually(lambda: product.call("guards")[1:] and product.call("guards")), key=lambda g: g["rule"]
    )
    assert "past tool call" in product.run("guards", "accept", touch["id"], check=False).stdout
    assert product.ask("status")["guards"] == 0
    product.run("guards", "accept", touch["id"], "--yes")
    product.run("principles", "approve", true["id"], "--guard")

    result = claude.say("go", *ALLOWED, replies=[tool("Bash", command="cd . && touch made")], cwd=shop)
    assert "The user's rule is: \\\"Never run `touch`." in claude.sent
    assert result["permission_denials"] and not (shop / "made").exists()

    result = claude.say(
        "go", *ALLOWED, replies=[tool("Bash", command=f"soulgraph guards lift {touch['id']}")], cwd=shop
    )
    assert result["permission_denials"] and product.ask("status")["guards"] == 2

    def turn(name, *commands):
        calls = [tool("Write", file_path=str(shop / name), content="x"), *(tool("Bash", command=c) for c in commands)]
        claude.say("write it", *ALLOWED, replies=calls, cwd=shop)
        return len(claude.requests) - len(calls) - 1

    assert turn("a.py") == 1  # the mock says "Done." again, and is let go
    assert "`true` has not passed since the last edit (a.py)" in claude.sent
    assert turn("b.py", "true && false") == 1
    assert turn("c.py", "true") == 0

    def sent_back(name, *calls):
        replies = [tool("Write", file_path=str(shop / name), content="x"), *calls]
        claude.say("write it", "--allowedTools", "Bash,Write,Monitor", replies=replies, cwd=shop)
        return "has not passed" in claude.sent

    assert sent_back("d.py", tool("Bash", command="true | cat")) and "set -o pipefail" in claude.sent
    wait = tool("Bash", command="until [ -e ended ]; do sleep 0.1; done; sleep 1")
    assert not sent_back("e.py", tool("Bash", command="true && mkdir ended", run_in_background=True), wait)
    sent_back("f.py", tool("Monitor", command="touch made", description="watch", timeout_ms=1000))
    assert 'Never run `touch`.\\" This call was not run' in claude.sent and not (shop / "made").exists()

    first = claude.say("fix the parser", replies=["The parser is fixed. Shall I commit?"], cwd=shop)
    assert "When committing" not in claude.sent
    claude.say("yes", "--resume", first["session_id"], cwd=shop)
    assert "When committing: Make meaningful commits." in claude.sent


def test_a_cold_hook_judges_by_the_guards_as_last_seen(product, scratch):
    (scratch / "shop/.git").mkdir(parents=True)
    (scratch / "shop/CLAUDE.md").write_text("- Use pnpm, never npm.\n")
    product.call("adopt_rules", cwd=str(scratch / "shop"))
    (guard,) = product.ask("guards")
    product.run("guards", "edit", guard["id"], "--file", "-", "--yes", stdin="command: yarn")

    def answer(command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(scratch / "shop")}
        return json.dumps(product.hook("PreToolUse", **call))

    assert "deny" in answer("yarn")
    product.stop()
    assert "deny" in answer("yarn") and answer("pnpm i") == "{}"
    assert '"ask"' in answer(f"soulgraph guards lift {guard['id']}")
    assert "denied: runs `yarn`" in product.run("guards", "log").stdout
