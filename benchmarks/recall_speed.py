"""Recall's time against Graphiti's stock hybrid search and an exact vector scan, and the daemon's start and memory.

    python benchmarks/recall_speed.py FOLDER [--episodes 100000] [--copies 10] [--home DIR]

Episodes and facts are sentences from FOLDER/replies.jsonl, with random vectors; queries are FOLDER/questions.jsonl,
embedded for real. For the scan, the index is repeated `--copies` times over and the graph is not.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import batched
from pathlib import Path
from statistics import median, quantiles
from unittest.mock import patch

import numpy as np
import simsimd
from recall_common import add_arguments, read_lines, scratch_app

from soulgraph.core.messages import Message, Place
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client
from soulgraph.graph import search
from soulgraph.index.embedder import unit_rows
from soulgraph.index.index import View
from soulgraph.index.keywords import Keywords
from soulgraph.index.rows import RECORD, Rows
from soulgraph.index.vectors import VectorSet
from soulgraph.llm.graphiti import open_graphiti
from soulgraph.recall.context import RecallContext
from soulgraph.recall.injection import recall

LIBRARIES = "import graphiti_core, falkordb, numpy, onnxruntime, pydantic_settings, simsimd, Stemmer, tokenizers"
ENTITIES = """UNWIND range(0, 999) AS n
CREATE (:Entity {uuid: 'e' + toString(n), name: 'e' + toString(n), group_id: 'raw', summary: '', created_at: $at})"""
FACTS = """UNWIND $rows AS row MATCH (a:Entity {uuid: row[1]}) WITH a, row MATCH (b:Entity {uuid: row[2]})
CREATE (a)-[:RELATES_TO {uuid: row[0], name: 'ABOUT', fact: row[3], group_id: 'raw', episodes: [], created_at: $at,
    fact_embedding: vecf32([n IN range(1, 384) | rand() - 0.5])}]->(b)"""


def embed_at_random(vectors, columns):
    chance = np.random.default_rng(0)
    for rows in batched(np.flatnonzero(vectors.missing(columns)), 50_000):
        vectors.add(columns, np.array(rows), unit_rows(chance.standard_normal((len(rows), 384), np.float32)))


def sentences_of(folder):
    replies = read_lines(folder / "replies.jsonl")
    return [text for reply in replies for text in reply["text"].split(". ") if 30 < len(text) < 160]


def messages(sentences, numbers):
    for n in numbers:
        place = Place("shop" if n // 20 % 3 == 0 else f"p{n // 20 % 12}")
        text = ". ".join(random.Random(n).sample(sentences, 2))
        role, via = (("user", "prompt"), ("assistant", "reply"))[n % 2]
        yield Message(str(n), str(n), str(n // 20), place, 1.7e9 + 300 * n, role, text, "messages", via)


def fill(store, sentences, size, facts):
    chance, at = random.Random(0), "2025-01-01T00:00:00+00:00"
    store.add(messages(sentences, range(size)))
    embed_at_random(store.index.view.vectors, store.index.view.columns)
    store.graph.query(ENTITIES, at=at)
    edges = ([f"f{n}", f"e{n % 1000}", f"e{n // 1000}", chance.choice(sentences)] for n in range(facts))
    for rows in batched(edges, 1000):
        store.graph.query(FACTS, rows=rows, at=at)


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
    p50, p95 = median(times), quantiles(times, n=20, method="inclusive")[-1]
    print(f"{label:42} p50 {p50:7.1f} ms  p95 {p95:7.1f} ms", flush=True)
    return np.array([p50, p95])


def compare(store, queries, copies):
    view, occasion, graphiti = store.index.view, RecallContext(store.projects.id_of("shop")), open_graphiti(store)
    spoken = sum(bool(recall(store, query, occasion).memories) for query in queries)
    print(f"recall speaks on {spoken} of {len(queries)} queries")
    ours = timed(f"recall, {view.columns.count:,} episodes", lambda query: recall(store, query, occasion), queries)
    stock = timed("Graphiti's hybrid search", lambda query: store.graph.run(graphiti.search(query)), queries[::8])
    print("times faster, p50 and p95:", (stock / ours).round(1))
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


def wake(home, query):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", LIBRARIES], check=True)
    importing = time.perf_counter() - start
    os.environ["SOULGRAPH_HOME"] = str(home.root)
    try:
        start = time.perf_counter()
        Client().send("recall", query=query, project="shop")
        ready = time.perf_counter() - start
        print(f"cold start to first recall {ready:.1f} s, {ready / importing:.1f} times importing its libraries")
        if Path("/proc").is_dir():
            pids = Client().send("status")["pids"]
            pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
            print(f"resident, daemon and database: {pages * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f} MB")
    finally:
        launch.stop(home)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--copies", type=int, default=10)
    args = parser.parse_args()
    queries = [question["query"] for question in read_lines(args.folder / "questions.jsonl")]
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        home = Home(args.home or scratch)
        with scratch_app(home.root) as app:
            if not app.store.index.view.columns.count:
                app.prepare()  # or the next start would take this for an earlier release's memory
                fill(app.store, sentences_of(args.folder), args.episodes, facts=args.episodes // 2)
            compare(app.store, queries, args.copies)
        wake(home, queries[0])


if __name__ == "__main__":
    main()
