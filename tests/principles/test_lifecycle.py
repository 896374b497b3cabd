"""From evidence to a rule and back, and what survives restarts and forgetting."""

import pytest
from support.history import DAY, START, session

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.items import Details
from soulgraph.graph import items
from soulgraph.recall.principles import relevant, session_start_block
from soulgraph.reflection.findings import Findings, Quote, Teaching
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.updater import PrincipleUpdater

REPEATS = [
    ("add a yaml parser", "I ran pip install pyyaml.", "don't use pip, install with uv", "OK."),
    ("we need pillow", "Installed with pip install pillow.", "why pip again? use uv", "OK."),
    ("add httpx", "pip install httpx succeeded.", "not pip. uv please", "OK."),
]


def only(store):
    (principle,) = verdicts.listed(store)
    return principle


def texts(store, project, prompt, **options):
    return [one.text for one in relevant(store, prompt, store.projects.id_of(project), **options)]


@pytest.fixture
def learned(store, tell):
    for turns in REPEATS:
        tell(*turns)
    return only(store)


def test_a_principle_keeps_its_id_while_it_matures(store, tell):
    seen = []
    for turns in [*REPEATS, ("get rich", "Ran pip install rich.", "uv, not pip!", "OK.")]:
        tell(*turns)
        seen.append(only(store))
    assert len({one.id for one in seen}) == 1
    assert [one.status for one in seen] == ["candidate", "candidate", "mature", "mature"]
    assert seen[1].confidence < 40 <= seen[2].confidence < seen[3].confidence < 80


def test_edges_lead_from_the_principle_to_what_the_agent_did(store, learned):
    (pattern,) = items.neighbours(store.graph, learned.id, "PROMOTED_FROM")
    evidence = items.neighbours(store.graph, pattern.id, "EVIDENCE")
    said = [items.neighbours(store.graph, signal.id, "SAID_IN")[0].text for signal in evidence]
    corrected = items.neighbours(store.graph, evidence[1].id, "CORRECTS")
    assert (learned.group, pattern.group) == ("soul", "reflection")
    assert said == [turns[2] for turns in REPEATS]
    assert [one.text for one in corrected] == [REPEATS[1][1]]


def test_as_of_knows_only_what_had_been_said(store, learned):
    assert verdicts.listed(store, as_of=START - 1) == []
    (early,) = verdicts.listed(store, as_of=START + 1.5 * DAY)
    assert (early.status, len(early.sources)) == ("candidate", 2)
    assert texts(store, "shop", "install numpy", as_of=START + 1.5 * DAY) == []
    assert texts(store, "shop", "install numpy", as_of=START + 3 * DAY) == [learned.text]


def test_reflecting_again_or_after_a_restart_writes_nothing(app, open_app, learned):
    written = app.store.graph.last_seq
    app.send("reflect")
    again = open_app()
    again.send("reflect")
    assert only(again.store) == learned
    assert again.store.graph.last_seq == written


def test_a_fork_counts_once(app, store):
    reply = "I ran pip install pyyaml, which put version 6 into the environment, and then imported it in config.py."
    for day in range(3):
        store.add(session(f"fork{day}", "add a yaml parser", reply, "don't use pip, install with uv", day=day))
    app.send("reflect")
    assert (only(store).status, len(only(store).sources)) == ("candidate", 1)


def test_approval_and_an_edit_survive_forgetting_other_evidence(app, store, learned):
    verdicts.edit(store, learned.id, "Install Python packages with uv")
    assert verdicts.approve(store, learned.id).confidence >= 80
    other = next(e for e in items.by_id(store.graph, learned.sources) if "why pip" in e.text)
    app.send("forget", id=other.id, confirm=True)
    after = only(store)
    assert (after.id, after.status, after.text) == (learned.id, "rule", "Install Python packages with uv")
    assert other.id not in after.sources


def test_a_forgotten_principle_stays_gone(app, store, learned):
    app.send("forget", id=learned.id, confirm=True)
    app.send("reflect")
    assert verdicts.listed(store) == items.select(store.graph, "pattern") == []


def test_a_forgotten_rule_can_be_added_again_by_the_person_but_not_by_its_file(app, store):
    for origin in ("person", "file"):
        app.send("forget", id=verdicts.add(store, "Sign every commit", origin=origin).id, confirm=True)
    assert not verdicts.add(store, "Sign every commit", origin="file").is_live
    assert items.select(store.graph, "signal") == []
    assert verdicts.add(store, "Sign every commit", origin="person").is_live


def test_a_rejected_principle_is_not_proposed_again_until_reset(app, store, tell, learned):
    verdicts.reject(store, learned.id)
    store.clock = lambda: START + 9 * DAY
    tell("get rich", "Ran pip install rich.", "never use pip, always install with uv", "OK.")
    assert [one.status for one in verdicts.listed(store)] == ["rejected"]
    assert app.ask("proposals") == []
    assert verdicts.reset(store, learned.id).status == "mature"


def test_a_deleted_principle_is_learned_only_from_new_words(app, store, tell):
    store.clock = lambda: START + DAY / 2
    tell("always pin dependency versions")
    verdicts.delete(store, only(store).id)
    app.send("reflect")
    assert verdicts.listed(store) == []
    (again,) = tell("always pin the dependency versions")
    assert only(store).sources == (again.id,)


def test_wider_authority_waits_for_approval(store, tell):
    tell("from now on always push after you commit")
    assert "authority" in only(store).reason
    assert session_start_block(store, store.projects.id_of("shop")) == ""
    verdicts.approve(store, only(store).id)
    assert "push after you commit" in session_start_block(store, store.projects.id_of("shop"))


def test_wider_authority_does_not_end_an_approved_restriction(store, tell):
    tell("never push to main")
    verdicts.approve(store, only(store).id)
    tell("i changed my mind, from now on push to main")
    assert [one.text for one in verdicts.listed(store) if one.is_live] == ["Never push to main"]


def test_a_remark_suspends_a_guess_until_it_is_judged(store, tell):
    (said,) = tell("always add a changelog entry")
    (remark,) = tell("forget the changelog rule")
    assert (only(store).status, only(store).sources) == ("candidate", (said.id,))
    assert "suspended" in only(store).reason and remark.id in only(store).reason
    assert only(store).as_of(remark.at - 1).status == "mature"
    store.clock = lambda: remark.at + 1
    approved = verdicts.approve(store, only(store).id)
    tell("scrap the changelog rule")
    assert (only(store).status, only(store).confidence) == ("rule", approved.confidence)


def test_a_remark_in_another_project_suspends_nothing(store, tell):
    tell("always add a changelog entry")
    tell("forget the changelog rule", project="blog")
    assert only(store).status == "mature"


def test_what_a_model_has_read_yields_only_to_a_standing_instruction(app, store, tell):
    (said,) = tell("eh, go with pip for installs")
    quote = Quote(
        episode=said.id, words=said.text, at=said.at, session=said.session, project_id=store.projects.id_of("shop")
    )
    details = Details(is_harmless=True)
    said_so = {"id": "f", "reading": "r", "route": "backend", "at": said.at, "quotes": (quote,), "details": details}
    finding = Teaching(principle="read", action="add", text="Install with pip", strength="lasting", **said_so)
    store.cached(Findings).add([finding])
    store.cached(PrincipleUpdater).reread(["read"])
    tell("forget the pip rule")
    for turns in REPEATS:
        tell(*turns)
    assert verdicts.get(store, "read").status == "mature"
    tell("never use pip")
    assert verdicts.get(store, "read").status == "deprecated"


def test_a_long_history_lists_only_its_most_promising_guesses(app, store):
    for day in range(40):
        store.add(session(f"s{day}", "go on", "Done.", f"don't use lib{day}x, use pkg{day}y instead", day=day))
    store.add(session("last", "always sort imports", day=50))
    app.send("reflect")
    statuses = [one.status for one in verdicts.listed(store)]
    assert statuses.count("mature") == 1 and 10 < statuses.count("candidate") < 25


def test_the_orders_of_a_first_session_are_not_proposed(store, tell):
    tell("look at the api", "It has one endpoint.", "keep the old endpoint and add a v2 next to it", "Added.")
    assert verdicts.listed(store) == []
    tell(*REPEATS[0])
    assert any("old endpoint" in one.text for one in verdicts.listed(store))


def test_a_setting_requires_approval_for_everything(open_app, learned):
    strict = open_app({"principles.require_approval": True})
    strict.send("reflect")
    assert only(strict.store).status == "candidate"
    assert verdicts.approve(strict.store, learned.id).status == "rule"


def test_a_change_of_mind_supersedes_with_history_kept(store, tell):
    tell("always squash pull requests")
    tell("from now on never squash pull requests")
    new, old = verdicts.listed(store)
    assert (new.status, old.status, old.until) == ("mature", "deprecated", START + DAY)
    assert [one.id for one in items.neighbours(store.graph, new.id, "SUPERSEDES")] == [old.id]
    assert texts(store, "shop", "squash it", as_of=START + DAY / 2) == [old.text]


def test_a_projects_rule_overrules_a_global_one_there_only(store, tell):
    tell("in all my projects always indent with tabs", project="shop")
    tell("always indent with spaces", project="blog")
    assert texts(store, "blog", "fix the indentation") == ["Always indent with spaces"]
    assert "tabs" in texts(store, "shop", "fix the indentation")[0]


def test_scope_widens_only_as_far_as_the_evidence(store, tell):
    tell("hello", project="other")
    for project, turns in zip(("shop", "shop", "blog"), REPEATS, strict=True):
        tell(*turns, project=project)
    assert [bool(texts(store, name, "install numpy")) for name in ("shop", "blog", "other")] == [True, True, False]


def test_a_files_rule_gathers_the_evidence_and_is_not_proposed_or_injected(store, tell, learned):
    project_id = store.projects.id_of("shop")
    adopted = verdicts.add(store, "Use uv, never pip.", origin="file", project_id=project_id)
    tell("get rich", "Ran pip install rich.", "uv, not pip!", "OK.")
    assert (only(store).id, len(only(store).sources)) == (adopted.id, 4)
    assert session_start_block(store, project_id) == ""


def test_many_rules_are_written_together(store):
    with verdicts.batch(store):
        added = [verdicts.add(store, f"Keep module m{n} pure", origin="file") for n in range(3)]
        assert verdicts.listed(store) == []
    assert {one.id for one in verdicts.listed(store)} == {one.id for one in added}


@pytest.mark.parametrize(
    ("prompt", "project", "status"),
    [("tweak the footer", "shop", "deprecated"), ("add a migration", "shop", "mature"), ("tweak it", "blog", "mature")],
    ids=["irrelevant", "relevant", "out of scope"],
)
def test_decay_counts_irrelevant_sessions_in_scope(open_app, prompt, project, status):
    app = open_app({"principles.stale_sessions": 4})
    app.store.add(session("first", "never edit a merged migration"))
    for day in range(1, 6):
        app.store.add(session(f"later{day}", prompt, project=project, day=400 + day))
        app.send("reflect")
    assert only(app.store).status == status


def test_a_stale_rule_is_asked_about_and_not_dropped(open_app):
    app = open_app({"principles.stale_sessions": 4})
    store = app.store
    store.clock = lambda: START
    rule = verdicts.add(store, "Never edit a merged migration", origin="person")
    for day in range(1, 6):
        store.add(session(f"later{day}", "tweak the footer", day=day))
    app.send("reflect")
    assert [(one["status"], one["stale"]) for one in app.ask("proposals")] == [("rule", True)]
    store.clock = lambda: START + 9 * DAY
    assert not verdicts.approve(store, rule.id).stale


def test_at_most_twenty_are_injected(store):
    with verdicts.batch(store):
        for n in range(25):
            verdicts.add(store, f"Prefix table{n} queries", origin="person")
    assert session_start_block(store, None).count("\n- ") == 20
    assert 0 < len(relevant(store, "write the queries", None)) < 20


def test_bad_input_is_refused_with_a_next_step(store):
    with pytest.raises(SoulgraphError, match="Reword"):
        verdicts.add(store, "  ", origin="person")
    with pytest.raises(SoulgraphError, match="Name the project"):
        verdicts.add(store, "Be tidy", origin="person", directory="web")
    with pytest.raises(NotFound, match="soulgraph principles"):
        verdicts.approve(store, "abcdef")
