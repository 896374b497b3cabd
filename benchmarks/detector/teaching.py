"""Train the prompt hook's model, and score each project with a model trained on the others.

uv run python benchmarks/detector/teaching.py DATA... [--write]
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from data import WRITTEN, Example, load_all
from scipy import sparse
from train import matrix, regress

from soulgraph.reflection.signals.features import DetectorInput
from soulgraph.reflection.signals.teaching import WEIGHTS, is_likely


def fit(examples: Sequence[Example], rows: sparse.csr_matrix) -> np.ndarray:
    wanted = np.array([bool(one.category) or one.is_evidence or one.decides for one in examples])
    return regress(examples, rows, wanted, 1.0 + wanted)


def report(name: str, judged: Sequence[tuple[Example, bool]]) -> None:
    kinds = {
        "all prompts": [invites for _, invites in judged],
        "corrections": [invites for one, invites in judged if one.category],
        "rule evidence": [invites for one, invites in judged if one.is_evidence],
        "decisions": [invites for one, invites in judged if one.decides],
    }
    print(f"{name}: " + ", ".join(f"{kind} {np.mean(of):.2f} of {len(of)}" for kind, of in kinds.items() if of))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    run(load_all(arguments.data), arguments.write)


def run(examples: Sequence[Example], write: bool) -> None:
    # The hook knows only the words so far.
    examples = [replace(one, turn=DetectorInput(one.turn.text, one.turn.reply, one.turn.earlier)) for one in examples]
    rows, judged = matrix(examples), []
    for project in sorted({one.project for one in examples} - {WRITTEN}):
        others = [n for n, one in enumerate(examples) if one.project != project]
        weights = fit([examples[n] for n in others], rows[others])
        found = [(one, is_likely(one.turn, weights)) for one in examples if one.project == project]
        report(f"invited in {project}", found)
        judged += found
    report("invited in all", judged)
    if write:
        np.savez_compressed(WEIGHTS, weights=fit(examples, rows).astype(np.float16))


if __name__ == "__main__":
    main()
