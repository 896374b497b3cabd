"""A tool's result for a model: the words, whose they are, and whether they still hold."""

from collections.abc import Mapping
from typing import Any

from soulgraph.recall.excerpt import excerpt
from soulgraph.text.clipping import one_line
from soulgraph.text.terms import FILLER, term_set

type Fields = dict[str, Any]

SHORT_ID = 10  # characters; every tool takes the start of an item's id
LEADING = 3  # search results that get the longer excerpt
_LONGER, _SHORTER, _QUESTION = 450, 220, 80  # bytes
_NEIGHBOUR, _NODE = 500, 120  # characters; `fetch` gives the rest
# Fields that name a record's source or repeat its text. No tool takes any of them as an argument.
_BOOKKEEPING = frozenset(
    {"group", "session", "source_id", "evidence", "origin", "score", "how", "worded_by", "confidence", "since"}
    | {"subject", "choice"}
)
_USUAL = {"kind": ("episode",), "via": ("prompt", "reply"), "scope": ("project",)}
_TIMES = ("time", "valid_at", "invalid_at", "until")
_STATUS = ("episodes", "principles", "decisions", "projects", "guards", "unread_prompts", "problems", "paused_since")


def short(tool: str, arguments: Mapping[str, Any], result: Fields) -> Fields:
    match tool:
        case "search":
            weights = dict.fromkeys(term_set(arguments["query"]) - FILLER, 1.0)
            found = [_found(one, weights, is_leading=n < LEADING) for n, one in enumerate(result["results"])]
            return result | {"results": found}
        case "fetch":
            item = _item(result["item"])
            beside = {name: [_beside(item, one) for one in result[name]] for name in ("before", "after")}
            evidence = [_unlike(item, _item(one)) for one in result["evidence"]]
            return result | {"item": item, "evidence": evidence} | beside
        case "walk":
            start, *others = (_item(node) | {"id": node["id"]} for node in result["nodes"])  # not all nodes are items
            nodes = [start, *(_unlike(start, node) | {"text": one_line(node["text"], _NODE)} for node in others)]
            return result | {"nodes": nodes, "edges": [_edge(one) for one in result["edges"]]}
        case "decisions" | "principles":
            shown = result | {name: list(map(_item, result[name])) for name in (tool, "evidence") if name in result}
            if len(projects := {one.get("project") for one in shown[tool]}) == 1 and (project := projects.pop()):
                return (
                    {"project": project} | shown | {tool: [_unlike({"project": project}, one) for one in shown[tool]]}
                )
            return shown
        case "status":
            return {name: result[name] for name in _STATUS} | {"still_to_embed": result["index"]["pending"]}
    return {name: value for name, value in result.items() if name != "step"}  # an agent's change is no step


def _item(fields: Fields) -> Fields:
    """Leave out what is empty, usual or bookkeeping, and shorten the id and the times."""
    return {
        name: value[:SHORT_ID] if name == "id" else value[:10] if name in _TIMES else value
        for name, value in fields.items()
        if value and name not in _BOOKKEEPING and value not in _USUAL.get(name, ())
    }


def _unlike(first: Fields, other: Fields) -> Fields:
    """Leave out the project, branch and day where they are those of the first item."""
    return {
        name: value
        for name, value in other.items()
        if name not in ("project", "branch", "time") or value != first.get(name)
    }


def _beside(item: Fields, turn: Fields) -> Fields:
    cut = {"text": turn["text"][:_NEIGHBOUR], "next_offset": _NEIGHBOUR} if turn["text"][_NEIGHBOUR:] else {}
    return _unlike(item, _item(turn | cut))


def _edge(edge: Fields) -> str:
    """Write an edge as in `3fa2b1 NEXT 9c01de`, with the start of each node's id."""
    details = (value for name, value in _item(edge).items() if name not in ("source", "relation", "target"))
    return " ".join([edge["source"][:SHORT_ID], edge["relation"], edge["target"][:SHORT_ID], *details])


def _found(result: Fields, weights: dict[str, float], *, is_leading: bool) -> Fields:
    text = result["text"]
    named = ("id", "time", "project", "kind", "role", "via", "abandoned", "invalid_at", "mark")
    kept = _item({name: result.get(name) for name in named})
    kept["text"] = excerpt(text, weights, _LONGER if is_leading else _SHORTER)
    if (question := result.get("question")) and (is_leading or len(text) < _QUESTION):  # "9464." needs its question
        kept["question"] = {"text": excerpt(question["text"], weights, _QUESTION)}
    reaction = "correction" if result.get("is_objection") else "reaction"
    for name, later in ((reaction, result.get("correction")), ("replaced_by", result.get("replaced_by"))):
        if later:
            kept[name] = {"id": later["id"][:SHORT_ID], "text": excerpt(later["text"], {}, _SHORTER)}
    return kept
