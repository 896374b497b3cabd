"""What the MCP tool `search` gives a model: its size, the answers kept, and how often it says that nothing matches.

    python benchmarks/search_tool.py FOLDER --strangers QUESTIONS [--home DIR]

The topics never discussed are the strangers' questions, and each question put to the projects that it is not about.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from statistics import median

from recall_common import add_arguments, loaded, read_lines

from soulgraph.mcp_server import search_reply
from soulgraph.recall import match_strength, query
from soulgraph.recall.search import Scope, results, search
from soulgraph.store.visibility import Visibility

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

        view = Visibility.shared(store)
        whole = [results(view, one["query"], Scope(), LIMIT) for one in questions]
        replies = [
            search_reply.reply(found, one["query"], "codex") for one, found in zip(questions, whole, strict=True)
        ]
        for name, forms in (("Whole", whole), ("Compact", [json.loads(one.content[0].text) for one in replies])):
            sizes = [len(json.dumps(form, ensure_ascii=False, separators=(",", ":"))) for form in forms]
            text = sum(len(one["text"]) for form in forms for one in form["results"])
            print(f"{name}: median {median(sizes):.0f} characters, most {max(sizes)}; text {text / sum(sizes):.2f}")


if __name__ == "__main__":
    main()
