"""Writes down what soulgraph does with one history, so that two versions of the code can be compared.

Run it before and after a change that should alter nothing, then compare the two folders with `diff -r`. They hold
the output of the commands, the hooks, the MCP tools and the web page's ops, and the stored graph. The clock stands
still, no background work runs, and a scripted reader stands in for the model, so two runs give the same bytes.
"""

import argparse
import asyncio
import json
import os
import re
import shutil
import tempfile
import time
from pathlib import Path

NOW = 1_790_000_000.0
time.time = lambda: NOW

from click.testing import CliRunner  # noqa: E402

from soulgraph.cli.main import cli  # noqa: E402
from soulgraph.config.settings import load_settings  # noqa: E402
from soulgraph.core.errors import SoulgraphError  # noqa: E402
from soulgraph.core.paths import Home  # noqa: E402
from soulgraph.daemon.app import App  # noqa: E402
from soulgraph.daemon.client import Client  # noqa: E402
from soulgraph.daemon.hooks import answer  # noqa: E402
from soulgraph.daemon.server import SocketServer  # noqa: E402
from soulgraph.demo.scratch_home import move_home  # noqa: E402
from soulgraph.mcp_server.server import build  # noqa: E402

SCRATCH = Path(tempfile.gettempdir(), "soulgraph-snapshot")  # always the same, because ids derive from paths
RULES = "# Rules\n\n- Use pnpm, not npm.\n- Never force push.\n- Always run `pytest` before you commit.\n"
QUESTIONS = ("why did the tests fail?", "which database did we choose", "commit and push", "login", "最近的修改")
COMMANDS = ("npm install zod", "git push --force origin main", "pytest", "git commit -m x", "soulgraph guards lift x")
# What differs between two runs of the same code.
VARYING = re.compile(
    r'(?<="pids": \[)[^\]]*|(?<=pids {13})[\d, ]+'  # process ids
    r'|(?<="built": ")[^"]*|(?<=Built on )\S+'  # a file's time
    r"|\b[0-9a-f]{32}\b|(?<=checkout:)[^/]*"  # random ids, and a folder's inode
)


class Snapshot:
    def __init__(self, app, folder):
        self.app, self.folder = app, folder

    def note(self, page, title, value):
        text = value if isinstance(value, str) else json.dumps(value, indent=1, ensure_ascii=False, default=str)
        with (self.folder / f"{page}.txt").open("a") as file:
            print(VARYING.sub("…", f"## {title}\n{text}"), file=file)

    def op(self, name, /, **args):
        try:
            result = Client().send(name, **args)
        except SoulgraphError as error:
            result = f"{type(error).__name__}: {error}"
        self.note("ops", f"{name} {args}", result)
        return result

    def run(self, *words):
        """A command that changes something. Returns its JSON."""
        done = CliRunner().invoke(cli, [*words, "--json"], catch_exceptions=False)
        result = json.loads(done.stdout or "null")
        self.note("commands", f"{words} --json: {done.exit_code} {done.stderr if done.exit_code else ''}", result)
        return result

    def show(self, *words):
        """A command that only reads, as text and as JSON."""
        self.note("commands", words, CliRunner().invoke(cli, words, catch_exceptions=False).stdout)
        return self.run(*words)

    def hook(self, event, **payload):
        output = answer(self.app.device, event, "cli", json.dumps(payload).encode())
        self.note("hooks", f"{event} {payload}", output.decode())

    def graph(self, page):
        self.run("export", str(SCRATCH / page))
        lines = [json.dumps(sorted_keys(json.loads(line))) for line in (SCRATCH / page).read_bytes().splitlines()[1:]]
        self.note(page, "export", "\n".join(sorted(lines)))


def sorted_keys(value):
    """Also inside the JSON that a node holds as text."""
    if isinstance(value, str) and value.startswith('{"'):
        try:
            return sorted_keys(json.loads(value))
        except ValueError:
            return value
    return {key: sorted_keys(value[key]) for key in sorted(value)} if isinstance(value, dict) else value


def scripted_operations(material):
    """One operation of each kind in turn, quoting the task's messages. What they say does not matter."""
    known = {kind: re.findall(rf"^\[({kind}\d+)\]", material, re.M) for kind in "PDFL"}
    messages = re.findall(r"^\[(m\d+)\] [^:\n]*: (.{30,120})", material, re.M)
    for number, (label, words) in enumerate(messages[:24]):
        cited, (first, *_, last) = {"evidence": [{"message": label, "quote": words}]}, ["it", *words.split()]
        rule = {"text": f"Mind this: {words}", "strength": "lasting", "harmless": True, "keywords": [last]}
        choice = {"text": f"We chose {words}", "subject": first, "value": last}
        yield (
            cited
            | [
                {"op": "correction", "category": "process"},
                {"op": "add", "moments": ["commit"], "because": "it was asked for", **rule},
                {"op": "decision", "replaces": "".join(known["D"][:1]), **choice},
                {"op": "fact", "replaces": "".join(known["F"][:1]), **choice},
                {"op": "lesson", "text": f"It failed: {words}", "symptom": words, "cause": first, "fix": last},
                {"op": "support", "id": "".join(known["P"][:1])},
                {"op": "retire", "id": "".join(known["P"][-1:])},
                {"op": "summary", "text": f"Worked on {words}"},
            ][number % 8]
        )


def look(snapshot, project):
    """Everything that only reads."""
    for words in (
        *("status", "projects", "episodes --limit 40", "corrections", "principles --all", "shadow", "guards", "log"),
        *("decisions --history", "replay", "guards log", "learn log", "model", "soul", "soul frameworks"),
        *("soul context", "soul tensions", "soul show SHADOW", "soul journal --days 366", "daydream --list"),
        *(f"soul handoff {project}", "timeline git", "profile status", "profile task", "model estimate"),
    ):
        snapshot.show(*words.split())
    snapshot.run("review")
    for question in QUESTIONS:
        snapshot.show("search", question)
        snapshot.show("recall", question, "--project", project, "--explain")
    for kind in ("principle", "decision", "fact", "lesson", "pattern", "insight", "seed", "episode"):
        for item in snapshot.run("search", "use the tests", "--kind", kind, "--limit", "3")["results"]:
            snapshot.show("why", item["id"])
            snapshot.op("fetch", id=item["id"])
            snapshot.op("walk", start=item["id"])
            snapshot.op("atlas_around", id=item["id"])
    for name in ("atlas", "overview", "meditations", "standing", "standing_guards"):
        snapshot.op(name)
    snapshot.op("rates", ids=[one["id"] for one in snapshot.op("principles")[:5]])


def work(snapshot, folder, prompts):
    """A session in this folder."""
    session = {"session_id": f"in-{folder}", "cwd": str(folder)}
    snapshot.hook("SessionStart", source="startup", **session)
    for number, prompt in enumerate(prompts):
        snapshot.hook("UserPromptSubmit", prompt=prompt, **session | {"session_id": f"{folder}-{number % 7}"})
    for command in COMMANDS:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command, **session}
        snapshot.hook("PreToolUse", **call)
        snapshot.hook("PostToolUse", tool_response={"stdout": ""}, **call)
    for path in (folder / "a.py", Home().root / "soul" / "STATE.md"):
        snapshot.hook("PreToolUse", tool_name="Write", tool_input={"file_path": str(path), "content": "x"}, **session)
    snapshot.hook("Stop", last_assistant_message="Done. All of it is implemented.", **session)
    snapshot.hook("SubagentStart", agent_id="helper", **session)
    snapshot.hook("SessionStart", source="compact", **session)
    snapshot.hook("SessionEnd", **session)


async def use_tools(snapshot):
    server = build(Client().send, ("soulgraph", "graphiti", "claude-soul"))
    snapshot.note("mcp", "tools", [tool.model_dump(exclude_none=True) for tool in await server.list_tools()])
    query = {"query": QUESTIONS[0]}
    for name, arguments in (
        *((name, query) for name in ("search", "decisions", "search_nodes", "search_memory_facts", "memory_search")),
        *((name, {}) for name in ("principles", "learn", "get_episodes", "soul_status", "memory_recent")),
        *(("reflect", {"task": task}) for task in ("meditate", "daydream", "deep")),
        ("save", {"text": "Staging is frozen on Fridays."}),
        ("record_decision", {"text": "Use Postgres for orders", "subject": "orders", "choice": "Postgres"}),
        ("draft_guard", {"rule": "Never run terraform apply", "guard": "command: terraform apply"}),
        ("add_memory", {"name": "note", "episode_body": "The ledger closes every night."}),
        ("add_triplet", {"source_node_name": "a", "edge_name": "USES", "fact": "a uses b", "target_node_name": "b"}),
        ("soul_signal", {"signals": [{"type": "success", "evidence": "ran the tests first"}]}),
    ):
        try:
            result = (await server.call_tool(name, arguments)).model_dump(exclude_none=True)
        except Exception as error:
            result = str(error)
        snapshot.note("mcp", f"{name} {arguments}", result)


def live_through(snapshot, history):
    checkout = SCRATCH / "shop"
    (checkout / ".git").mkdir(parents=True)
    (checkout / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    (checkout / "CLAUDE.md").write_text(RULES)
    os.utime(checkout / "CLAUDE.md", (NOW - 86400, NOW - 86400))
    os.chdir(checkout)
    snapshot.run("import", *map(str, history))
    snapshot.run("reflect")
    busiest = snapshot.op("overview")[0]
    project = busiest["project"]
    folder = next(one["paths"][0] for one in snapshot.op("projects") if one["name"] == project)
    prompts = [one["text"][:2000] for one in snapshot.op("episodes", role="user", limit=150)]
    look(snapshot, project)
    snapshot.graph("graph-before-reading")

    while task := snapshot.run("learn", "next"):
        snapshot.op("record", task=task["task"], operations=list(scripted_operations(task["material"])))
    for guard in snapshot.run("guards"):
        snapshot.run("guards", "accept", guard["id"], "--yes")
    for verdict, principle in zip(("approve", "reject", "retire"), snapshot.run("review"), strict=False):
        snapshot.run("principles", verdict, principle["id"])
    for verdict, decision in zip(("confirm", "close", "dismiss"), snapshot.run("decisions"), strict=False):
        snapshot.run("decisions", f"--{verdict}", decision["id"])
    snapshot.op("add_starters")
    for words in ("reflect --tier deep", f"meditate --day {busiest['last']}", "daydream", "profile"):
        snapshot.run(*words.split())
    snapshot.note("profile", "PROFILE.md", (Home().root / "profile" / "PROFILE.md").read_text())
    work(snapshot, checkout, [*QUESTIONS, "install zod", "where did we leave off?"])
    work(snapshot, Path(folder), ["where did we leave off?", *prompts])
    asyncio.run(use_tools(snapshot))
    snapshot.run("reflect")
    look(snapshot, project)
    snapshot.graph("graph-after-reading")

    snapshot.run("projects", "isolate", project)
    snapshot.run("forget", "--query", "commit", "--yes")
    snapshot.graph("graph-after-forgetting")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder to create")
    parser.add_argument("history", type=Path, nargs="+", help="transcripts, or folders of them")
    args = parser.parse_args()
    out, history = args.out.resolve(), [path.resolve() for path in args.history]
    out.mkdir()
    shutil.rmtree(SCRATCH, ignore_errors=True)
    move_home(SCRATCH)
    app = App(Home(), load_settings(Home()))
    try:
        SocketServer(app, Home(), lambda version: False)
        live_through(Snapshot(app, out), history)
    finally:
        app.close()
        shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main()
