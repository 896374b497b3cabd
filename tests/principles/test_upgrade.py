"""What 0.1.0 guessed is derived again, and what the person judged stays as it was."""

import gzip
import shutil
from dataclasses import replace

import pytest
from support.fixture_memory import FORMATS
from support.history import session
from support.signals import read

from soulgraph.core.messages import Place
from soulgraph.core.paths import Home
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.signals.demands import VERSION, Demand


def judged(app):
    fields = ("id", "text", "status", "scope", "project", "evidence")
    return [[one[name] for name in fields] for one in app.ask("principles") if one["status"] in ("rule", "rejected")]


@pytest.fixture(params=["database", "export"])
def old(request, open_app, scratch):
    if request.param == "database":
        shutil.copytree(FORMATS / "1" / "db", Home().database)
        return open_app()
    app = open_app()
    app.send("reflect")
    (scratch / "export").write_bytes(gzip.decompress((FORMATS / "1" / "export.jsonl.gz").read_bytes()))
    app.send("import", paths=[scratch / "export"])
    return app


def test_guesses_go_and_verdicts_stay(old, open_app):
    before = judged(old)
    old.send("reflect")
    assert len(before) == 2 and judged(old) == before
    assert {one["category"] for one in old.ask("corrections")} == {None}
    outdated = {one.group for one in map(Demand.of, read(old.store, "demand")) if one.version != VERSION}
    assert outdated == {row[0] for row in before}
    assert [one.status for one in verdicts.listed(old.store) if "released" in one.text] == ["rejected"]

    written = old.store.graph.last_seq
    again = open_app()
    again.send("reflect")
    assert (judged(again), again.store.graph.last_seq) == (before, written)


def test_a_kept_rule_gains_evidence_from_later_words(old):
    old.send("reflect")
    (rule,) = (one for one in verdicts.listed(old.store) if one.status == "rule")
    place = Place(rule.project, old.store.projects.get(rule.project_id).paths[0])
    said = session("later", "add zod", "Ran npm install zod.", "use pnpm, not npm", day=9000)
    later = [replace(message, place=place) for message in said]
    old.store.add(later)
    old.send("reflect")
    assert verdicts.get(old.store, rule.id).sources == (*rule.sources, later[2].id)


def test_the_stored_keys_of_a_demand():
    demand = Demand(id="d", session="s", text="Use uv", about="uv pls", form="manner", task=("instal",))
    stored = {"about": "uv pls", "form": "manner", "task": ["instal"], "version": VERSION}
    assert demand.record() == stored
