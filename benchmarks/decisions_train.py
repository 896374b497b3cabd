"""Train the classifier of decisions, and score each project with a model trained on the others.

    uv run python benchmarks/decisions_train.py LABELLED [--write]

LABELLED holds prompts.jsonl with labels.jsonl and replies.jsonl, and may hold extra.jsonl, whose prompts carry their
own labels. The weights belong to named cues, so they hold no text of the data.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from soulgraph.graph.model import Episode
from soulgraph.ingest import pastes
from soulgraph.reflection.decisions import features, prompts

WEIGHTS = Path(features.__file__).with_name("weights.json")
ALPHA = 3.0  # the penalty on weights; scores are flat from 1 to 10
FOUND = 0.55  # the threshold is set where held-out scores find this share of the decisions


def lines(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line] if path.exists() else []


def own_words(prompt):
    text, pasted = pastes.split(prompt)
    return Episode(id="", group="raw", text=text, at=0, role="user", pasted=pasted).own_words


def load(folder):
    labels = {label["id"]: label for label in lines(folder / "labels.jsonl")}
    whole = {reply["text"][-200:]: reply["text"] for reply in lines(folder / "replies.jsonl")}
    rows = [row | labels[row["id"]] | {"extra": False} for row in lines(folder / "prompts.jsonl")]
    rows += [row | {"extra": True} for row in lines(folder / "extra.jsonl")]
    if not rows:
        raise SystemExit(f"{folder} holds no prompts.jsonl.")
    # The agent's answer is not in these files, so it is taken to have acted on every request.
    return rows, [prompts.read(own_words(r["text"]), whole.get(r["before"][-200:], r["before"]), "Done") for r in rows]


def fit(cues, labels):
    return LogisticRegression(alpha=ALPHA, max_iter=1000).fit(cues, labels)


def report(name, flagged, labels):
    hits, real, listed = (flagged & labels).sum(), labels.sum(), flagged.sum()
    print(f"{name:28} found {hits / max(1, real):.2f} of {real:3}   real {hits / max(1, listed):.2f} of {listed:3}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--write", action="store_true", help=f"replace {WEIGHTS.name}")
    arguments = parser.parse_args()
    rows, readings = load(arguments.labelled)
    cues = np.array([reading.cues for reading in readings])
    labels, projects, extra = (np.array([row[key] for row in rows]) for key in ("decision", "project", "extra"))
    chances = np.zeros(len(rows))
    for project in set(projects):
        held = projects == project
        chances[held] = fit(cues[~held], labels[~held]).predict_proba(cues[held])[:, 1]
    firm = np.array([reading.firm for reading in readings])
    chances = np.where(firm, 1.0, chances * np.array([bool(reading.quote) for reading in readings]))
    threshold = float(np.quantile(chances[labels & ~extra], 1 - FOUND))
    for project in sorted(set(projects)):
        report(project, chances[projects == project] >= threshold, labels[projects == project])
    report("all but extra.jsonl", chances[~extra] >= threshold, labels[~extra])
    report("  by firm wording alone", firm[~extra], labels[~extra])
    print(f"threshold {threshold:.3f}")
    if arguments.write:
        model = fit(cues, labels)
        weights = {name: round(float(weight), 3) for name, weight in zip(features.NAMES, model.coef_[0], strict=True)}
        saved = {"bias": round(float(model.intercept_[0]), 3), "threshold": round(threshold, 3), "weights": weights}
        WEIGHTS.write_text(json.dumps(saved, indent=1) + "\n")


if __name__ == "__main__":
    main()
