"""Fit the weights in recall/gate.py, and show how well they hold on people that they were not fitted on.

    python benchmarks/recall_gate.py FOLDER LABELS [--home DIR] [--learned DIR]

LABELS holds a model's verdicts, asked for by `recall_labels.py`. --learned names a second home with the same history,
which a model has read. Each prompt is tried with its vector and, for the second set of weights, without.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from recall_common import add_arguments, loaded
from recall_labels import everything_offered, prompts_in, read_labels
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from soulgraph.config.sections import RecallSettings
from soulgraph.graph import items
from soulgraph.recall import gate, query

TARGETS = {"helps": 1.0, "related": 0.1}  # few memories help, so those on the same matter count a little
SPEAKS = 0.09  # the share of real prompts whose best candidate is to reach the default threshold


class Example(NamedTuple):
    prompt: dict
    is_learned: bool
    evidence: dict
    verdict: str | None


def examples(store, prompts, labels, is_learned):
    branches = {one.source_id: one.branch for one in items.select(store.graph, "episode")}
    for embedded in (query.embedded, lambda asked, _: replace(asked, vector=None)):
        with mock.patch.object(query, "embedded", embedded):
            for prompt in prompts:
                result = everything_offered(store, prompt, 4)
                for memory in (one for one in result.memories if "session" in one.hit.steps):  # those that were ranked
                    found = gate.evidence(
                        memory.hit, result.query, store.index.view.columns, branches.get(prompt["id"])
                    )
                    yield Example(prompt, is_learned, found, labels.get((prompt["id"], memory.item.id)))


def fit(x, targets):
    """Return the weights of the columns of x, without a bias."""
    spread = x.std(axis=0) + 1e-9
    scaled, ones = (x - x.mean(axis=0)) / spread, np.ones(len(x))
    model = LogisticRegression(max_iter=1000)
    model.fit(np.r_[scaled, scaled], np.r_[ones, 0 * ones], sample_weight=np.r_[targets, 1 - targets])
    return model.coef_[0] / spread


def best_of_each_prompt(rows, scores):
    """For each real prompt of the home that no model has read: its best score, and whether any candidate helps."""
    best = defaultdict(lambda: (-np.inf, False))
    for row, score in zip(rows, scores, strict=True):
        if row.prompt["as_of"] and not row.is_learned:
            top, helps = best[row.prompt["id"]]
            best[row.prompt["id"]] = max(top, score), helps or row.verdict == "helps"
    return sorted(best.values(), reverse=True)


def report(title, rows, real_prompts):
    names = [name for name in rows[0].evidence if name != "bias"]
    x = np.array([[row.evidence[name] for name in names] for row in rows], float)
    targets = np.array([TARGETS.get(row.verdict, 0) for row in rows])
    is_labelled = np.array([row.verdict is not None for row in rows])
    is_real = np.array([bool(row.prompt["as_of"]) for row in rows])
    projects = np.array([row.prompt["project"] for row in rows])

    weights = fit(x[is_labelled], targets[is_labelled]).round(2)
    spoken, threshold = int(SPEAKS * real_prompts), RecallSettings().threshold
    bias = np.log(threshold / (1 - threshold)) - best_of_each_prompt(rows, x @ weights)[spoken][0]
    print(title, "=", {"bias": round(float(bias), 2)} | dict(zip(names, weights.tolist(), strict=True)))

    held_out = np.zeros(len(rows))
    for project in set(projects):
        others = is_labelled & (projects != project)
        held_out[projects == project] = (x[projects == project] - x[others].mean(axis=0)) @ fit(
            x[others], targets[others]
        )
    judged, ranked = is_labelled & is_real, best_of_each_prompt(rows, held_out)
    print(f"  each person scored by the others: AUC {roc_auc_score(targets[judged] == 1, held_out[judged]):.2f}")
    print(f"  a helpful candidate exists for {sum(helps for _, helps in ranked)} of {real_prompts} real prompts")
    for share in (0.05, SPEAKS, 0.25):
        top = ranked[: int(share * real_prompts)]
        print(f"  among the {share:.0%} with the highest confidence, for {np.mean([helps for _, helps in top]):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--learned", type=Path)
    args = parser.parse_args()
    prompts, labels, rows = prompts_in(args.folder), read_labels(args.labels), []
    print(f"{len(labels)} labelled pairs")
    for home, is_learned in [(args.home, False), *([(args.learned, True)] if args.learned else [])]:
        with loaded(argparse.Namespace(folder=args.folder, home=home)) as store:
            rows += examples(store, prompts, labels, is_learned)
    for title, has_vector in (("WITH_VECTOR", True), ("KEYWORDS_ONLY", False)):
        chosen = [row for row in rows if ("cosine" in row.evidence) == has_vector]
        unread = {row.prompt["id"] for row in rows} - {row.prompt["id"] for row in chosen}  # in another script
        report(title, chosen, sum(bool(one["as_of"]) and one["id"] not in unread for one in prompts))


if __name__ == "__main__":
    main()
