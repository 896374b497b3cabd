"""What the page is served by, without a browser."""

import inspect
import re
import signal
import subprocess
from pathlib import Path

import httpx
import pytest
from support.history import session
from support.product import COMMAND
from support.servers import BEARER, http_server

from soulgraph.core.errors import NotFound
from soulgraph.core.messages import Action
from soulgraph.daemon.ops import OPS
from soulgraph.web.page import STATIC


def test_only_the_listed_ops_answer_and_only_to_json_with_the_token(app):
    rule = {"text": "Keep commits small"}
    with http_server(app.ask) as http:

        def status(op="add_principle", headers=BEARER, **request):
            return http.post(f"/api/{op}", headers=headers, **request).status_code

        assert status(json=rule, headers={}) == 401
        assert status(json=rule, headers=BEARER | {"Origin": "https://elsewhere.example"}) == 403
        assert status(content='{"text": "x"}', headers=BEARER | {"Content-Type": "text/plain"}) == 415
        assert status(json=[rule]) == status(json={"words": "x"}) == status(json={"text": 1}) == 400
        assert status("import", json={"paths": []}) == 404
        for path in ("/api/add_principle?text=x", "/app.py", "/%2e%2e/app.py", "/vendor"):
            assert http.get(path, headers=BEARER).status_code == 404
        assert app.ask("principles") == []
        assert status(json=rule) == 200
        assert "default-src 'none'" in http.get("/", headers=BEARER).headers["content-security-policy"]


def test_each_listed_op_exists_is_used_and_takes_no_path(app):
    scripts = "".join(path.read_text() for path in STATIC.rglob("*.js") if "vendor" not in path.parts)
    offered = {name for name, op in OPS.items() if op.web}
    assert set(re.findall(r'\b(?:call|change|act)\("(\w+)"', scripts)) <= offered
    for name in offered:
        assert f'"{name}"' in scripts
        assert "Path" not in str(inspect.signature(OPS[name].function))


def test_a_principle_leads_down_to_its_conversations(app, history):
    piece = app.ask("atlas_around", id=history["id"])
    nodes = {node["id"]: node for node in piece["nodes"]}
    reached, way = {history["id"]}, []
    for relation in ("PROMOTED_FROM", "EVIDENCE", "SAID_IN", "IN", "IN"):
        reached = {e["target"] for e in piece["edges"] if e["source"] in reached and e["relation"] == relation}
        way.append([nodes[key]["kind"] for key in reached])
    assert way == [["pattern"], ["signal"] * 3, ["episode"] * 3, ["session"] * 3, ["project"]]


def test_the_graph_opens_on_conclusions_and_the_messages_behind_them(app, history):
    app.store.add(session("chatter", *(f"turn {n}" for n in range(200)), day=30))
    piece = app.ask("atlas")
    kinds = {node["id"]: node["kind"] for node in piece["nodes"]}
    drawn = [(edge["source"], edge["target"]) for edge in piece["edges"] if edge["target"] in kinds]
    cited = {target for source, target in drawn if kinds[source] in ("principle", "decision")}
    assert set(kinds.values()) == {"principle", "decision", "episode", "session", "project"}
    assert {key for key, kind in kinds.items() if kind == "episode"} <= cited
    assert [kinds[target] for source, target in drawn if source == history["id"]] == ["episode"] * 3


def test_the_pages_of_a_session_hold_each_message_and_call_once(app):
    said = session("long", *(f"turn {n}" for n in range(85)))
    calls = [Action(f"c{n}", "long", one.at + 1, "Bash", command=f"echo {n}") for n, one in enumerate(said)]
    app.store.add([*said, *session("long", "the same name elsewhere", project="blog", day=1)], calls)
    (listed,) = app.ask("sessions", project="shop")["sessions"]
    turns = [turn for page in (1, 2, 99) for turn in app.ask("read_session", id=listed["id"], page=page)["turns"]]
    assert [(one["text"], [call["what"] for call in one["calls"]]) for one in turns] == [
        (f"turn {n}", [f"echo {n}"]) for n in range(85)
    ]
    assert [app.ask("read_session", id=said[n].id)["page"] for n in (39, 40)] == [1, 2]
    with pytest.raises(NotFound, match="no such session"):
        app.ask("read_session", id="nothing")


def test_only_a_change_moves_the_version_that_the_page_follows(app, history):
    def look():
        for op in ("status", "checks", "week", "sessions", "atlas", "proposals", "guards", "decisions", "steps", "log"):
            app.ask(op)
        return app.ask("memory_version")

    before = look()
    assert look() == before  # or the page would redraw for ever
    app.ask("judge_principle", id=history["id"], verdict="approve")
    assert look() != before


def test_pieces_stay_small_and_expanding_again_reaches_every_neighbour(app):
    for number in range(40):
        app.store.add(session(f"s{number}", *(f"turn {number}.{n}" for n in range(10)), day=number), ())
    *sessions, project = sorted(app.ask("atlas")["nodes"], key=lambda node: node["kind"] == "project")
    assert {one["label"] for one in sessions} == {f"turn {number}.0" for number in range(28, 40)}
    shown, sizes, piece = set(), [], {"more": True}
    while piece["more"]:
        piece = app.ask("atlas_around", id=app.store.projects.id_of("shop"), shown=list(shown))
        shown |= {node["id"] for node in piece["nodes"]}
        sizes.append(len(piece["nodes"]) - 1)
    assert (sizes, len(shown)) == ([12, 12, 12, 4], 41)


def test_the_chart_counts_what_why_counts(app, history):
    for number in range(50):
        app.store.add(session(f"later{number}", "go on", day=20 + number), ())
    series, rate = app.ask("rates", ids=[history["id"]])[history["id"]], app.ask("why", id=history["id"])["rate"]
    totals = {
        side: [sum(bar[n] for bar in series[side]) for n in ("sessions", "said_in")] for side in ("before", "after")
    }
    assert totals == {"before": [3, 3], "after": [52, 0]} == {side: list(rate[side].values()) for side in totals}
    assert len(series["before"] + series["after"]) <= 28


def test_the_demo_serves_its_own_home_and_deletes_it(scratch, monkeypatch):
    (browser := scratch / "browser").write_text('#!/bin/sh\necho "$1" > "$HOME/opened"\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    with subprocess.Popen([COMMAND, "ui", "--demo"], stdout=subprocess.PIPE, text=True) as ui:
        try:
            base, _, token = ui.stdout.readline().strip().partition("#token=")
            headers = {"Authorization": f"Bearer {token}"}
            status = httpx.post(f"{base}api/status", json={}, headers=headers, trust_env=False, timeout=60).json()
        finally:
            ui.send_signal(signal.SIGTERM)
    opened = (scratch / "opened").read_text()  # in the person's own HOME, and without the token among its arguments
    assert opened.startswith("file://") and token not in opened
    assert status["live_principles"] and status["insights"]
    assert not Path(status["home"]).exists() and not (scratch / "soulgraph").exists()
