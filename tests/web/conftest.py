import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support.history import session
from support.product import COMMAND, scratch_environment
from support.servers import TOKEN, http_server

from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright is open, no other test can run an event loop on this thread."""
    if not (chromium := shutil.which("chromium")):
        assert not os.environ.get("CI"), "chromium is not installed"
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def signed_in(browser, base, token):
    """Signed in, once `page.visit("view?…")` has been called. Any script error or outside request fails the test."""
    with browser.new_context(locale="en-US", timezone_id="UTC") as context:
        page, problems = context.new_page(), []
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda line: problems.append(line.text) if "Security Policy" in line.text else None)
        page.on("request", lambda sent: None if sent.url.startswith(base) else problems.append(sent.url))

        def visit(route):
            if page.url == "about:blank":
                page.goto(f"{base}/#token={token}")
                page.wait_for_selector("main > div")
            page.evaluate("route => new Promise(done => { location.hash = route; setTimeout(done, 50) })", f"#/{route}")
            page.wait_for_selector("main:not([aria-busy])")

        page.visit = visit
        yield page
    assert problems == []


@pytest.fixture
def page(browser, app):
    """The page of a memory that this test has to itself, served in the test's own process."""
    with http_server(app.ask) as client, signed_in(browser, str(client.base_url).rstrip("/"), TOKEN) as page:
        yield page


class Site:
    """A real daemon, and the real command that serves its page."""

    def __init__(self, door, folder):
        self.door, self.folder = door, folder
        self.environment = os.environ | scratch_environment(folder) | {"SOULGRAPH_TOKEN": TOKEN, "TZ": "UTC"}
        self.home = Home(self.environment["SOULGRAPH_HOME"])
        self.ask = Client(self.home).send

    def run(self, *args):
        return subprocess.run([COMMAND, *args], env=self.environment, capture_output=True, text=True).stdout

    def add(self, messages, actions=()):
        self.ask("add", messages=[asdict(one) for one in messages], actions=[asdict(one) for one in actions])
        self.ask("reflect")
        self.ask("settle")


@pytest.fixture(scope="module", params=["ui", "serve"])
def site(request):
    """Shared by a module's tests, each of which keeps to a project of its own."""
    with tempfile.TemporaryDirectory(prefix="sg") as folder:
        site = Site(request.param, Path(folder).resolve())
        command = [COMMAND, site.door, *{"ui": ["--no-browser"], "serve": ["--port", "0"]}[site.door]]
        with subprocess.Popen(command, env=site.environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                base, _, token = server.stdout.readline().split()[-1].partition("#token=")
                site.base, site.token = base.rstrip("/"), token or TOKEN
                yield site
            finally:
                server.terminate()
                launch.stop(site.home)


@pytest.fixture
def tab(browser, site):
    """The page of the shared site."""
    with signed_in(browser, site.base, site.token) as page:
        yield page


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
