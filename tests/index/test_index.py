import shutil

import numpy as np
import pytest
from support.history import session

from soulgraph.core.ids import make_id
from soulgraph.core.paths import Home
from soulgraph.graph import items, texts
from soulgraph.index import vectors
from soulgraph.index.embedder import unit_rows
from soulgraph.index.keywords import Keywords, unpack
from soulgraph.index.rows import RECORD, Rows
from soulgraph.index.signs import SignScan
from soulgraph.text.terms import terms

HISTORY = session("s", "the mascot is a quokka", "Noted.", "invoices go out on Fridays", "They are scheduled.")


def found(app, query):
    return [item["source_id"] for item in app.ask("search", query=query, limit=1)["results"]]


def cut(pattern, by):
    for path in Home().index.glob(pattern):
        path.write_bytes(path.read_bytes()[:-by])


@pytest.mark.parametrize(
    "damage",
    [
        lambda: shutil.rmtree(Home().index),
        lambda: (Home().index / "stamp.json").write_text("{"),
        lambda: cut("terms-*/rows", 5),
        lambda: cut("terms-*/keywords/*", 3),
        lambda: [path.unlink() for path in Home().index.glob("terms-*/keywords/*")],
        lambda: [path.write_bytes(bytes(path.stat().st_size)) for path in Home().index.glob("terms-*/rows")],
        lambda: cut("vectors-*/bytes.*", 500),
        lambda: cut("vectors-*/owners", 7),
    ],
    ids=["deleted", "stamp", "rows cut", "keywords cut", "keywords gone", "rows zeroed", "vectors cut", "owners cut"],
)
def test_a_damaged_index_mends_itself(open_app, damage):
    app = open_app()
    app.store.add(HISTORY)
    app.store.embed_pending()
    before = app.store.index.vectors(range(1, 5))
    damage()
    app = open_app()
    assert found(app, "quokka") == ["s/0"]
    assert found(app, "scheduled") == ["s/3"]
    app.store.embed_pending()
    assert np.array_equal(app.store.index.vectors(range(1, 5)), before)


def test_a_write_that_fails_between_keywords_and_rows_is_made_good(app, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Rows, "append", lambda *_: (_ for _ in ()).throw(OSError("disk full")))
        app.store.add(HISTORY[:2])
    app.store.add(HISTORY[2:])
    assert (found(app, "quokka"), found(app, "invoices")) == (["s/0"], ["s/2"])


def test_a_rebuild_erases_what_was_removed_and_embeds_nothing_again(store):
    store.add(HISTORY)
    store.embed_pending()
    store.remove([make_id(HISTORY[0].key)])
    store.index.rebuild()
    assert not len(store.index.view.keywords.postings("quokka"))
    assert store.index.pending == 0
    assert store.index.vectors([1, 2]).any(axis=1).tolist() == [False, True]
    assert [path.stat().st_size for path in Home().index.glob("vectors-*/bytes.*")] == [3 * 384]


def test_compacting_gives_the_index_that_a_rebuild_would(store, monkeypatch):
    monkeypatch.setattr("soulgraph.index.keywords._COPY_BATCH", 3)
    monkeypatch.setattr("soulgraph.index.rows._COPY_BATCH", 3)
    said = [*HISTORY, *session("t", "ok", "the", "a wombat"), *session("u", "the quokka is a mascot", "A quokka.")]
    for messages in (said[:7], said[7:8], said[8:]):  # so that there are several segments
        store.add(messages)
    store.embed_pending()
    store.remove([said[0].id, said[4].id, said[7].id])
    texts.change(store.graph, "Item", {said[2].id: {"content": "bills go out"}, said[5].id: {"speaker": "Ada"}})

    def contents():
        view = store.index.view
        words = {word for one in said for word in terms(one.text + " bills Ada")}
        columns = {name: getattr(view.columns, name).tolist() for name in (*RECORD.names, "previous", "prompt")}
        postings = {word: view.keywords.postings(word).tolist() for word in words}
        return columns, postings, store.index.vectors(view.columns.seq).tolist()

    store.index.compact(items.by_id(store.graph, [said[n].id for n in (1, 2, 5, 8)]))
    compacted, size = contents(), sum(path.stat().st_size for path in Home().index.glob("terms-*/keywords/*"))
    assert size == 8 * sum(map(len, compacted[1].values())) and store.index.pending == 1
    store.index.rebuild()
    assert contents() == compacted


def test_the_newest_are_embedded_first_and_keywords_work_meanwhile(app, monkeypatch):
    monkeypatch.setattr("soulgraph.index.index.EMBED_ITEMS", 1)
    app.store.add(HISTORY[::-1])
    assert found(app, "quokka") == ["s/0"]
    assert app.store.index.embed_some() == 1
    assert app.store.index.vectors(range(1, 5)).any(axis=1).tolist() == [True, False, False, False]


def test_turns_are_linked_by_time_whatever_order_they_arrive_in(store):
    for position in (2, 0, 3, 1):
        store.add([HISTORY[position]])
    columns = store.index.view.columns
    assert columns.next.tolist() == [2, 3, -1, 0]
    assert columns.prompt.tolist() == [0, 1, 0, 1]


def test_a_view_keeps_its_links_while_turns_are_added_and_removed(store):
    def links(view):
        return [column.tolist() for column in (view.columns.previous, view.columns.next, view.columns.prompt)]

    store.add(HISTORY[1:3])
    first = store.index.view
    store.add([HISTORY[0], HISTORY[3]])
    second = store.index.view
    store.remove([make_id(HISTORY[2].key)])
    assert links(first) == [[-1, 0], [1, -1], [0, 1]]
    assert links(second) == [[2, 0, -1, 1], [1, 3, 0, -1], [2, 1, 2, 1]]
    assert 1 not in store.index.view.columns.next and 1 not in store.index.view.columns.previous


def test_merged_segments_keep_every_posting(tmp_path):
    keywords = Keywords(tmp_path, 0)
    for row in range(100):
        keywords.add(row, [["all", f"mod{row % 7}", "all"]])
    assert len(list(tmp_path.iterdir())) < 10
    for opened in (keywords, Keywords(tmp_path, 100)):
        assert unpack(opened.postings("mod3"))[0].tolist() == list(range(3, 100, 7))
        assert unpack(opened.postings("all"))[1].tolist() == [2] * 100
        together = opened.postings_of(["mod3", "unheard", "mod0"])
        assert [unpack(one)[0].tolist() for one in together.values()] == [[*range(3, 100, 7)], [], [*range(0, 100, 7)]]
    assert len(Keywords(tmp_path, 99).postings("all")) == 99  # killed before the last row was written


@pytest.mark.parametrize("width", [20, 384, 1000])
def test_the_scan_counts_the_signs_that_differ(width):
    chance, scan = np.random.default_rng(0), SignScan(width)
    stored, query = chance.normal(size=(700, width)), chance.normal(size=width)
    for start, end in ((0, 5), (5, 700)):  # the same query comes again after a write
        scan.put(start, np.packbits(stored[start:end] > 0, axis=1))
        assert scan.distances(query).tolist() == ((stored[:end] > 0) != (query > 0)).sum(axis=1).tolist()


def test_the_shortlist_of_a_large_set_holds_the_nearest_allowed_row(tmp_path):
    count, chance = 3 * vectors.EXACT_UP_TO, np.random.default_rng(0)
    records = np.zeros(count, RECORD)
    records["seq"], records["alive"] = np.arange(1, count + 1), True
    rows = Rows(tmp_path / "rows")
    rows.append(records)
    stored = unit_rows(chance.normal(size=(count, 384)))
    vector_set = vectors.VectorSet(tmp_path / "vectors", rows.now)
    vector_set.add(rows.now, np.arange(count), stored)
    query = unit_rows(stored[10] + stored[11] + 0.1 * chance.normal(size=384))
    near = vector_set.shortlist(query, np.arange(count) % 2 == 0)
    assert 10 in near and not (near % 2).any() and len(near) < count / 3
    assert np.allclose(vector_set.similarity(query, near), stored[near] @ query, atol=0.005)
