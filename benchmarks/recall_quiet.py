"""How often recall speaks, and how much, at several thresholds. The last row always injects its best five.

    python benchmarks/recall_quiet.py FOLDER [--strangers QUESTIONS] [--every N] [--show N] [--home DIR]

FOLDER also holds prompts.jsonl and labels.jsonl. Each real prompt is asked of what was known before its session.
"""

import argparse
import random
from pathlib import Path
from statistics import mean

from recall_common import add_arguments, loaded, read_lines

from soulgraph.config.sections import RecallSettings
from soulgraph.core.times import parse_time
from soulgraph.recall.context import RecallContext
from soulgraph.recall.injection import recall
from soulgraph.recall.search import Scope, search


def is_answered(question, memories):
    sources = {source for one in memories[:5] for source in (one.item.source_id, *one.item.evidence[:3])}
    return bool(sources & set(question["evidence"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--strangers", type=Path, help="questions about something else altogether")
    parser.add_argument("--thresholds", type=float, nargs="+", default=[0.25, RecallSettings().threshold, 0.6])
    parser.add_argument("--every", type=int, default=1, help="replay every Nth prompt only")
    parser.add_argument("--show", type=int, default=0, help="print so many injections, chosen at random")
    args = parser.parse_args()
    prompts, questions = (read_lines(args.folder / f"{name}.jsonl") for name in ("prompts", "questions"))
    quiet = {label["id"] for label in read_lines(args.folder / "labels.jsonl") if label["quiet"]}
    strangers = read_lines(args.strangers)[::7] if args.strangers else []
    starts = {prompt["session"]: parse_time(prompt["time"]) - 1 for prompt in reversed(prompts)}
    projects = sorted({prompt["project"] for prompt in prompts})

    with loaded(args) as store:

        def ask(text, project, as_of=None):
            return recall(store, text, RecallContext(store.projects.id_of(project), as_of))

        print("threshold  silent: bare  unrelated  answer injected  speaks on real prompts  characters")
        for threshold in args.thresholds:
            store.settings.recall.threshold = threshold
            bare = [not ask(one["text"], one["project"]).memories for one in prompts if one["id"] in quiet]
            unrelated = [not ask(one["query"], projects[n % len(projects)]).memories for n, one in enumerate(strangers)]
            answered = mean(is_answered(one, ask(one["query"], one["project"]).memories) for one in questions)
            real = [(one, ask(one["text"], one["project"], starts[one["session"]])) for one in prompts[:: args.every]]
            spoken = [(one, result) for one, result in real if result.memories]
            print(
                f"{threshold:9} {mean(bare):13.2f} {mean(unrelated or [0]):10.2f} {answered:16.2f}"
                f" {len(spoken) / len(real):23.2f} {mean(len(result.context) for _, result in real):11.0f}"
            )
            for prompt, result in random.Random(0).sample(spoken, min(args.show, len(spoken))):
                print(f"\n> {prompt['text'][:300]}\n{result.context}")

        def best(text, project):
            return search(store, text, Scope(store.projects.id_of(project)), 5)

        bare = mean(not best(one["text"], one["project"]) for one in prompts if one["id"] in quiet)
        answered = mean(is_answered(one, best(one["query"], one["project"])) for one in questions)
        print(f"{'top five':>9} {bare:13.2f} {'':10} {answered:16.2f}")


if __name__ == "__main__":
    main()
