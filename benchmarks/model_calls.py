"""Count model calls per 100 messages: reading with extraction turned on, against one `add_episode` a message.

    uv run python benchmarks/model_calls.py FOLDER [--every N] [--baseline MESSAGES]

Both run Graphiti's real code against the same stand-in on loopback. It takes an episode's entities from the local
extractor and states one fact about each of the first pairs, so the counts show the pipelines and not any model.
"""

import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from soulgraph.config.settings import load_settings, save_settings
from soulgraph.core.paths import Home
from soulgraph.daemon.app import App
from soulgraph.graph import episodes
from soulgraph.ingest.sources import files_in
from soulgraph.llm import consent
from soulgraph.llm.graphiti import open_graphiti
from soulgraph.reflection.entities.extract import entities
from soulgraph.reflection.graphiti_extraction.extraction import ENTITY_TYPES, excerpt

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.model import Model  # noqa: E402

FACTS = 2  # at most, from one episode


def extraction(texts):
    names = [[entity.name for entity in entities(text)][: FACTS + 1] for text in texts]
    edges = [
        {"source_entity_name": a, "target_entity_name": b, "relation_type": "USES", "episode_indices": [number]}
        | {"fact": f"{a} is used with {b}: {' '.join(texts[number].split()[1:9])}"}
        for number, found in enumerate(names)
        for a, b in pairwise(found)
    ]
    listed = dict.fromkeys(name for found in names for name in found)
    return {"extracted_entities": [{"name": name, "entity_type_id": 0} for name in listed], "edges": edges}


def batch_of(prompt):
    body = prompt.rpartition("<CURRENT MESSAGES>")[2].partition("</CURRENT MESSAGES>")[0]
    return re.split(r"\[Episode \d+\] \(timestamp: .*\)\n", body)[1:] or [body]


def opened(folder, model):
    home = Home(folder)
    save_settings(home, model.settings | {"model.daily_calls": 1_000_000, "model.extraction": True})
    return App(home, load_settings(home))


def report(name, model, messages):
    rate = 100 * len(model.requests) / messages
    print(f"{name}: {rate:.1f} calls and {100 * len(model.sent) // messages:,} characters per 100 messages")
    print(f"  {messages:,} messages; {dict(Counter(model.asked))}")
    model.requests.clear()
    return rate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth file only")
    parser.add_argument("--baseline", type=int, default=200, help="messages sampled for add_episode")
    arguments = parser.parse_args()
    files = sorted(files_in(arguments.folder.resolve()))[:: arguments.every]
    with Model() as model, tempfile.TemporaryDirectory(prefix="sg") as scratch:
        model.answers["CombinedExtraction"] = lambda prompt: extraction(batch_of(prompt))
        app = opened(Path(scratch, "a"), model)
        try:
            app.send("import", paths=list(map(str, files)))
            app.send("reflect")
            print("estimate:", app.send("model_backfill"))
            assert app.send("model_run")["queue"]["problem"] is None
            stored = episodes.select(app.store.graph)
        finally:
            app.close()
        ours = report("soulgraph", model, len(stored))

        sample = sorted(random.Random(1).sample(stored, min(arguments.baseline, len(stored))), key=lambda one: one.at)
        app = opened(Path(scratch, "b"), model)
        try:
            consent.agree(app.store, 0)
            for episode in sample:
                text = excerpt(episode)
                answer = extraction([text])
                model.answers["ExtractedEntities"] = model.answers["ExtractedEdges"] = lambda _, same=answer: same
                said = datetime.fromtimestamp(episode.at, UTC)
                adding = open_graphiti(app.store).add_episode(
                    episode.id, text, "", said, group_id="raw", entity_types=ENTITY_TYPES
                )
                app.store.graph.run(adding)
        finally:
            app.close()
        print(f"{report('add_episode', model, len(sample)) / ours:.0f} times fewer calls")


if __name__ == "__main__":
    main()
