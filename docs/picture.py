"""Takes the README's picture, docs/graph.png, from the demo's history: `uv run docs/picture.py`.

It needs Chromium, and looks best with the Inter font installed.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

PRINCIPLE = "Run the tests"  # the one whose evidence spans all three projects

command = [sys.executable, "-m", "soulgraph", "ui", "--demo", "--no-browser"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ui:
    try:
        link = ui.stdout.readline().strip()
        with (
            sync_playwright() as playwright,
            playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
        ):
            page = browser.new_page(
                viewport={"width": 1360, "height": 850}, device_scale_factor=1.5, color_scheme="dark"
            )
            page.goto(link)
            page.get_by_role("link", name="Principles", exact=True).click()
            page.locator("h2").get_by_role("link", name=PRINCIPLE).click()
            page.locator("aside").get_by_role("button", name="Approve").click()
            page.wait_for_selector("aside [data-tone=rule]")
            page.evaluate("location.hash = location.hash.replace('principles', 'graph')")
            page.wait_for_selector("canvas")
            page.wait_for_selector("#toast div", state="detached")
            page.mouse.move(0, 0)
            page.wait_for_timeout(1000)
            page.screenshot(path=Path(__file__).with_name("graph.png"))
    finally:
        ui.terminate()
