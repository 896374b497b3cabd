"""How much search finds, beside plain baselines, and with each ranking step left out in turn.

    python benchmarks/recall_quality.py FOLDER [--top 10] [--all-kinds] [--home DIR]

"Evidence" is the share of a question's evidence among the top results, averaged; "answered" is the share of
questions with any. Questions in a script other than Latin are also counted apart. With --all-kinds, decisions,
facts and lessons are searched too, and one counts if an answer is among the first three turns that it cites. Use that
on a home that a model has read.
"""

import argparse
import re
import sqlite3
from collections import defaultdict
from statistics import mean

import numpy as np
from recall_common import add_arguments, loaded, read_lines

from soulgraph.graph import items
from soulgraph.index import passages
from soulgraph.index.embedder import is_foreign
from soulgraph.recall.ranking import WEIGHTS
from soulgraph.recall.search import Scope, search
from soulgraph.text.terms import terms


def baselines(store, questions, top):
    """SQLite's BM25 over the same terms, cosines of the same vectors, and the fusion of their ranks."""
    found, view = defaultdict(dict), store.index.view
    for project in {question["project"] for question in questions}:
        episodes = items.select(store.graph, "episode", project_id=store.projects.id_of(project))
        rows = view.columns.find([one.seq for one in episodes])
        table = sqlite3.connect(":memory:")
        table.execute("create virtual table t using fts5(x)")
        texts = (" ".join(terms(passages.spoken(one))) for one in episodes)
        table.executemany("insert into t(rowid, x) values (?, ?)", enumerate(texts))
        for number, question in enumerate(questions):
            if question["project"] != project:
                continue
            words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", " ".join(terms(question["query"]))))
            bm25 = np.zeros(len(episodes))
            for row, score in table.execute("select rowid, -bm25(t) from t(?)", [words or '""']):
                bm25[row] = score
            cosines = view.vectors.similarity(view.embedder.embed([question["query"]])[0], rows)
            fused = sum(1 / (60 + np.argsort(np.argsort(-scores))) for scores in (bm25, cosines))
            for name, scores in (("BM25", bm25), ("vectors", cosines), ("rank fusion", fused)):
                found[name][number] = {episodes[row].source_id for row in np.argsort(-scores)[:top]}
    return {name: [tops[number] for number in range(len(questions))] for name, tops in found.items()}


def report(name, questions, tops):
    shares = [
        len(top & set(one["evidence"])) / len(set(one["evidence"])) for one, top in zip(questions, tops, strict=True)
    ]
    foreign = [share > 0 for one, share in zip(questions, shares, strict=True) if is_foreign(one["query"])]
    apart = f"  other scripts {mean(foreign):.2f} of {len(foreign)}" if foreign else ""
    print(
        f"{name:20} evidence {mean(shares):.3f}  answered {mean(share > 0 for share in shares):.3f}{apart}", flush=True
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--top", type=int, default=10)
    parser.add_argument("--all-kinds", action="store_true")
    parser.add_argument("--no-ablations", action="store_true")
    args = parser.parse_args()
    questions = read_lines(args.folder / "questions.jsonl")
    with loaded(args) as store:

        def found(question, without):
            scope = Scope(store.projects.id_of(question["project"]), kind=None if args.all_kinds else "episode")
            best = search(store, question["query"], scope, args.top, without=without)
            return {source for one in best for source in (one.item.source_id, *one.item.evidence[:3])}

        for name, tops in baselines(store, questions, args.top).items():
            report(name, questions, tops)
        report("soulgraph", questions, [found(question, ()) for question in questions])
        for step in [] if args.no_ablations else [*WEIGHTS, "variety"]:
            report(f"  without {step}", questions, [found(question, [step]) for question in questions])


if __name__ == "__main__":
    main()
