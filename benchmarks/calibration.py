"""How often pairs of real texts pass each cosine threshold under another model, raw and calibrated.

    python benchmarks/calibration.py FOLDER MODEL...

FOLDER holds rules.jsonl, questions.jsonl and replies.jsonl. The default model's share is the one to match.
"""

import sys
from pathlib import Path

import numpy as np
from recall_common import read_lines

from soulgraph.index.embedder import DEFAULT_MODEL, LocalEmbedder, is_foreign

THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.65, 0.8)


def texts(path, field, most):
    found = sorted({row[field][:600] for row in read_lines(path) if not is_foreign(row[field])})
    return found[:: max(1, len(found) // most)]


def main(folder, *models):
    rules = texts(Path(folder, "rules.jsonl"), "text", 150)
    questions = texts(Path(folder, "questions.jsonl"), "query", 100)
    replies = texts(Path(folder, "replies.jsonl"), "text", 100)
    print(f"{len(rules)} rules, {len(questions)} questions, {len(replies)} replies. Share of pairs from {THRESHOLDS}:")
    for model in (DEFAULT_MODEL, *models):
        embedder = LocalEmbedder(model)
        assert embedder.fetch(), embedder.problem
        scale, stated = embedder.scale, embedder.embed(rules)
        print(model, scale)
        pairs = {
            "rule and rule": (stated @ stated.T)[np.triu_indices(len(rules), 1)],
            "question and reply": embedder.embed(questions) @ embedder.embed(replies).T,
        }
        for name, raw in pairs.items():
            for label, cosines in (("raw", raw), ("calibrated", scale(raw))):
                print(f"  {name:20}{label:12}", *(f"{np.mean(cosines >= least):7.2%}" for least in THRESHOLDS))


if __name__ == "__main__":
    main(*sys.argv[1:])
