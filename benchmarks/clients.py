"""Throughput and errors with many clients at once, against one client in the same run.

    python benchmarks/clients.py MESSAGES.jsonl [--clients 20] [--seconds 5] [--rounds 3]

It imports a messages file into a scratch home and starts `soulgraph serve`. Each client sends its next request as
soon as it has an answer: nine in ten are searches or prompts made of the file's messages, and one in ten is a save.
Every save is looked for at the end. Rounds of one client and of many alternate, and the medians are shown.
"""

import argparse
import http.client
import itertools
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client
from soulgraph.demo.scratch_home import move_home

TOKEN = os.urandom(16).hex()
HEADERS = {
    "Authorization": f"Bearer {TOKEN}",
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
}
NUMBERS = itertools.count()


class OverHttp:
    name = "MCP over HTTP"

    def __init__(self, port, cwd):
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

    def _tool(self, name, **arguments):
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        self._connection.request("POST", "/mcp", json.dumps(request), HEADERS)
        result = json.load(self._connection.getresponse())["result"]
        if result.get("isError"):
            raise RuntimeError(result["content"])

    def read(self, text):
        self._tool("search", query=text)

    def save(self, text):
        self._tool("save", text=text)


class OverSocket:
    name = "prompt hooks"

    def __init__(self, port, cwd):
        self._cwd = cwd

    def read(self, text):
        event = {"session_id": f"session-{next(NUMBERS) // 20}", "cwd": self._cwd, "prompt": text}
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(Home().socket()))
            connection.sendall(b"hook UserPromptSubmit cli\n" + json.dumps(event).encode())
            connection.shutdown(socket.SHUT_WR)
            json.loads(connection.makefile("rb").read() or "{}")

    def save(self, text):
        Client().send("save", text=text)


def work(client, texts, seed, deadline, saved):
    """Each request's seconds, and the number of errors."""
    chance, times, errors = random.Random(seed), [], 0
    while (start := time.perf_counter()) < deadline:
        try:
            if chance.random() < 0.1:
                client.save(text := f"Benchmark note {next(NUMBERS)}.")
                saved.append(text)
            else:
                client.read(chance.choice(texts))
            times.append(time.perf_counter() - start)
        except Exception as error:
            print(f"{type(error).__name__}: {error}", file=sys.stderr)
            errors += 1
    return times, errors


def cpu_seconds(pids):
    """Zero where there is no /proc."""
    stats = [Path(f"/proc/{pid}/stat") for pid in pids]
    fields = [stat.read_text().rpartition(")")[2].split() for stat in stats if stat.exists()]
    return sum(int(one[11]) + int(one[12]) for one in fields) / os.sysconf("SC_CLK_TCK")


def measure(make, count, texts, seconds, saved, pids):
    """Requests a second; the median, the 95th percentile and the server's CPU per request, in ms; errors."""
    start, cpu = time.perf_counter(), cpu_seconds(pids)
    with ThreadPoolExecutor(count) as pool:
        runs = [pool.submit(work, make(), texts, next(NUMBERS), start + seconds, saved) for _ in range(count)]
    times = sorted(time for run in runs for time in run.result()[0])
    done, errors = len(times), sum(run.result()[1] for run in runs)
    each = times[done // 2], times[done * 95 // 100], (cpu_seconds(pids) - cpu) / done
    return done / (time.perf_counter() - start), *(1000 * seconds for seconds in each), errors


def compare(kind, port, cwd, texts, options, saved, pids):
    rounds = {1: [], options.clients: []}
    measure(lambda: kind(port, cwd), 1, texts, 1, saved, pids)
    for _, count in itertools.product(range(options.rounds), rounds):
        rounds[count].append(measure(lambda: kind(port, cwd), count, texts, options.seconds, saved, pids))
    rates, errors = [], 0
    for count, results in rounds.items():
        rate, median, p95, cpu, _ = map(statistics.median, zip(*results, strict=True))
        failed = sum(result[-1] for result in results)
        times = f"median {median:4.0f} ms  p95 {p95:4.0f} ms  CPU {cpu:3.0f} ms"
        print(f"{kind.name:14} {count:3} at once {rate:6.1f}/s  {times}  {failed} errors")
        rates.append(rate)
        errors += failed
    print(f"{kind.name:14} throughput, many to one: {rates[-1] / rates[0]:.2f}")
    return errors


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("messages", type=Path)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    messages = [json.loads(line) for line in options.messages.read_text().splitlines()]
    texts, saved = [message["text"] for message in messages], []
    with tempfile.TemporaryDirectory() as scratch:
        move_home(Path(scratch))
        os.environ["SOULGRAPH_TOKEN"] = TOKEN
        (cwd := Path(scratch, messages[0]["project"])).mkdir()
        command = [sys.executable, "-m", "soulgraph", "serve", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = int(server.stdout.readline().rpartition(":")[2].strip("/\n"))
                print(Client().send("import", paths=[str(options.messages.absolute())])["episodes"], "episodes")
                Client().send("reflect")
                pids, kinds = [server.pid, *Client().send("status")["pids"]], (OverHttp, OverSocket)
                errors = sum(compare(kind, port, str(cwd), texts, options, saved, pids) for kind in kinds)
                stored = [one["text"] for one in Client().send("episodes", limit=0) if one["via"] == "saved"]
                logged = Home().log.read_text().count(" ERROR ")  # a hook that fails only says so there
            finally:
                server.terminate()
                launch.stop(Home())
    print(f"{len(saved)} saves acknowledged, {len(stored)} stored; {logged} errors in the daemon's log")
    sys.exit(bool(errors or logged or sorted(stored) != sorted(saved)))


if __name__ == "__main__":
    main()
