"""Train the classifier of decisions, and score each project with a model trained on the others.

    uv run python benchmarks/decisions_train.py LABELLED TRANSCRIPTS [--write]

LABELLED holds labels.jsonl, a line for each prompt in TRANSCRIPTS, and may hold extra.jsonl, whose prompts carry their
own labels and have no transcripts. The weights belong to named cues, so they hold no text of the data.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from soulgraph.config.paths import Home
from soulgraph.config.settings import load_settings
from soulgraph.daemon.app import App
from soulgraph.graph import episodes
from soulgraph.graph.model import Episode
from soulgraph.ingest import pastes
from soulgraph.reflection.decisions import features, prompts, turns

WEIGHTS = Path(features.__file__).with_name("weights.json")
ALPHA = 3.0  # the penalty on weights; scores are flat from 1 to 10
EXTRA = 0.5  # the weight of a prompt of extra.jsonl, which all come from one person
FOUND = 0.6  # the threshold is set where held-out scores find this share of the decisions


def lines(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line] if path.exists() else []


def imported(transcripts):
    """Each prompt as reflection sees it."""
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        app = App(Home(scratch), load_settings(Home(scratch)))
        try:
            app.call("import", paths=[str(transcripts.resolve())], wait=False)
            typed = episodes.select(app.store.graph, role="user")
            return [turn for turn in turns.touched_by(app.store.graph, typed) if turn.episode.role == "user"]
        finally:
            app.close()


def without_transcript(row):
    """The agent's answer is not known, so it is taken to have acted on every request."""
    text, pasted = pastes.split(row["text"])
    said = Episode(id="", group="raw", text=text, at=0, role="user", pasted=pasted, project=row["project"])
    before, after = (Episode(id="", group="raw", text=text, at=0, role="assistant") for text in (row["before"], "Done"))
    return turns.Turn(said, before, after)


def load(folder, transcripts):
    """Each labelled prompt's turn, its label, and whether it is an extra one."""
    labels = {label["id"]: label["decision"] for label in lines(folder / "labels.jsonl")}
    rows = [(t, labels[t.episode.source_id], False) for t in imported(transcripts) if t.episode.source_id in labels]
    if not rows:
        raise SystemExit(f"No prompt of {transcripts} has a label in {folder / 'labels.jsonl'}.")
    # A pasted template counts once, as it does in the list of decisions.
    extra = {row["text"][:60] if len(row["text"]) > 60 else row["id"]: row for row in lines(folder / "extra.jsonl")}
    return rows + [(without_transcript(row), row["decision"], True) for row in extra.values()]


def fit(cues, labels, extra):
    return LogisticRegression(alpha=ALPHA, max_iter=1000).fit(cues, labels, np.where(extra, EXTRA, 1))


def report(name, flagged, labels):
    hits, real, listed = (flagged & labels).sum(), labels.sum(), flagged.sum()
    print(f"{name:28} found {hits / max(1, real):.2f} of {real:3}   real {hits / max(1, listed):.2f} of {listed:3}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--write", action="store_true", help=f"replace {WEIGHTS.name}")
    arguments = parser.parse_args()
    rows = load(arguments.labelled, arguments.transcripts)
    readings = [prompts.read(turn) for turn, _, _ in rows]
    cues = np.array([reading.cues for reading in readings])
    projects, labels, extra = map(np.array, zip(*((turn.episode.project, *rest) for turn, *rest in rows), strict=True))
    chances = np.zeros(len(rows))
    for project in set(projects):
        held = projects == project
        chances[held] = fit(cues[~held], labels[~held], extra[~held]).predict_proba(cues[held])[:, 1]
    firm = np.array([reading.firm for reading in readings])
    chances = np.where(firm, 1.0, chances * np.array([bool(reading.quote) for reading in readings]))
    threshold = float(np.quantile(chances[labels & ~extra], 1 - FOUND))
    for project in sorted(set(projects)):
        report(project, chances[projects == project] >= threshold, labels[projects == project])
    report("all but extra.jsonl", chances[~extra] >= threshold, labels[~extra])
    report("  by firm wording alone", firm[~extra], labels[~extra])
    for other in (0.25, 0.3, 0.35, 0.4, 0.5):
        report(f"  at a threshold of {other}", chances[~extra] >= other, labels[~extra])
    print(f"threshold {threshold:.3f}")
    if arguments.write:
        model = fit(cues, labels, extra)
        weights = {name: round(float(weight), 3) for name, weight in zip(features.NAMES, model.coef_[0], strict=True)}
        saved = {"bias": round(float(model.intercept_[0]), 3), "threshold": round(threshold, 3), "weights": weights}
        WEIGHTS.write_text(json.dumps(saved, indent=1) + "\n")


if __name__ == "__main__":
    main()
