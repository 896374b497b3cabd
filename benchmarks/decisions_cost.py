"""Time the local extraction of entities and decisions against the import that it follows.

    uv run python benchmarks/decisions_cost.py FOLDER [--every N]

FOLDER holds transcripts, or anything else that `soulgraph import` reads.
"""

import argparse
import tempfile
import time
from pathlib import Path

from soulgraph.config.settings import load_settings
from soulgraph.core.paths import Home
from soulgraph.daemon.app import App
from soulgraph.daemon.steps.reflecting import extract_entities_and_decisions
from soulgraph.ingest.sources import files_in


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth file only")
    arguments = parser.parse_args()
    files = sorted(files_in(arguments.folder.resolve()))[:: arguments.every]
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        app = App(Home(scratch), load_settings(Home(scratch)))
        try:
            app.store.index.embedder.fetch()
            start = time.perf_counter()
            app.send("import", paths=list(map(str, files)))
            imported = time.perf_counter()
            extract_entities_and_decisions(app.store)
            app.store.embed_pending()
            extracted = time.perf_counter()
            status = app.send("store_status")
        finally:
            app.close()
    print(f"{status['episodes']:,} episodes, {status['entities']:,} entities, {status['decisions']:,} decisions")
    importing, extracting = imported - start, extracted - imported
    print(f"import {importing:.1f} s, extraction {extracting:.1f} s: {extracting / importing:.1%} more")


if __name__ == "__main__":
    main()
