"""A day's use of the page in real Chromium, once under `soulgraph ui` and once behind `soulgraph serve`."""

import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import Error, expect
from support.history import session, write_messages
from support.page import MARKUP, follow, press
from support.reader import add, fact, operation, read

from soulgraph.core.messages import Action


def project_id(site, name):
    return next(one["id"] for one in site.ask("projects") if one["name"] == name)


def item(site, key):
    return site.ask("show", id=key)["item"]


def undo(tab):
    press(tab.locator("#toast"), "Undo")
    expect(tab.locator("#toast")).to_contain_text("Undone")


def test_status_agrees_with_doctor_and_outlasts_a_failure(tab, site):
    def doctors_problems():
        checks = json.loads(site.run("doctor", "--json"))
        return [one["detail"] for one in checks if one["level"] != "ok"]

    tab.visit("status")
    findings = tab.locator(".finding p")
    expect(findings).to_have_text(doctors_problems())
    expect(findings.first).to_contain_text("No hooks are registered")
    expect(tab.locator(".health")).not_to_contain_text("capture")

    tab.route("**/api/*", lambda route: route.abort())
    expect(tab.locator("#banner")).to_contain_text("does not answer")
    site.run("pause")
    tab.unroute("**/api/*")
    expect(findings.last).to_contain_text("soulgraph resume")
    expect(findings).to_have_text(doctors_problems())
    expect(tab.locator("#banner")).to_be_hidden()
    site.run("resume")

    press(tab, "Reflect now")
    expect(tab.locator("#toast")).to_contain_text("Reflected on everything")


def test_forgetting_shows_the_rules_first_and_cannot_be_cancelled_once_begun(tab, site):
    chatter = [f"step {n} of the payroll export" for n in range(60)]
    said = session("payroll-1", *chatter, "sign every payslip", "Yes.", "round wages down", project="payroll")
    site.add([*said, *session("payroll-2", "again: round wages down", project="payroll", day=1)])
    rules = (
        add("Sign every payslip.", "sign every payslip"),
        add("Round wages down.", "round wages down", "again: round"),
    )
    read(site, *rules, fact("Payslips are PDFs.", "step 58", op="decision"), project="payroll")
    preview = site.run("forget", "--session", "payroll-1", "--dry-run")
    assert re.search("Round wages down.\n.*may be learned again", preview)
    assert preview.index("Sign every payslip.") < preview.index("step 0 of")

    tab.visit(f"session?id={said[0].id}")
    press(tab, "Forget session…")
    dialog = tab.get_by_role("dialog")
    gone, weakened = (dialog.locator("section", has_text=title) for title in ("These go", "These lose evidence"))
    expect(gone.locator(".said")).to_have_text(["Sign every payslip.", re.compile("Payslips are PDFs")])
    expect(weakened.locator(".said")).to_have_text(["Round wages down."])
    expect(dialog.get_by_text("step 0 of")).to_be_hidden()
    press(tab, "Cancel")
    assert len(site.ask("episodes", project="payroll", limit=0)) == 64

    press(tab, "Forget session…")
    expect(dialog).to_be_visible()
    held = []
    tab.route("**/api/forget", lambda route: held.append(route))
    press(tab, "Forget for good")
    expect(dialog).to_contain_text("Working…")
    expect(dialog.get_by_role("button", name="Cancel")).to_have_count(0)
    tab.keyboard.press("Escape")
    expect(dialog).to_be_visible()
    held[0].continue_()
    expect(tab.locator("#toast")).to_contain_text("63 messages")
    expect(tab.locator("h1")).to_have_text("Sessions")
    assert len(site.ask("episodes", project="payroll", limit=0)) == 1


def test_the_place_is_kept_through_an_action_and_a_change_from_outside(tab, site):
    words = [f"{colour}-{thing}" for colour in ("red", "tan", "blue", "grey", "pink") for thing in "abcdefgh"]
    site.add(session("atlas-1", *(f"the {word} layer is vector" for word in words for _ in "12"), project="atlas"))
    made = [fact(f"Layer {word}.", f"the {word} layer", op="decision", subject=word) for word in words]
    read(site, *made, project="atlas")
    tab.visit(f"decisions?project={project_id(site, 'atlas')}")
    tab.get_by_role("button", name="Show more").click()
    cards = tab.locator("main article")
    expect(cards).to_have_count(40)
    card = tab.locator(f'[data-stop="{cards.nth(32).get_attribute("data-stop")}"]')
    card.scroll_into_view_if_needed()
    top = card.bounding_box()["y"]
    press(card, "Confirm")
    expect(card).to_contain_text("confirmed")
    expect(cards).to_have_count(40)
    expect(card).to_be_focused()
    assert abs(card.bounding_box()["y"] - top) < 2

    later = session("atlas-2", "let's use Postgres for the tile database", "Done.", project="atlas", day=2)
    card.get_by_role("button", name="Close").focus()
    site.run("import", write_messages(site.folder / "later.jsonl", later))
    site.ask("reflect")
    expect(cards.first).to_contain_text("Postgres")
    expect(card.get_by_role("button", name="Close")).to_be_focused()
    assert abs(card.bounding_box()["y"] - top) < 2

    tab.get_by_label("Topic").fill("half typed")
    site.ask("judge_decision", id=card.get_attribute("data-stop"), verdict="close")
    expect(card).to_contain_text("ended")
    tab.keyboard.type("!")
    expect(tab.get_by_label("Topic")).to_have_value("half typed!")


def test_a_search_hit_leads_into_its_session(tab, site):
    turns = [f"turn {n} about the kiosk" for n in range(100)]
    turns[61] = "データベースの移行は**金曜日**に行います"
    turns[62] = "log " * 1500 + "the very end"
    said = session("kiosk-1", *turns, project="kiosk")
    helper = [replace(one, key="sub", thread="a1") for one in session("kiosk-1", "count the tills", project="kiosk")]
    calls = [
        Action("c1", "kiosk-1", said[61].at + 1, "Bash", command="make migrate", outcome="failed", error="no table"),
        Action("c2", "kiosk-1", said[61].at + 2, "Bash", thread="a1", command="count-tills"),
    ]
    site.add([*said, *helper], calls)
    where = f"project={project_id(site, 'kiosk')}"
    tab.visit(f"search?{where}&q=zxqv blorf")
    expect(tab.locator("main h2")).to_have_text("Nothing matches")
    tab.visit(f"search?{where}&q=データベースの移行はいつ")
    expect(tab.locator(".hit").first.locator("mark")).to_have_text(["データベース", "移行"])

    follow(tab, "Read the session")
    linked = tab.locator(".linked")
    expect(linked).to_contain_text("移行は金曜日に")
    expect(linked).to_be_in_viewport()
    expect(tab.locator(".pager").first).to_contain_text("Page 2 of 3")
    expect(linked.get_by_text("make migrate")).to_be_hidden()
    linked.get_by_text("1 tool call: Bash (1 failed)").click()
    expect(linked.get_by_text("no table")).to_be_visible()
    expect(tab.locator("main")).not_to_contain_text("the very end")
    follow(tab, "Read the whole message")
    expect(tab.locator("aside .whole")).to_contain_text("the very end")
    expect(tab.locator("aside").get_by_role("link", name="Read the session")).to_be_visible()
    follow(tab, "Later")
    expect(tab.locator(".turn .said")).to_have_text(turns[80:])

    follow(tab, "Sessions")
    expect(tab.locator("main .card")).to_have_text([re.compile("100 messages.*turn 0 about")])
    tab.locator("main .card").click()
    follow(tab, "count the tills")
    expect(tab.locator(".calls")).to_have_text(re.compile("^Bashcount-tills$"))


def test_a_label_in_the_graph_can_be_clicked(tab, site):
    site.add(session("labels-1", "hello", project="labels"))
    rule = site.ask("add_principle", text="Keep the shipping labels short", project="labels")
    tab.visit(f"graph?around={rule['id']}")
    expect(tab.locator(".tally")).to_have_text("1 node")
    box = tab.locator("canvas").bounding_box()
    on_the_label = {"x": box["width"] / 2 + 70, "y": box["height"] / 2 + 46}  # the node is 27 pixels in radius
    for _ in range(30):  # until it has been drawn
        tab.locator("canvas").click(position=on_the_label, delay=100)
        tab.wait_for_timeout(200)
        if "item=" in tab.url:
            break
    expect(tab.locator("aside h2")).to_have_text(rule["text"])


def test_proposals_are_reviewed_by_key_and_each_step_is_undone_alone(tab, site):
    subjects = ("tariffs", "pallets", "customs forms", "drivers", "fuel cards", "route maps", "cold storage")
    said = [session(f"depot-{n}", f"mind the {one}", project="depot", day=n)[0] for n, one in enumerate(subjects)]
    site.add(said)
    read(site, *(add(f"Ask before changing {one}.", f"mind the {one}") for one in subjects), project="depot")
    where = f"project={project_id(site, 'depot')}"
    first, second, third = (one["id"] for one in site.ask("proposals", project="depot")[:3])
    tab.visit(f"principles?{where}")
    expect(tab.locator(".proposal .quote")).to_have_text([re.compile("mind the")] * 5)
    tab.route("**/api/proposals", lambda route: route.abort())  # so that three cards go in one redraw
    tab.keyboard.type("are")
    tab.get_by_label("Wording").fill("Tell the depot first.")
    tab.get_by_label("Last day").fill("2099-03-31")
    tab.get_by_label("Wording").press("Enter")
    expect(tab.get_by_role("dialog")).to_have_count(0)
    tab.unroute("**/api/proposals")
    expect(tab.locator(".proposal")).to_have_count(4)
    expect(tab.locator(".proposal").first).to_be_focused()
    assert [item(site, key)["status"] for key in (first, second, third)] == ["rule", "rejected", "rule"]
    assert item(site, third)["ends_at"].startswith("2099-04-01T00:00")

    follow(tab, "In force")
    card = tab.locator("article", has_text="Tell the depot first.")
    expect(card).to_contain_text("until Mar 31, 2099")
    press(card, "Reject")
    expect(card).to_have_count(0)
    tab.keyboard.press("u")
    expect(card).to_contain_text("until Mar 31, 2099")  # with the wording and the date of the step before

    press(card, "Edit")
    tab.get_by_label("Scope").select_option(label="In every project")
    tab.get_by_label("Wording").fill("word " * 2000)
    press(tab, "Save")
    expect(tab.get_by_role("alert")).not_to_be_empty()
    press(tab, "Cancel")
    assert (item(site, third)["scope"], item(site, third)["text"]) == ("project", "Tell the depot first.")

    tab.visit(f"steps?{where}")
    step = tab.locator("article", has_text=item(site, second)["text"])
    press(step, "Undo")
    expect(step).to_contain_text("undone")
    assert [item(site, key)["status"] for key in (first, second)] == ["rule", "mature"]

    tab.visit(f"principles?{where}")
    press(tab, "Add a rule")
    tab.get_by_label("Wording").fill("Weigh every crate")
    tab.get_by_label("Scope").select_option(label="Only in depot")
    press(tab, "Save")
    expect(tab.locator("#toast")).to_contain_text("in force")
    expect(tab.locator("aside h2")).to_have_text("Weigh every crate")
    expect(tab.locator("main")).to_contain_text("Weigh every crate")


def test_the_week_offers_a_guard_which_a_rewording_keeps(tab, site):
    for day in range(3):
        turns = f"add chart {day}", "I ran `npm install chart.js`.", "Never use npm, use pnpm.", "Done."
        site.add(session(f"charts-{day}", *turns, project="charts", day=day - 400))
    (rule,) = (one for one in site.ask("principles", project="charts") if one["status"] == "mature")
    tab.visit(f"?project={project_id(site, 'charts')}")
    expect(tab.locator(".heading")).to_contain_text("to Apr 1, 2025, your latest week")
    expect(tab.locator(".tiles .card").first).to_have_text("3sessions")
    again = tab.locator("section", has_text="You had to say these again")
    press(again, "Guard it…")
    press(tab, "Accept guard")
    expect(again).to_contain_text("guarded")

    follow(tab, "Earlier")
    expect(tab.locator("main")).to_contain_text("No sessions in this week")
    follow(tab, "Later")
    follow(again, rule["text"])
    panel = tab.locator("aside")
    press(panel, "Edit")
    tab.get_by_label("Wording").fill("Install packages with pnpm, never with npm")
    press(tab, "Save")
    expect(panel.locator("h2")).to_have_text("Install packages with pnpm, never with npm")
    expect(panel).to_contain_text("guarded")

    press(panel, "Edit")
    tab.get_by_label("Wording").fill("Write the changelog in French")
    press(tab, "Save")
    question = tab.get_by_role("dialog", name="Before this is saved")
    expect(question).to_contain_text("guard off")
    press(question, "Cancel")
    assert [one["state"] for one in site.ask("guards", project="charts")] == ["active"]
    press(tab, "Save")
    press(question, "Go ahead")
    expect(panel.locator("h2")).to_have_text("Write the changelog in French")
    undo(tab)
    expect(panel).to_contain_text("guarded")

    follow(tab.locator("section", has_text="Worked on"), "“")
    expect(tab.locator(".linked")).to_be_visible()


def test_a_decision_reads_as_replaced_is_corrected_and_comes_back(tab, site):
    site.add(session("orders-1", "let's use MongoDB for the orders database", "Set up.", project="orders"))
    moved = "we're switching the orders database from MongoDB to Postgres"
    site.add(session("orders-2", moved, "Moved.", project="orders", day=9))
    old, new = site.ask("decisions", project="orders", history=True)
    tab.visit(f"decisions?project={project_id(site, 'orders')}&item={old['id']}")
    panel = tab.locator("aside")
    expect(panel.locator(".bar")).to_contain_text("replaced May 13, 2026")
    follow(panel.locator(".note", has_text="Replaced by"), "Postgres")
    expect(panel.locator("h2")).to_have_text(new["text"])
    tab.keyboard.press("e")
    tab.get_by_label("Wording").fill("Orders live in Postgres 17.")
    press(tab, "Save")
    expect(panel).to_contain_text(f"“{new['text']}”")
    card = tab.locator("article:not(.ended)", has_text="Orders live in Postgres 17.")
    press(panel, "Mute")
    expect(panel.locator(".bar")).to_contain_text("muted")
    undo(tab)
    expect(panel.locator(".bar")).not_to_contain_text("muted")
    press(card, "Not a decision")
    expect(card).to_have_count(0)
    undo(tab)
    expect(card).to_have_count(1)


def test_facts_show_their_history_and_a_models_change_is_taken_back(tab, site):
    site.add(session("ports-1", "staging listens on 8443", project="ports"))
    read(site, fact("Staging listens on 8443", "listens on 8443", subject="staging"), project="ports")
    site.add(
        session("ports-2", "staging is on 9443 now", "Noted.", "the hang was a stale lock", project="ports", day=1)
    )
    moved = fact("Staging listens on 9443", "on 9443 now", subject="staging", replaces="8443")
    parts = {"symptom": "it hangs", "cause": "a stale lock", "fix": "delete it"}
    lesson = operation("lesson", "a stale lock", text="If it hangs, delete the lock", **parts)
    read(site, moved, lesson, project="ports")
    where = f"project={project_id(site, 'ports')}"
    tab.visit(f"facts?{where}")
    expect(tab.locator("article.ended")).to_contain_text("Replaced by: Staging listens on 9443")
    press(tab.locator("article:not(.ended)"), "Mute")
    expect(tab.get_by_role("link", name="Muted")).to_have_text("Muted1")
    follow(tab, "Muted")
    press(tab, "Unmute")
    expect(tab.locator("main")).to_contain_text("Nothing is muted")
    tab.get_by_role("link", name=re.compile("^Lessons")).click()
    expect(tab.locator("article")).to_contain_text("delete the lock")
    press(tab, "Remember something")
    tab.get_by_label("Wording").fill("The proxy needs a restart on Mondays")
    press(tab, "Save")
    expect(tab.locator("aside .whole")).to_have_text("The proxy needs a restart on Mondays")

    tab.visit(f"readings?{where}")
    latest = tab.locator("article").first
    latest.get_by_text("1 fact").click()
    press(latest.locator("details .row", has_text="“on 9443 now”"), "Take back…")
    press(tab, "Take back")
    expect(latest.locator("summary")).to_have_text(["1 lesson"])
    assert [one["text"] for one in site.ask("knowledge", project="ports", kind="fact")] == ["Staging listens on 8443"]


def test_a_routine_is_offered_and_dismissed(tab, site):
    for day in range(3):
        site.add(session(f"ship-{day}", "commit, push and open a PR", "Done.", project="ship", day=day))
    tab.visit(f"week?project={project_id(site, 'ship')}")
    follow(tab, "slash command")
    expect(tab.locator("article")).to_contain_text("soulgraph routines save")
    press(tab, "Dismiss")
    expect(tab.locator("article")).to_contain_text("dismissed")
    press(tab, "Undo")
    expect(tab.locator("article")).to_contain_text("offered")


def test_hostile_text_stays_text_and_fits_a_phone_in_every_view(tab, site):
    hostile, name = f"{MARKUP} {'W' * 90} {'長' * 40}", "<img src=x onerror=window.ran=1>" + "w" * 40
    turns = f"let's use Postgres for the ledger database {hostile}", f"The zebra is {hostile} **{MARKUP}**"
    said = session("hostile", *turns, project=name, day=-100)
    site.add(said, [Action("h", "hostile", said[1].at + 1, MARKUP, command=hostile, error=hostile)])
    site.ask("meditate", day="2026-01-24")
    found = [fact(f"{op} {hostile}", "ledger database", op=op) for op in ("fact", "decision")]
    read(site, add(f"Avoid {hostile}", "ledger database"), *found, project=name)
    rule = site.ask("add_principle", text=f"Never write {hostile}", project=name)
    tab.set_viewport_size({"width": 375, "height": 700})
    lists = ("week", "principles", "decisions", "facts", "reflections", "sessions", "status", "steps", "readings")
    for route in (
        *(f"{view}?" for view in lists),
        "search?q=zebra",
        "prompt?q=what is the zebra",
        "principles?tab=live",
        f"session?id={said[1].id}",
        f"graph?item={rule['id']}",
        f"search?item={said[1].id}",
    ):
        tab.visit(f"{route}&project={project_id(site, name)}")
        expect(tab.locator("aside" if "item=" in route else "main")).to_contain_text("<img src=x")
        assert tab.locator("main, aside").locator("img, script, b:text-is('zebra')").count() == 0
        tab.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        too_wide = "all => all.filter(one => one.scrollWidth > one.clientWidth).map(one => one.tagName)"
        assert tab.locator("html, main, aside").evaluate_all(too_wide) == [], route
    expect(tab.locator("aside .whole")).to_have_text(turns[1])
    assert tab.evaluate("window.ran") is None
    with pytest.raises(Error, match="TrustedHTML"):
        tab.evaluate("markup => document.body.innerHTML = markup", MARKUP)


@pytest.mark.parametrize("site", ["ui"], indirect=True)
def test_an_open_page_does_not_restart_a_stopped_daemon(tab, site):
    tab.visit("steps")
    site.run("stop")
    expect(tab.locator("#banner")).to_contain_text("soulgraph is stopped")
    assert not site.home.socket().exists()
    follow(tab, "Sessions")
    expect(tab.locator("#banner")).to_be_hidden()
