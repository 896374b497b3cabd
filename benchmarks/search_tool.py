"""How often the MCP tool `search` says that nothing matches, and how many answers that loses.

    python benchmarks/search_tool.py FOLDER --strangers QUESTIONS [--home DIR]

The topics never discussed are the strangers' questions, and each question put to the projects that it is not about.
"""

import argparse
from collections import Counter
from pathlib import Path

from recall_common import add_arguments, loaded, read_lines

from soulgraph.recall import match_strength, query
from soulgraph.recall.search import Scope, search

LIMIT = 8  # the tool's default


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--strangers", type=Path, required=True, help="questions about another history")
    args = parser.parse_args()
    questions = read_lines(args.folder / "questions.jsonl")
    projects = {one["project"] for one in questions}
    with loaded(args) as store:

        def strengths(name, asked):
            found = [(one, search(store, one["query"], Scope(store.projects.id_of(at)), LIMIT)) for one, at in asked]
            judged = [match_strength.of(memories, query.read(one["query"])) for one, memories in found]
            answered = [any(m.item.source_id in one["evidence"] for m in memories) for one, memories in found]
            lost = sum(has and strength == "none" for has, strength in zip(answered, judged, strict=True))
            shares = ", ".join(f"{key} {n / len(judged):.2f}" for key, n in sorted(Counter(judged).items()))
            print(f"{name}, {len(judged)} searches: {shares}; answers lost {lost} of {sum(answered)}", flush=True)

        strengths("Their own project", [(one, one["project"]) for one in questions])
        strengths("All projects", [(one, None) for one in questions])
        strengths("Another project", [(one, at) for one in questions for at in projects - {one["project"]}])
        strengths("Strangers", [(one, None) for one in read_lines(args.strangers)])


if __name__ == "__main__":
    main()
