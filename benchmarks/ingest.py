"""Time an import against embedding the same text alone.

    python benchmarks/ingest.py FOLDER [--every N]

FOLDER holds transcripts, or anything else that `soulgraph import` reads. The import runs on a new
home, so it includes starting the daemon and the database.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import batched
from pathlib import Path

from soulgraph.config.settings import load_settings
from soulgraph.core import progress
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client
from soulgraph.demo.scratch_home import move_home
from soulgraph.graph import episodes
from soulgraph.index import passages
from soulgraph.index.embedder import LocalEmbedder
from soulgraph.ingest.sources import files_in
from soulgraph.store.store import Store


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth file only")
    args = parser.parse_args()
    files = sorted(files_in(args.folder.resolve()))[:: args.every]
    embedder = LocalEmbedder()
    embedder.fetch()
    embedder.embed(["warm up"])

    scratch = Path(tempfile.mkdtemp(prefix="sg"))
    move_home(scratch)
    home, read_at = Home(), []
    try:
        start = time.perf_counter()
        with progress.listening(lambda label, *_: label == "Reading" and read_at.append(time.perf_counter())):
            report = Client().send("import", paths=list(map(str, files)))
        full, keywords = time.perf_counter() - start, read_at[-1] - start
        Client().send("reflect")  # or it would run in the background, beside the repeat
        command = [Path(sys.executable).with_name("soulgraph"), "import", *files]
        repeat = timed(lambda: subprocess.run(command, check=True, capture_output=True))
        launch.stop(home)
        store = Store(home, load_settings(home))
        texts = [text for episode in episodes.select(store.graph) for text in passages.embedded(episode)]
        store.close()
    finally:
        launch.stop(home)
        shutil.rmtree(scratch)
    alone = timed(lambda: [embedder.embed(list(batch)) for batch in batched(texts, 64)])

    megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(f"{len(files)} files, {megabytes:.0f} MB: {report['episodes']} episodes, {report['actions']} actions")
    print(f"embedding alone     {alone:7.1f} s  ({len(texts)} passages)")
    print(f"full import         {full:7.1f} s  {full / alone:.2f} times that")
    print(f"found by keyword    {keywords:7.1f} s  {keywords / full:.0%} of the import")
    print(f"repeat import       {repeat:7.1f} s  {repeat / full:.1%} of the import")


if __name__ == "__main__":
    main()
