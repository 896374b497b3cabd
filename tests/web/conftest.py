import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.history import session
from support.servers import TOKEN, http_server

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright is open, no other test can run an event loop on this thread."""
    if not (chromium := shutil.which("chromium")):
        assert not os.environ.get("CI"), "chromium is not installed"
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, app):
    """Signed in, once `page.visit("view?…")` has been called. Any script error or outside request fails the test."""
    with http_server(app.ask) as client, browser.new_context(locale="en-US", timezone_id="UTC") as context:
        page, base, problems = context.new_page(), str(client.base_url).rstrip("/"), []
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda line: problems.append(line.text) if "Security Policy" in line.text else None)
        page.on("request", lambda sent: None if sent.url.startswith(base) else problems.append(sent.url))

        def visit(route):
            if page.url == "about:blank":
                page.goto(f"{base}/#token={TOKEN}")
                page.wait_for_selector("main > div")
            page.evaluate("route => new Promise(done => { location.hash = route; setTimeout(done, 50) })", f"#/{route}")
            page.wait_for_selector("main:not([aria-busy])")

        page.visit = visit
        yield page
    assert problems == []


@pytest.fixture
def history(app):
    """A correction made in three sessions and not in the next two, and a decision that was replaced."""
    said = ("don't use npm in this repo, install packages with pnpm", "npm again? we install with pnpm here")
    messages = []
    for day, correction in enumerate((*said, "wrong package manager. use pnpm, not npm")):
        messages += session(
            f"s{day}", f"add chart {day}", "I ran `npm install chart.js`.", correction, "Done.", day=day
        )
    messages += session("s3", "let's use MongoDB for the orders database", "It is set up.", day=3)
    messages += session("s4", "we're switching the orders database from MongoDB to Postgres", "It is moved.", day=9)
    messages += session("b", "why was the invoice sent twice?", "RabbitMQ redelivered the invoice.", project="billing")
    app.store.add(messages, ())
    app.ask("reflect")
    (principle,) = [one for one in app.ask("principles") if one["status"] == "mature"]
    return principle
