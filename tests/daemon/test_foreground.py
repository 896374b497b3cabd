"""Background work waits for a hook that is being answered, but not for one that is stuck."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

from soulgraph.core import foreground


def test_another_threads_query_waits_until_the_hook_is_answered(app, monkeypatch):
    monkeypatch.setattr(foreground, "HEAD_START", 600)
    graph = app.store.graph
    with ThreadPoolExecutor(1) as pool:
        with foreground.answering_a_hook():
            other = pool.submit(graph.query, "RETURN 1 AS n")
            with foreground.answering_a_hook():  # as the store's half of the same hook does
                assert graph.query("RETURN 2 AS n") == [{"n": 2}]
            assert not wait([other], timeout=0.2).done
        assert other.result(30) == [{"n": 1}]


def test_a_hook_that_waits_for_the_background_works_lock_gets_it(app):
    has_lock, hook_began = threading.Event(), threading.Event()

    def write():
        with app.store.writing():
            has_lock.set()
            hook_began.wait()
            return app.store.graph.query("RETURN 1 AS n")

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        has_lock.wait()
        with foreground.answering_a_hook():
            hook_began.set()
            assert writing.result(30) == [{"n": 1}]
