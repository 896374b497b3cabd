import os
import tempfile
import uuid
from pathlib import Path

import click

from soulgraph.cli.common import call, json_option, show
from soulgraph.config.errors import SoulgraphError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_option
def command(file: Path, force: bool, as_json: bool) -> None:
    """Write the whole memory to FILE. `soulgraph import FILE` restores it, on any database."""
    if file.exists() and not force:
        raise SoulgraphError(f"{file} exists. Choose another name, or add --force to replace it.")
    name = uuid.uuid4().hex
    try:
        with tempfile.NamedTemporaryFile(dir=file.parent, prefix=f".{file.name}.", delete_on_close=False) as partial:
            while page := call("dump", name=name, offset=partial.tell()):
                partial.write(page.encode())
            partial.flush()
            os.fsync(partial.fileno())
            os.replace(partial.name, file)
    except OSError as error:
        raise SoulgraphError(f"Cannot write {file}: {error.strerror}. Choose another place.") from None
    size = file.stat().st_size
    show({"file": str(file), "bytes": size}, as_json, lambda _: f"Wrote {file} ({size / 2**20:.1f} MB).")
