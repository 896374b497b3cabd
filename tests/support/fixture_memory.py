"""Makes the stored memory of the present format, which every later release must open.

    uv run tests/support/fixture_memory.py

Run it once for each new format, and never for one that has been released.
"""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

from soulgraph.api import Memory
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client
from soulgraph.demo.scratch_home import scratch_home
from soulgraph.graph.connection import FORMAT

FORMATS = Path(__file__).parents[1] / "store" / "formats"


def observed(call):
    """What a person would miss if it were lost."""

    def rows(found, *fields):
        return sorted([row[field] for field in fields] for row in found)

    return {
        "episodes": rows(call("episodes", limit=0), "id", "source_id", "project", "time", "role", "text"),
        "verdicts": rows(
            [one for one in call("principles") if one["status"] in ("rule", "rejected")], "text", "status"
        ),
        "decisions": rows(
            [one for one in call("decisions", history=True) if one["topic"] == "database"],
            *("id", "valid_at", "invalid_at", "evidence", "status"),
        ),
        "guards": rows([one for one in call("guards") if one["state"] == "active"], "id"),
    }


def make(folder):
    with scratch_home():
        call = Client().send
        call("import", paths=[])
        call("save", text="Staging deploys are frozen on Fridays.", project="billing")
        call("reflect")
        for word, verdict in (("pnpm", "approve"), ("migration", "reject")):
            principle = next(one for one in call("principles") if word in one["text"])
            call("judge_principle", id=principle["id"], verdict=verdict)
            if verdict == "approve":
                call("accept_guard", principle=principle["id"], form="command: npm")
        call("judge_decision", id=call("decisions", query="database", project="billing")[0]["id"], verdict="confirm")
        Memory().forget(call("search", query="docs build takes four minutes", kind="episode")["results"][0]["id"])
        folder.mkdir(parents=True)
        (folder / "observed.json").write_text(json.dumps(observed(call), indent=1) + "\n")
        export = Home().root / "export"
        subprocess.run([sys.executable, "-m", "soulgraph", "export", export], check=True)
        (folder / "export.jsonl.gz").write_bytes(gzip.compress(export.read_bytes()))
        launch.stop(Home())
        shutil.copytree(Home().database, folder / "db", ignore=shutil.ignore_patterns("lock", "server.log"))


if __name__ == "__main__":
    make(FORMATS / str(FORMAT))
