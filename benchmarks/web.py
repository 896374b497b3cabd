"""What the web page's graph and sessions cost on a large memory, beside a small one.

    uv run benchmarks/web.py [--episodes 100000]

The small memory is the demo's history, repeated to 1,000 episodes and reflected on. More of it is then added without
reflection, and every fifth new episode mentions one entity: the worst node to expand. Frames are timed in Chromium.
"""

import argparse
import shutil
import statistics
import threading
import time
import tomllib
from itertools import batched, count, islice
from pathlib import Path

import orjson
from playwright.sync_api import sync_playwright
from recall_common import scratch_app

from soulgraph import demo
from soulgraph.core.messages import Message, Place
from soulgraph.daemon.wire import encode
from soulgraph.graph import entities
from soulgraph.protocol.calls import Call
from soulgraph.web.access import Access, new_token
from soulgraph.web.server import WebServer, address, bind

SMALL = 1000
HUB = entities.StoredEntity("hub", "a name in every fifth message", "Concept")
# Moves the date slider once a frame, which has the whole graph drawn again.
FRAMES = """async () => {
  const [slider, times] = [document.querySelector("[type=range]"), []];
  for (let n = 0; n < 60; n++) {
    slider.value = slider.max - (n % 2);
    slider.dispatchEvent(new Event("input"));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, n) => time - times[n]);
}"""


def messages():
    sessions = tomllib.loads(Path(demo.__file__).with_name("history.toml").read_text())["session"]
    start = time.time() - 3 * 365 * 86400
    for number in count():
        session = sessions[number % len(sessions)]
        for n, text in enumerate(session["turns"] * 4):
            key, at, role = f"{number}/{n}", start + 3600 * number + n, "assistant" if n % 2 else "user"
            yield Message(key, key, f"s{number}", Place(session["project"]), at, role, f"{text} ({key})", "messages")


def timed(app, op, **args):
    runs = []
    for _ in range(5):
        start = time.perf_counter()
        piece = app.send(op, **args)
        runs.append(1000 * (time.perf_counter() - start))
    return statistics.median(runs), len(piece.get("nodes", ()))


def frame_time(app):
    access = Access(new_token())
    with bind("127.0.0.1", 0) as listener, sync_playwright() as playwright:
        server = WebServer(listener, access, Call(lambda op, /, **args: orjson.loads(encode(app.send(op, **args)))))
        (thread := threading.Thread(target=server.run, daemon=True)).start()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{address(listener)}/#token={access.token}")
        page.get_by_role("link", name="Graph", exact=True).click()
        page.wait_for_selector("canvas", timeout=120_000)
        frames = page.evaluate(FRAMES)
        server.stop()
        thread.join()
    return statistics.median(frames), None


def measure(app):
    principle = max(app.send("principles"), key=lambda one: len(one["evidence"]))
    return {
        "opening picture": timed(app, "atlas"),
        "expand a principle": timed(app, "atlas_around", id=principle["id"]),
        "expand a project": timed(app, "atlas_around", id=app.store.projects.id_of("bookshop")),
        "expand the busiest entity": timed(app, "atlas_around", id=HUB.id),
        "list the sessions": timed(app, "sessions"),
        "read a session": timed(app, "read_session", id=app.send("sessions")["sessions"][0]["id"]),
        "frame": frame_time(app),
    }


def grow(store, source, number):
    entities.ensure(store.graph, [HUB], store.now())
    for batch in batched(islice(source, number), 2000):
        store.add(batch, ())
        entities.mention(store.graph, [(one.id, HUB.id) for one in batch[::5]], store.now())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    size, source = parser.parse_args().episodes, messages()
    with scratch_app() as app:
        grow(app.store, source, SMALL)
        app.send("reflect")
        small = measure(app)
        grow(app.store, source, size - SMALL)
        print(f"{'':28}{SMALL:>10,}{size:>10,}   ratio  nodes")
        for name, (taken, nodes) in measure(app).items():
            print(f"{name:28}{small[name][0]:7.0f} ms{taken:7.0f} ms{taken / small[name][0]:8.1f}  {nodes or '':>5}")


if __name__ == "__main__":
    main()
