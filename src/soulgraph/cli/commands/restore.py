import os
from pathlib import Path

import click

from soulgraph.cli.common import call, confirm, count, json_option, show, yes_option
from soulgraph.core import locks
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.protocol import ops
from soulgraph.store import backups


@click.command()
@click.argument("backup", type=click.Path(exists=True, dir_okay=False, path_type=Path), required=False)
@click.option("--list", "only_list", is_flag=True, help="List the backups, oldest first.")
@yes_option
@json_option
def command(backup: Path | None, only_list: bool, yes: bool, as_json: bool) -> None:
    """Put back a daily BACKUP of the embedded database: the latest, unless one is named."""
    home = Home()
    found = backups.listed(home)
    if only_list:
        show([str(path) for path in found], as_json, lambda paths: paths or "There are no backups yet.")
        return
    if not backup and not found:
        raise SoulgraphError(f"{home.backups} holds no backup. Move {home.database} away, then run `soulgraph import`.")
    backup = backup or found[-1]
    confirm(f"Replace the database with {backup.name}? The present one is moved aside.", yes)
    home.create()
    launch.stop(home)
    while (lock := locks.try_lock(home.lock)) is None:  # a hook started another daemon
        launch.stop(home)
    try:
        aside = backups.put_back(home, backup)
    finally:
        os.close(lock)
    episodes = call(ops.status)["episodes"]
    lines = [f"Restored {count(episodes, 'episode')}. `soulgraph import` adds what your transcripts hold since."]
    if aside:
        lines.append(f"The replaced database is in {aside}.")
    show({"episodes": episodes, "replaced": str(aside) if aside else None}, as_json, lambda _: lines)
