"""Downloading an embedding model while the person watches."""

import logging
import threading
from contextlib import suppress
from pathlib import Path

from soulgraph.cli.common import showing_progress
from soulgraph.core import progress
from soulgraph.core.errors import Unavailable
from soulgraph.index.embedder import LocalEmbedder, model_folder


def download(model: str, megabytes: int) -> None:
    """Fetch a model of about this size, and check that it runs. Raises `Unavailable` with the cause."""
    logging.getLogger(LocalEmbedder.__module__).addHandler(logging.NullHandler())  # or its warning lands on the bar
    embedder = LocalEmbedder(model)
    fetching = threading.Thread(target=embedder.fetch, daemon=True)  # so that Ctrl-C need not wait for it
    fetching.start()
    with showing_progress():
        while fetching.is_alive():
            progress.report("Downloading (MB)", _size(model_folder(model)) / 1e6, megabytes)
            fetching.join(0.2)
    if not embedder.available:
        raise Unavailable(f"{embedder.problem}.")
    embedder.embed(["a test"])


def _size(folder: Path) -> int:
    """Return the bytes in a folder, where the hub's client also keeps the unfinished files."""
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # a file is renamed when it is complete
            total += path.stat().st_size
    return total
