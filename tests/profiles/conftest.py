from pathlib import Path

import pytest
from profiles.known import history, load

from soulgraph.agents.claude_code.paths import claude_dir


@pytest.fixture
def known(app):
    """The known history, stored and reflected on."""
    sessions = history()
    load(app, sessions)
    return sessions


@pytest.fixture
def build():
    """Builds a profile, and gives the op's result and the text of each file."""

    def run(app, **options):
        result = app.ask("profile", **{"claude": str(claude_dir()), "zone": "UTC"} | options)
        return result, {Path(path).name: Path(path).read_text() for path in result["files"]}

    return run
