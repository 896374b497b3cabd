"""Settings of a database server that would lose rows or keep forgotten text."""

from collections.abc import Iterator

from soulgraph.config.paths import Home
from soulgraph.daemon.client import Call
from soulgraph.install.model import Finding


def check(home: Home, call: Call) -> Iterator[Finding]:
    for warning in call("database_warnings"):
        yield Finding("warning", "database", warning)
