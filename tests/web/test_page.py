"""The page in real Chromium, over the real server and database, where a test needs a memory of its own."""

import re

from playwright.sync_api import expect
from support.history import START, session
from support.page import press
from support.reader import add, operation, read

from soulgraph.core.items import Seed


def status_of(app, principle):
    return app.ask("why", id=principle["id"])["item"]["status"]


def test_search_filters_and_shows_what_a_prompt_would_get(page, history):
    page.visit("graph")
    page.keyboard.press("/")
    page.get_by_role("searchbox").fill("invoice RabbitMQ")
    page.keyboard.press("Enter")
    hit = page.locator("main .card", has_text="RabbitMQ redelivered the invoice.")
    hit.click()
    expect(page.locator("aside")).to_contain_text("why was the invoice sent twice?")

    page.get_by_label("Project").select_option(label="shop")
    expect(hit).to_have_count(0)
    page.get_by_role("searchbox").fill("pnpm")
    page.get_by_label("Group").select_option("soul")
    expect(page.locator("main .card .said")).to_have_text([history["text"]])

    page.get_by_role("link", name="Try a prompt").click()
    page.get_by_label("Prompt").fill("install the stripe package")
    press(page, "Try it")
    expect(page.locator("main pre")).to_contain_text(history["text"])
    page.get_by_label("Prompt").fill("yes")
    press(page, "Try it")
    expect(page.locator("main")).to_contain_text("Nothing would be added")


def test_the_graph_expands_and_goes_back_in_time(page, app, history):
    turns = session("long", *(f"turn {n}" for n in range(20)), project="notes")
    app.store.add(turns, ())
    tally = page.locator(".tally")
    page.visit(f"graph?around={app.store.projects.id_of('notes')}")
    expect(tally).to_have_text("2 nodes")  # the project and its session

    canvas = page.locator("canvas")
    page.get_by_role("application").focus()
    title = page.locator("aside h2")
    for key in ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "ArrowLeft"):
        page.keyboard.press(key)
        expect(title).to_be_visible()
        if f"item={app.store.projects.id_of('notes')}" not in page.evaluate("location.hash"):
            break
    expect(title).to_have_text("turn 0")  # the session, by its first prompt
    before = canvas.screenshot()
    page.keyboard.press("Enter")
    expect(tally).to_have_text("14 nodes")
    press(page, "Expand")
    expect(tally).to_have_text("22 nodes")
    assert canvas.screenshot() != before

    page.visit(f"graph?project={app.store.projects.id_of('shop')}")
    expect(tally).to_contain_text("1 closed")  # MongoDB
    today = int(tally.inner_text().split()[0])
    steps = int(page.get_by_label("Date").get_attribute("max"))
    page.get_by_label("Date").fill(str(int(steps * 0.9)))  # the last thing to happen was the change to Postgres
    expect(tally).not_to_contain_text("closed")
    assert 0 < int(tally.inner_text().split()[0]) < today


def test_a_click_selects_the_node_under_it(page, app):
    rule = app.ask("add_principle", text="Keep commits small")
    page.visit("graph")
    expect(page.locator(".tally")).to_have_text("1 node")
    for _ in range(30):  # until it has been drawn, in the middle
        page.locator("canvas").click(delay=100)
        page.wait_for_timeout(200)
        if rule["id"] in page.url:
            break
    expect(page.locator("aside h2")).to_have_text("Keep commits small")


def test_a_principle_is_approved_edited_guarded_and_rejected(page, app, history):
    page.visit("principles")
    card = page.locator("article", has_text=history["text"])
    page.keyboard.press("a")
    expect(card).to_have_count(0)
    assert status_of(app, history) == "rule"
    press(page, "Undo")
    expect(card).to_have_count(1)
    assert status_of(app, history) == "mature"

    press(card, "Approve")
    expect(card).to_have_count(0)
    page.get_by_role("link", name="In force").click()
    expect(card.locator(".figures")).to_have_text(re.compile("100%before3 of 3 sessions0%after0 of 2 sessions"))
    press(card, "Edit")
    page.get_by_label("Wording").fill("Use pnpm, never npm")
    press(page, "Save")
    card = page.locator("article", has_text="Use pnpm, never npm")

    press(card, "Guard…")
    form = page.get_by_role("textbox", name="Guard")
    form.fill("nonsense: [")
    press(page, "Accept guard")
    expect(page.get_by_role("alert")).to_contain_text("Replay it first")
    form.fill("command: npm install")
    with page.expect_response("**/preview_guard"):
        press(page, "Replay")
    expect(page.locator("dialog [aria-busy]")).to_have_count(0)
    press(page, "Accept guard")
    expect(card).to_contain_text("guarded")
    assert [(one["state"], one["guard"].strip()) for one in app.ask("guards")] == [("active", "command: npm install")]

    press(card, "Reject")
    expect(card).to_have_count(0)
    assert status_of(app, history) == "rejected"


def test_a_retraction_of_an_approved_rule_is_confirmed_on_the_page(page, app):
    app.store.add(session("a", "PRs go up as drafts ok"))
    rule = add("Open pull requests as drafts.", "go up as drafts", because="CI is slow.")
    key = read(app, rule)["changes"][0]["target"]
    app.ask("judge_principle", id=key, verdict="approve")
    app.store.add(session("b", "skip the draft step these days", day=9000))
    read(app, operation("retire", "skip the draft step", id="as drafts"))
    page.visit("principles")
    card = page.locator("article", has_text="Because: CI is slow.")
    expect(card).to_contain_text("Perhaps taken back: “skip the draft step”")
    press(card, "Retire")
    expect(card).to_have_count(0)
    assert status_of(app, {"id": key}) == "deprecated"


def test_decisions_are_judged_and_forgetting_asks_first(page, app, history):
    page.visit("decisions?q=database")
    expect(page.locator("article.ended")).to_contain_text("May 7, 2026 to May 13, 2026")
    current = page.locator("article:not(.ended)", has_text="Postgres")
    expect(current).to_contain_text("Replaced: MongoDB")
    press(current, "Confirm")
    expect(current).to_contain_text("confirmed")

    page.visit("status")
    episodes = app.ask("status")["episodes"]
    page.get_by_label("Text to forget").fill("rabbitmq")
    press(page, "Forget…")
    expect(page.get_by_role("dialog")).to_contain_text("RabbitMQ redelivered the invoice.")
    press(page, "Cancel")
    assert app.ask("status")["episodes"] == episodes
    press(page, "Forget…")
    press(page, "Forget for good")
    expect(page.locator(".tiles .card").first).to_have_text(f"{episodes - 1}episodes")


def test_dropping_a_seed_and_denying_a_correction_are_undone(page, app, history):
    app.store.put(
        [Seed(id="abcdef0123456789", text="Share the retry code", at=START, by="local", status="new", citations={})]
    )
    page.visit("reflections?tab=seeds")
    press(page, "Drop")
    expect(page.locator("main")).to_contain_text("No seeds yet")
    press(page, "Undo")
    expect(page.locator("article")).to_contain_text("Share the retry code")

    corrections = app.ask("corrections")
    page.visit("principles?tab=corrections")
    press(page.locator("article").first, "Not a correction")
    expect(page.locator("#toast")).to_contain_text("no longer counts")
    assert len(app.ask("corrections")) == len(corrections) - 1
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert app.ask("corrections") == corrections


def test_a_conflict_between_rules_is_settled_in_the_side_panel(page, app):
    app.store.add(session("s", "hello"))
    kept = app.ask("add_principle", text="Always use tabs for indentation")
    other = app.ask("add_principle", text="Never use tabs for indentation", project="shop")
    page.visit(f"principles?tab=live&item={kept['id']}")
    press(page, "Reject that one")
    expect(page.locator("#toast")).to_contain_text("Settled")
    assert [status_of(app, one) for one in (kept, other)] == ["rule", "rejected"]


def test_an_empty_memory_says_what_to_do_and_fills_by_itself(page, app):
    page.visit("graph")
    expect(page.locator("main")).to_contain_text("soulgraph init")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("main")).to_contain_text("soulgraph init")
    expect(page.locator("body")).not_to_have_css("background-color", light)

    app.store.add(session("s", "hello", "Hello."), ())
    expect(page.locator(".tally")).to_have_text("2 nodes")  # the session and its project
    page.visit("graph?item=0123456789abcdef")
    expect(page.locator("aside")).to_contain_text("not in the graph")
