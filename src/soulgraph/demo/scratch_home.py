"""A throw-away home that holds the demo's history as Claude Code transcripts."""

import json
import os
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from soulgraph.agents import all_agents
from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.core.paths import Home, cache_dir
from soulgraph.core.times import iso
from soulgraph.daemon import launch


def move_home(folder: Path) -> None:
    """Have this process and its children use the folder as the home of soulgraph and of every agent.

    Only the cache of models stays where it was.
    """
    cache = str(cache_dir().parent)
    for variable in (variable for agent in all_agents() for variable in agent.folder_variables):
        os.environ.pop(variable, None)
    os.environ.update(
        XDG_CACHE_HOME=cache,
        HOME=str(folder),
        SOULGRAPH_HOME=str(folder / ".soulgraph"),
        CLAUDE_CONFIG_DIR=str(folder / ".claude"),
        CODEX_HOME=str(folder / ".codex"),
    )


@contextmanager
def scratch_home() -> Iterator[Path]:
    """Points this process, and the daemon that it starts, at a scratch folder. Yields the folder of its projects."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="soulgraph-demo-") as name:
        scratch = Path(name).resolve()
        for variable in [variable for variable in before if variable.startswith("SOULGRAPH_")]:
            del os.environ[variable]  # one of them may name the person's real database
        move_home(scratch)
        try:
            history = tomllib.loads(Path(__file__).with_name("history.toml").read_text(encoding="utf-8"))
            for number, session in enumerate(history["session"]):
                _write_transcript(scratch / "code" / session["project"], f"demo-{number}", session)
            yield scratch / "code"
        finally:
            launch.stop(Home(scratch / ".soulgraph"))
            os.environ.clear()
            os.environ.update(before)


def _write_transcript(cwd: Path, name: str, session: dict[str, Any]) -> None:
    (cwd / ".git").mkdir(parents=True, exist_ok=True)
    (cwd / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    path = claude_dir() / "projects" / str(cwd).replace("/", "-") / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    start = time.time() - session["days_ago"] * 86400
    with path.open("w") as file:
        for position, text in enumerate(session["turns"]):
            role = "assistant" if position % 2 else "user"
            record = {
                "type": role,
                "uuid": f"{name}-{position}",
                "parentUuid": f"{name}-{position - 1}" if position else None,
                "sessionId": name,
                "timestamp": iso(start + 90 * position),  # turns are 90 seconds apart
                "cwd": str(cwd),
                "gitBranch": "main",
                "message": {"role": role, "content": [{"type": "text", "text": text}] if role == "assistant" else text},
            }
            print(json.dumps(record), file=file)
