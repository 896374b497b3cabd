"""The whole loop inside the real Claude Code client, set up by `init`."""

import json

from support.claude import tool
from support.product import eventually

FACT = "We moved the thumbnail worker from Sharp to libvips-cli because Sharp leaked memory on animated GIFs."
REPEATS = [
    ("add a slug helper", "I ran pip install python-slugify.", "No, don't use pip here. Use uv add."),
    (
        "we need an HTTP client",
        "Installed it with pip install httpx.",
        "why pip again? we add packages with uv, not pip",
    ),
    ("add retries", "Done: pip install tenacity.", "Stop using pip, this repo uses uv add"),
]


def test_what_is_said_in_one_session_reaches_the_model_in_the_next(product, claude, scratch):
    shop = scratch / "shop"
    shop.mkdir()
    product.run("config", "ingest.unattended", "true")  # `claude -p` stands in for the person
    product.run("init", "--yes")

    claude.say(FACT, cwd=shop)
    for request, mistake, correction in REPEATS:
        session = claude.say(request, replies=[mistake], cwd=shop)["session_id"]
        claude.say(correction, "--resume", session, cwd=shop)
    # No import and no `reflect`: the hooks and the background worker do it all.
    (principle,) = eventually(lambda: [one for one in product.call("principles") if one["status"] == "mature"])
    eventually(lambda: len({item["session"] for item in product.call("why", id=principle["id"])["evidence"]}) == 3)
    (principle,) = [one for one in product.call("principles") if one["status"] == "mature"]

    claude.say("why did the thumbnail worker stop using Sharp?", cwd=shop)
    assert "animated GIFs" in claude.sent
    claude.say("add the rich package", cwd=shop)
    assert "uv" in principle["text"] and json.dumps(principle["text"])[1:-1] in claude.sent
    assert "animated GIFs" not in claude.sent

    result = claude.say("hello", replies=[tool("mcp__soulgraph__search", query="thumbnail worker")], cwd=shop)
    assert result["permission_denials"] == [] and "animated GIFs" in json.dumps(claude.requests[-1]["messages"][-2:])
    transcripts = "".join(path.read_text() for path in (scratch / ".claude" / "projects").rglob("*.jsonl"))
    assert "hook_non_blocking_error" not in transcripts
    assert not [one for one in product.call("episodes", limit=0) if "<soulgraph" in one["text"]]
