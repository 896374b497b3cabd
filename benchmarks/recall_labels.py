"""Ask a model which memories would help with real prompts. `recall_gate.py` fits the gate to its answers.

    python benchmarks/recall_labels.py FOLDER LABELS [--home DIR] [--each N]

Each prompt in FOLDER/prompts.jsonl is asked of what was known before its session, and each question in
questions.jsonl of everything. The best candidates that have no label yet go into LABELS/KEY.request, shuffled and
without scores. Put the model's answer in LABELS/KEY.reply.
"""

import argparse
import json
import random
import re
from itertools import batched
from pathlib import Path

from recall_common import add_arguments, loaded, read_lines

from soulgraph.core.ids import make_id
from soulgraph.core.times import parse_time
from soulgraph.recall import wording
from soulgraph.recall.context import RecallContext
from soulgraph.recall.injection import FIRST_SIZE, recall

CASES_PER_REQUEST = 60
TASK = """Each case shows what a coding agent last said, the person's next prompt, and some memories from earlier \
sessions that a tool could add for the agent. The agent already has its own session and can read the repository. Judge \
each memory by itself, as that agent would:
helps: it tells the agent something from an earlier session that should change or shorten what it does now;
misleads: following it would make the agent do or say something wrong;
related: it is about the same particular matter, but changes nothing;
unrelated: anything else, such as shared words or a shared broad topic.
Answer with one line a case, giving a verdict for each memory in order, such as `7 unrelated helps related`, and \
nothing else.
"""


def prompts_in(folder):
    """The real prompts, each with the time before its session as `as_of`, and then the written questions."""
    prompts, starts = read_lines(folder / "prompts.jsonl"), {}
    for prompt in prompts:
        prompt["as_of"] = starts.setdefault(prompt["session"], parse_time(prompt["time"]) - 1)
    questions = read_lines(path) if (path := folder / "questions.jsonl").exists() else []
    written = [
        one | {"id": make_id(one["query"]), "text": one["query"], "before": "", "as_of": None} for one in questions
    ]
    return prompts + written


def read_labels(folder):
    """Return the verdicts by prompt id and memory id. A case with the wrong number of verdicts is left out."""
    labels = {}
    for reply in folder.glob("*.reply"):
        cases = json.loads(reply.with_suffix(".pairs").read_text())
        for number, line in re.findall(r"(?m)^(\d+) (.*)", reply.read_text()):
            prompt, memories = cases[int(number) - 1]
            if len(line.split()) == len(memories):
                labels |= {(prompt, memory): verdict for memory, verdict in zip(memories, line.split(), strict=True)}
    return labels


def everything_offered(store, prompt, limit):
    """What recall would inject if it trusted every candidate of the project."""
    store.settings.recall = store.settings.recall.model_copy(
        update={"threshold": 1e-9, "limit": limit, "tokens": 2000, "other_projects": False}
    )
    return recall(store, prompt["text"], RecallContext(store.projects.id_of(prompt["project"]), prompt["as_of"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--each", type=int, default=4, help="candidates for each prompt")
    args = parser.parse_args()
    args.labels.mkdir(exist_ok=True)
    known, chance, cases = read_labels(args.labels), random.Random(0), []
    with loaded(args) as store:
        for prompt in prompts_in(args.folder):
            result = everything_offered(store, prompt, args.each)
            if new := [one for one in result.memories if (prompt["id"], one.item.id) not in known]:
                chance.shuffle(new)
                lines = [wording.line(one, result.query, FIRST_SIZE, prompt["as_of"]) for one in new]
                cases.append((prompt, [one.item.id for one in new], lines))
    chance.shuffle(cases)
    for batch in batched(cases, CASES_PER_REQUEST):
        text = TASK + "".join(
            f"\n\n## {number}\nAGENT: {prompt['before'][-300:]}\nPERSON: {prompt['text'][:800]}\n"
            f"MEMORIES ({len(lines)}):\n" + "\n".join(lines)
            for number, (prompt, _, lines) in enumerate(batch, 1)
        )
        request = args.labels / f"{make_id(text)}.request"
        request.write_text(text)
        request.with_suffix(".pairs").write_text(json.dumps([(prompt["id"], ids) for prompt, ids, _ in batch]))
    print(f"{sum(len(ids) for _, ids, _ in cases)} pairs to label, for {len(cases)} prompts")


if __name__ == "__main__":
    main()
