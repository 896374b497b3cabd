"""The reply of the tool `search`: every field for a program, and only what is worth reading for a model."""

import json
from typing import Any

from mcp.types import CallToolResult, TextContent

from soulgraph.protocol.results.memory import SearchResult, SearchResults
from soulgraph.recall.excerpt import excerpt
from soulgraph.text.terms import FILLER, term_set

# Parts of the names that agents give on connecting. Any other client may be a program that relies on every field.
AGENTS = ("claude-code", "codex")
SHORT_ID = 10  # characters; every tool takes the start of an id
LEADING = 3  # results that get the longer excerpt
_LONGER, _SHORTER, _QUESTION = 450, 220, 80  # bytes


def reply(found: SearchResults, query: str, client: str | None) -> CallToolResult:
    shown: dict[str, Any] = dict(found)
    if client and any(name in client.lower() for name in AGENTS):
        weights = dict.fromkeys(term_set(query) - FILLER, 1.0)
        shown["results"] = [_compact(one, weights, is_leading=n < LEADING) for n, one in enumerate(found["results"])]
    # Some clients show a model the text, and others the structured content.
    text = json.dumps(shown, ensure_ascii=False, separators=(",", ":"))
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=shown)


def _compact(result: SearchResult, weights: dict[str, float], *, is_leading: bool) -> dict[str, Any]:
    """Keep the fields that say whose words these are, and whether they still hold. Empty ones are left out."""
    text, via = result["text"], result.get("via")
    kept: dict[str, Any] = {
        "id": result["id"][:SHORT_ID],
        "time": result["time"][:10],
        "project": result["project"],
        "kind": result["kind"] != "episode" and result["kind"],
        "role": result["role"],
        "via": via not in ("prompt", "reply") and via,
        "text": excerpt(text, weights, _LONGER if is_leading else _SHORTER),
        "abandoned": result.get("abandoned"),
        "invalid_at": result.get("invalid_at", "")[:10],
        "mark": result.get("mark"),
    }
    if (question := result.get("question")) and (is_leading or len(text) < _QUESTION):  # "9464." needs its question
        kept["question"] = {"text": excerpt(question["text"], weights, _QUESTION)}
    reaction = "correction" if result.get("is_objection") else "reaction"
    for name, later in ((reaction, result.get("correction")), ("replaced_by", result.get("replaced_by"))):
        if later:
            kept[name] = {"id": later["id"][:SHORT_ID], "text": excerpt(later["text"], {}, _SHORTER)}
    return {name: value for name, value in kept.items() if value}
