"""Train the detector, and score each project with a detector trained on the others.

uv run python benchmarks/detector/train.py DATA [--write]
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from data import WRITTEN, Example, load, scratch_app, written
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from soulgraph.reflection.signals.detector import CORRECTION, HEADS, LASTING, WEIGHTS, Detector
from soulgraph.reflection.signals.features import BUCKETS, encode
from soulgraph.reflection.signals.prose import CJK

# How many times an example of the rare class counts.
CORRECTION_WEIGHT, LASTING_WEIGHT = 3.8, 9.0
STRENGTH = 0.1  # the inverse of the penalty on large weights
RAREST = 3  # a bucket that fewer examples fill gets no weight, so the weights say nothing of any one prompt


def matrix(examples: Sequence[Example]) -> sparse.csr_matrix:
    positions, values = zip(*(encode(example.turn) for example in examples), strict=True)
    ends = np.cumsum([0, *map(len, positions)])
    return sparse.csr_matrix((np.concatenate(values), np.concatenate(positions), ends))


def fit(examples: Sequence[Example], rows: sparse.csr_matrix) -> Detector:
    width = rows.shape[1]
    kept = np.flatnonzero((rows.getnnz(axis=0) >= RAREST) | (np.arange(width) >= BUCKETS))
    is_written = np.array([example.project == WRITTEN for example in examples])
    is_extra = np.array([example.is_extra for example in examples])
    # Two columns soak up how the share of corrections differs in the sets that lack transcripts. They are not shipped.
    rows = sparse.hstack([rows[:, kept], 3.0 * np.c_[is_written, is_extra]]).tocsr()
    weights = np.zeros((width + 1, len(HEADS)), np.float32)

    def head(name: str, chosen: np.ndarray, wanted: np.ndarray, weight: np.ndarray, strength: float) -> None:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            model = LogisticRegression(C=strength, max_iter=500).fit(rows[chosen], wanted[chosen], weight[chosen])
        weights[kept, HEADS.index(name)], weights[-1, HEADS.index(name)] = model.coef_[0][:-2], model.intercept_[0]

    corrects = np.array([bool(example.category) for example in examples])
    lasts = np.array([bool(example.rule) for example in examples])
    everything = np.ones(len(examples), bool)
    head("correction", everything, corrects, np.where(corrects & ~is_written, CORRECTION_WEIGHT, 1.0), STRENGTH)
    # A rule that recurs counts less each time, or the head would learn one person's favourite request.
    repeats = Counter(example.rule for example in examples)
    rarity = np.array([repeats[example.rule] ** -0.5 for example in examples])
    head("lasting", everything, lasts, np.where(lasts & ~is_written, LASTING_WEIGHT * rarity, 1 + lasts), STRENGTH)
    for category in HEADS[2:]:
        head(category, corrects, np.array([example.category == category for example in examples]), everything, 0.5)
    return Detector(weights)


def held_out(examples: Sequence[Example]) -> dict[str, Detector]:
    """For each project, a detector that has not seen it."""
    rows, detectors = matrix(examples), {}
    for project in sorted({example.project for example in examples} - {WRITTEN}):
        others = [n for n, example in enumerate(examples) if example.project != project]
        detectors[project] = fit([examples[n] for n in others], rows[others])
    return detectors


def f1(pairs: Sequence[tuple[bool, bool]]) -> str:
    hits, found, wanted = sum(a and b for a, b in pairs), sum(a for a, _ in pairs), sum(b for _, b in pairs)
    score = 2 * hits / max(1, found + wanted)
    return f"F1 {score:.3f}, precision {hits / max(1, found):.2f}, recall {hits / max(1, wanted):.2f} of {wanted}"


def report(examples: Sequence[Example], detectors: dict[str, Detector]) -> None:
    judged = [(e, detectors[e.project].judge(e.turn)) for e in examples if e.project != WRITTEN]
    main = [(e, j) for e, j in judged if not e.is_extra]
    sets = {
        "transcripts": main,
        "  Chinese": [(e, j) for e, j in main if CJK.search(e.turn.prose)],
        "  the rest": [(e, j) for e, j in main if not CJK.search(e.turn.prose)],
        **{f"  {name}": [(e, j) for e, j in main if e.project == name] for name in {e.project: 0 for e, _ in main}},
        "extra prompts": [(e, j) for e, j in judged if e.is_extra],
    }
    for name, pairs in sets.items():
        print(f"corrections, {name}: {f1([(j.correction >= CORRECTION, bool(e.category)) for e, j in pairs])}")
    print(f"flagging every prompt: {f1([(True, bool(e.category)) for e, _ in main])}")
    print(f"lasting rules: {f1([(j.lasting >= LASTING, bool(e.rule)) for e, j in main])}")
    categories = [(j.category, e.category) for e, j in main if e.category]
    commonest = Counter(label for _, label in categories).most_common(1)[0][1]
    right = sum(found == label for found, label in categories)
    print(f"category right: {right / len(categories):.2f}; always the commonest: {commonest / len(categories):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    with scratch_app() as (app, scratch):
        examples = load(app, scratch, arguments.data) + written()
    report(examples, held_out(examples))
    if arguments.write:
        np.savez_compressed(WEIGHTS, weights=fit(examples, matrix(examples)).weights.astype(np.float16))


if __name__ == "__main__":
    main()
