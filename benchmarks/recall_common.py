"""What the recall benchmarks share: a scratch memory that holds a data set."""

import json
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

from soulgraph.config.settings import load_settings
from soulgraph.core.paths import Home
from soulgraph.daemon.app import App
from soulgraph.demo.scratch_home import move_home

# What a model is told when it judges injections, after a sentence on what each case shows.
JUDGING = """\
The agent already has its own session and can read the repository. Judge each addition as that agent would:
helps: it tells the agent something from an earlier session that should change or shorten what it does now;
misleads: following it would make the agent do or say something wrong;
neutral: anything else, however related.
Answer with one line a case, such as `7 neutral`, and nothing else.
"""


def read_lines(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def add_arguments(parser):
    parser.add_argument("folder", type=Path, help="questions.jsonl, with messages.jsonl or an archive of transcripts")
    parser.add_argument("--home", type=Path, help="keep the imported memory here, to skip the import next time")


@contextmanager
def scratch_app(home=None):
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        move_home(Path(scratch))
        app = App(Home(home), load_settings(Home(home)))
        try:
            yield app
            app.database.compact()  # as the daemon does; a long log is slow to replay
        finally:
            app.close()


@contextmanager
def loaded_app(args):
    """An app whose store holds the folder's history, embedded and reflected on."""
    with scratch_app(args.home) as app, tempfile.TemporaryDirectory(prefix="sg") as unpacked:
        if not app.store.index.view.columns.count:
            source = args.folder.resolve() / "messages.jsonl"
            for archive in args.folder.glob("*.tar*"):
                with tarfile.open(archive) as tar:
                    tar.extractall(source := unpacked, filter="data")
            app.send("import", paths=[str(source)])
        app.send("reflect")
        app.store.embed_pending()
        yield app


@contextmanager
def loaded(args):
    with loaded_app(args) as app:
        yield app.store
