"""Recall's time against Graphiti's stock hybrid search, and against an exact vector scan.

    python benchmarks/recall_speed.py FOLDER [--episodes 100000] [--copies 10] [--home DIR]

The memory is that of large.py, whose `--home` can be used again here. It is given half as many fact edges as it has
episodes, since Graphiti searches those. Queries are FOLDER/questions.jsonl, and every vector is the real model's.
For the scan, the index is repeated `--copies` times over with random vectors, and the graph is not.
"""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime
from itertools import batched
from pathlib import Path
from unittest.mock import patch

import numpy as np
import simsimd
from large_common import percentiles, sentences_of, write_history
from recall_common import add_arguments, read_lines, scratch_app

from soulgraph.graph import entities, facts, search
from soulgraph.index.embedder import unit_rows
from soulgraph.index.index import View
from soulgraph.index.keywords import Keywords
from soulgraph.index.rows import RECORD, Rows
from soulgraph.index.vectors import VectorSet
from soulgraph.llm.graphiti import open_graphiti
from soulgraph.recall.context import RecallContext
from soulgraph.recall.injection import recall

ENTITIES = """UNWIND range(0, 999) AS n
CREATE (:Entity {uuid: 'e' + toString(n), name: 'e' + toString(n), group_id: 'raw', summary: '', created_at: $at})"""
FACTS = """UNWIND $rows AS row UNWIND row.numbers AS n
MATCH (a:Entity {{uuid: 'e' + toString(n % 1000)}}) WITH a, n, row MATCH (b:Entity {{uuid: 'e' + toString(n / 1000)}})
CREATE (a)-[:RELATES_TO {{uuid: 'f' + toString(n), name: 'ABOUT', fact: row.text, group_id: 'raw', episodes: [],
    created_at: $at, fact_embedding: {vector}}}]->(b)"""


def add_facts(store, sentences, size):
    """Add fact edges between a thousand entities. Each fact is one of the sentences."""
    graph, chance, numbers, at = store.graph, random.Random(0), defaultdict(list), datetime(2025, 1, 1, tzinfo=UTC)
    for n in range(size):
        numbers[chance.choice(sentences)].append(n)
    graph.query(ENTITIES, at=at)
    for texts in batched(numbers, 100):
        vectors = store.index.embedder.embed(texts).astype(float).round(5).tolist()
        rows = [
            {"text": text, "numbers": numbers[text], "vector": one} for text, one in zip(texts, vectors, strict=True)
        ]
        graph.query(FACTS.format(vector=entities.vector(graph, "row.vector")), rows=rows, at=at)


def embed_at_random(vectors, columns):
    chance = np.random.default_rng(0)
    for rows in batched(np.flatnonzero(vectors.missing(columns)), 50_000):
        vectors.add(columns, np.array(rows), unit_rows(chance.standard_normal((len(rows), 384), np.float32)))


def repeated(view, copies, folder):
    """A view that holds each row `copies` times, in sessions of their own and with new vectors."""
    rows, size = Rows(folder / "rows"), view.columns.count
    entries = np.concatenate([segment.entries for segment in view.keywords._segments])
    keywords = Keywords(folder / "keywords", 0)
    for copy in range(copies):
        records = np.zeros(size, RECORD)
        for name in RECORD.names:
            records[name] = getattr(view.columns, name)
        records["seq"] += copy << 32
        for name in ("session", "thread"):
            records[name] ^= copy
        keywords._segments.append(keywords._write(copy * size, (copy + 1) * size, entries + (copy * size << 4)))
        rows.append(records)
    vectors = VectorSet(folder / "vectors", rows.now)
    embed_at_random(vectors, rows.now)
    return View(rows.now, keywords, view.embedder, vectors)


def timed(label, work, queries):
    work(queries[0])
    times = []
    for query in queries:
        start = time.perf_counter()
        work(query)
        times.append(1000 * (time.perf_counter() - start))
    p50, p95 = percentiles(times)
    print(f"{label:42} p50 {p50:7.1f} ms  p95 {p95:7.1f} ms", flush=True)
    return np.array([p50, p95])


def against_graphiti(store, queries, occasion):
    """Both are timed on the queries for which recall injects a memory and Graphiti finds a fact."""
    graphiti = open_graphiti(store)

    def hybrid_search(query):
        return store.graph.run(graphiti.search(query))

    answered = [query for query in queries if recall(store, query, occasion).memories and hybrid_search(query)]
    print(f"both answer {len(answered)} of {len(queries)} queries")
    ours = timed(f"recall, {store.index.view.columns.count:,} rows", lambda one: recall(store, one, occasion), answered)
    stock = timed("Graphiti's hybrid search", hybrid_search, answered)
    print("times faster, p50 and p95:", (stock / ours).round(1))


def against_a_scan(store, queries, occasion, copies):
    view = store.index.view
    turns = search.turns

    def originals(graph, seqs):
        seqs = list(map(int, seqs))
        found = turns(graph, [seq & 0xFFFFFFFF for seq in seqs])
        return {seq: found[seq & 0xFFFFFFFF] for seq in seqs}

    with tempfile.TemporaryDirectory(prefix="sg") as folder, patch.object(search, "turns", originals):
        large = store.index.view = repeated(view, copies, Path(folder))
        matrix = large.vectors._mapped[0]
        ours = timed(f"recall, {large.columns.count:,} rows", lambda query: recall(store, query, occasion), queries)
        scan = timed("one exact scan of the int8 vectors", lambda _: simsimd.cdist(matrix[:1], matrix, "dot"), queries)
        print("times faster, p50 and p95:", (scan / ours).round(2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--copies", type=int, default=10)
    args = parser.parse_args()
    queries = [question["query"] for question in read_lines(args.folder / "questions.jsonl")]
    sentences = sentences_of(args.folder)
    with scratch_app(args.home) as app, tempfile.TemporaryDirectory(prefix="sg") as scratch:
        if not app.store.index.view.columns.count:
            write_history(history := Path(scratch, "history.jsonl"), sentences, args.episodes)
            app.send("import", paths=[history])
        if not facts.exists(app.store.graph, "f0"):
            add_facts(app.store, sentences, args.episodes // 2)
        occasion = RecallContext(app.store.projects.id_of("shop"))
        against_graphiti(app.store, queries, occasion)
        if args.copies:
            against_a_scan(app.store, queries, occasion, args.copies)


if __name__ == "__main__":
    main()
