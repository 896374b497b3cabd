import os
import signal
import uuid
from contextlib import suppress
from pathlib import Path

import click

from soulgraph.cli.common import call, json_option, show
from soulgraph.core.errors import SoulgraphError
from soulgraph.protocol import ops


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_option
def command(file: Path, force: bool, as_json: bool) -> None:
    """Write the whole memory to FILE. `soulgraph import FILE` restores it, on any database."""
    if file.exists() and not force:
        raise SoulgraphError(f"{file} exists. Choose another name, or add --force to replace it.")
    name, partial = uuid.uuid4().hex, file.with_name(f".{file.name}.partial")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the partial file is removed then too
    try:
        partial.unlink(missing_ok=True)  # what a killed export left
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as opened:
            while page := call(ops.dump, name=name, offset=opened.tell()):
                opened.write(page.encode())
            opened.flush()
            os.fsync(opened.fileno())
        partial.replace(file)
    except OSError as error:
        raise SoulgraphError(f"Cannot write {file}: {error.strerror}. Choose another place.") from None
    finally:
        with suppress(OSError):
            partial.unlink()
    size = file.stat().st_size
    show({"file": str(file), "bytes": size}, as_json, lambda _: f"Wrote {file} ({size / 2**20:.1f} MB).")
