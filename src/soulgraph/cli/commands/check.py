import sys

import click

from soulgraph.cli import checking
from soulgraph.cli.common import json_option


@click.command()  # `checking.run_and_exit` reads the same options without click
@click.option("--base", metavar="REF", help="Check the commits since this branch or commit, as in a pull request.")
@click.option("--diff", metavar="FILE", help="Check this unified diff (- for standard input).")
@json_option
def command(base: str | None, diff: str | None, as_json: bool) -> None:
    """Check the staged changes against the repository's shared guards.

    It needs no daemon and no memory. It exits with 1 if a rule is broken, and with 2 if a shared file or the diff
    cannot be read.
    """
    sys.exit(checking.run(base, diff, as_json))
