"""Train the detector, and score each project with a detector trained on the others.

uv run python benchmarks/detector/train.py DATA... [--write]
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from data import WRITTEN, Example, load_all
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from soulgraph.reflection.signals.detector import CORRECTION, LASTING, WEIGHTS, Detector
from soulgraph.reflection.signals.features import BUCKETS, encode
from soulgraph.text.sentences import CJK

# How many times an example of the rare class counts.
CORRECTION_WEIGHT, LASTING_WEIGHT = 3.8, 4.0
STRENGTH = 0.1  # the inverse of the penalty on large weights
RAREST = 3  # a bucket that fewer examples fill gets no weight, so the weights say nothing of any one prompt


def matrix(examples: Sequence[Example]) -> sparse.csr_matrix:
    positions, values = zip(*(encode(example.turn) for example in examples), strict=True)
    ends = np.cumsum([0, *map(len, positions)])
    return sparse.csr_matrix((np.concatenate(values), np.concatenate(positions), ends))


def regress(examples: Sequence[Example], rows: sparse.csr_matrix, wanted: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A weight for each feature, and then the bias. `counts` is how many times each example counts."""
    width = rows.shape[1]
    kept = np.flatnonzero((rows[counts > 0].getnnz(axis=0) >= RAREST) | (np.arange(width) >= BUCKETS))
    # Three columns soak up how the sets differ in what is labelled, and how often. They are not shipped.
    sets = np.array([(one.project == WRITTEN, one.is_extra, not one.is_labelled) for one in examples])
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        model = LogisticRegression(C=STRENGTH, max_iter=500)
        model.fit(sparse.hstack([rows[:, kept], 3.0 * sets]), wanted, counts)
    weights = np.zeros(width + 1, np.float32)
    weights[kept], weights[-1] = model.coef_[0][:-3], model.intercept_[0]
    return weights


def fit(examples: Sequence[Example], rows: sparse.csr_matrix) -> Detector:
    is_real = np.array([one.project != WRITTEN for one in examples])
    is_labelled = np.array([one.is_labelled for one in examples])
    corrects = np.array([bool(one.category) for one in examples])
    lasts = np.array([one.is_evidence for one in examples])
    # A rule that recurs counts less each time, or the model would learn one person's favourite request.
    repeats = Counter(one.rule for one in examples)
    rarity = np.array([repeats[one.rule] ** -0.5 for one in examples])
    correction = regress(examples, rows, corrects, np.where(corrects & is_real, CORRECTION_WEIGHT, 1.0) * is_labelled)
    lasting = regress(examples, rows, lasts, np.where(lasts & is_real, LASTING_WEIGHT * rarity, 1.0 + lasts))
    return Detector(np.c_[correction, lasting])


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
    main = [(e, j) for e, j in judged if e.is_labelled and not e.is_extra]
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
    print(f"rule evidence: {f1([(j.lasting >= LASTING, e.is_evidence) for e, j in judged if not e.is_extra])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    examples = load_all(arguments.data)
    report(examples, held_out(examples))
    if arguments.write:
        np.savez_compressed(WEIGHTS, weights=fit(examples, matrix(examples)).weights.astype(np.float16))


if __name__ == "__main__":
    main()
