"""Fit the weights in recall/match_strength.py, and show how well they hold on projects that they were not fitted on.

    python benchmarks/match_strength.py FOLDER [--home DIR]

Each question is put to memories that hold its answer and to memories that do not: its project without the sessions
that answer it, and other projects. Both are tried whole and cut down to a few sessions, as on a first day. A hit is
on the subject when it comes from a session that answers the question.
"""

import argparse

import numpy as np
from recall_common import add_arguments, loaded, read_lines
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from soulgraph.graph import items
from soulgraph.index.rows import code, digest
from soulgraph.recall import match_strength, query
from soulgraph.recall.ranking import rank


def examples(store, questions):
    view, chance = store.index.view, np.random.default_rng(0)
    columns = view.columns
    session_of = {one.source_id: digest(one.session) for one in items.select(store.graph, "episode")}
    episodes = columns.alive & (columns.kind == code("episode"))

    def a_few(rows):
        sessions = np.unique(columns.session[rows])
        return rows & np.isin(columns.session, chance.permutation(sessions)[:2])

    for question in questions:
        own = columns.project == code(store.projects.id_of(question["project"]))
        answering = np.isin(columns.session, [session_of.get(source, 0) for source in question["evidence"]])
        rest, few = own & ~answering, a_few(own & ~answering)
        memories = (own, few | a_few(answering), rest, few, ~own, a_few(~own))
        asked = query.embedded(query.read(question["query"]), view.embedder)
        for allowed in memories:
            for without in [(), ("vectors",)] if asked.vector is not None else [()]:
                for hit in rank(view, asked, allowed & episodes, now=store.now(), limit=3, without=without):
                    yield question["project"], match_strength.evidence(hit), bool(answering[hit.row])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    args = parser.parse_args()
    with loaded(args) as store:
        rows = list(examples(store, read_lines(args.folder / "questions.jsonl")))
    for title, has_vector in (("WITH_VECTOR", True), ("KEYWORDS_ONLY", False)):
        chosen = [row for row in rows if ("cosine" in row[1]) == has_vector]
        names = [name for name in chosen[0][1] if name != "bias"]
        x = np.array([[row[1][name] for name in names] for row in chosen])
        projects, y = np.array([row[0] for row in chosen]), np.array([row[2] for row in chosen])
        held_out = np.zeros(len(y))
        for project in set(projects):
            model = LogisticRegression(max_iter=1000).fit(x[projects != project], y[projects != project])
            held_out[projects == project] = model.predict_proba(x[projects == project])[:, 1]
        model = LogisticRegression(max_iter=1000).fit(x, y)
        weights = zip(["bias", *names], [*model.intercept_, *model.coef_[0]], strict=True)
        print(title, "=", {name: round(float(weight), 1) for name, weight in weights})
        print(f"  {len(y)} hits; on held-out projects, AUC {roc_auc_score(y, held_out):.2f}")
        for low in (0, 0.2, 0.4, 0.6, 0.8):
            band = (held_out >= low) & (held_out < low + 0.2)
            print(f"  chance {low:.1f} to {low + 0.2:.1f}: {y[band].mean():.2f} of {band.sum()} on the subject")


if __name__ == "__main__":
    main()
