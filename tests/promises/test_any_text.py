"""Text is text: mixed scripts and emoji, of lengths around every cut, go through every op and hook."""

import ast
import inspect
import random
from contextlib import suppress
from pathlib import Path

from support.history import DAY, START, session

import soulgraph
from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.agents.common.hook_settings import EVENTS
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.messages import Action, Place
from soulgraph.daemon.ops import OPS
from soulgraph.graph.connection import Graph

PIECES = [
    *"😀語é한ßİﬁ٣अ",
    *("👩‍👩‍👧", "e\u0301", "🇯🇵", "שלום ", "\u202e", "\U0010ffff", "\u2028", "\ufffd"),
    *("'", '"', "\\", "$id ", "`", "{", "%s", "//", " ", "\n", "a", "src/語.py "),
]
SEED = 1
SOURCE = Path(soulgraph.__file__).parent
# They take no text of a person's, or end the test's memory.
LEFT_OUT = {"restore", "forget", "merge_projects", "graphiti_clear", "delete_principles"}


def cuts():
    """Every number in the source that may be a length of text, so that a new cut is tried too."""
    trees = (ast.parse(path.read_text()) for path in SOURCE.rglob("*.py"))
    numbers = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    return sorted(one for one in numbers if type(one) is int and 20 <= one <= 20_000)


def mixed(chance, length):
    text = ""
    while len(text) < length:
        text += chance.choice(PIECES) * chance.choice((1, 1, 3, 40))
    return f"語{text[: length - 2]}😀"


def texts(seed):
    """For each cut, one text near it in characters and one near it in bytes."""
    chance = random.Random(seed)
    return [mixed(chance, cut // width + chance.choice((-1, 0, 1))) for cut in cuts() for width in (1, 3)]


def fill(app, said):
    openings = ("", "", "No, never use ", "", "We decided to use ", "")
    turns = [openings[n % 6] + text for n, text in enumerate(said)]
    for day, start in enumerate(range(0, len(turns), 30)):
        place, name = Place(said[day % 2], f"/code/{said[day % 2]}"), said[day + 2]
        done = [
            Action(f"{day}/{n}", name, START + day * DAY + n, tool, command=text, path=text[:200], old=text, new=text)
            for n, (text, tool) in enumerate(zip(turns[start : start + 30], ("Bash", "Edit") * 15, strict=False))
        ]
        app.store.add(session(name, *turns[start : start + 30], project=place, day=day), done)
    return turns


def text_arguments(function):
    """The names of an op's arguments that are free text, if it needs no others."""
    parameters = list(inspect.signature(function).parameters.values())[1:]
    is_text = {one.name: "str" in str(getattr(one.annotation, "__value__", one.annotation))[:30] for one in parameters}
    is_text |= {name: False for name in is_text if "list" in str(function.__annotations__[name])}
    required = [one.name for one in parameters if one.default is one.empty and one.name not in ("view", "caller")]
    return (required, [name for name in is_text if is_text[name]]) if all(map(is_text.get, required)) else None


def test_every_op_and_hook_takes_any_text(open_app, monkeypatch, scratch):
    app = open_app()
    asked, query = set(), Graph.query
    monkeypatch.setattr(
        Graph,
        "query",
        lambda graph, cypher, **params: (
            asked.add(inspect.currentframe().f_back.f_code.co_filename) or query(graph, cypher, **params)
        ),
    )
    said, chance = texts(SEED), random.Random(SEED)
    app.store.clock = lambda: START + 9 * DAY
    turns = fill(app, said)
    app.ask("reflect")
    assert [one["text"] for one in app.ask("episodes", limit=0)] == turns

    projects = [one["id"] for one in app.ask("projects")]
    found = [*app.ask("principles"), *app.ask("decisions"), *app.ask("episodes", limit=0)]
    known = {"project": projects, "day": ["2026-05-04", "2026-05-06"], "file": ["SOUL.md"], "zone": ["UTC"]}
    known |= dict.fromkeys(("id", "uuid", "start", "principle"), [one["id"] for one in found])
    for name, op in OPS.items():
        if name in LEFT_OUT or not (arguments := text_arguments(op.function)):
            continue
        required, optional = arguments
        for varied in [None, *optional] * (3 if optional else 1):
            given = {key: chance.choice(known.get(key, said)) for key in required}
            given |= {varied: chance.choice(chance.choice([known.get(varied, said), said]))} if varied else {}
            with suppress(SoulgraphError):  # a refusal that names its cause is an answer too
                app.ask(name, **given)

    for text in said[::4]:
        app.ask("graphiti_triplet", group="raw", source=(text, None), relation=text, fact=text, target=("語", None))
        for kind in (None, "signal", "entity", "fact"):
            app.ask("search", query=text, kind=kind)
        for event in EVENTS:
            call = {"tool_name": "Bash", "tool_input": {"command": text}} if "Tool" in event else {"prompt": text}
            app.hook(event, session_id=said[2], cwd=f"/code/{said[0]}", last_assistant_message=text, **call)
    app.ask("profile", claude=claude_dir(), zone="UTC")
    app.ask("merge_projects", source=projects[0], target=projects[1], confirm=True)
    assert app.ask("forget", query=said[40], confirm=True)["counts"]["episodes"] >= 1
    app.ask("reflect")

    assert app.store.failures == app.device.failures == {} and not app.store.graph.has_failed

    kept = [one["text"] for one in app.ask("episodes", limit=0)]
    with (scratch / "export").open("wb") as file:
        while page := app.ask("dump", name="all", offset=file.tell()):
            file.write(page.encode())
    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "other"))
    app = open_app()
    app.ask("import", paths=[scratch / "export"], wait=False)
    assert sorted(one["text"] for one in app.ask("episodes", limit=0)) == sorted(kept)
    with_queries = {str(path) for path in (SOURCE / "graph").glob("*.py") if "graph.query(" in path.read_text()}
    assert with_queries - asked == set()
