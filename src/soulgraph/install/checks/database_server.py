"""Settings of a database server that would lose rows or keep forgotten text."""

from collections.abc import Iterator

from soulgraph.core.paths import Home
from soulgraph.daemon.client import Call
from soulgraph.install.context import CheckResult


def check(home: Home, call: Call) -> Iterator[CheckResult]:
    for warning in call("database_warnings"):
        yield CheckResult("warning", "database", warning)
