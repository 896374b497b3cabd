"""Background work waits for a hook that is being answered, and a hook waits for no other."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor, wait

from soulgraph.core import foreground
from soulgraph.core.paths import Home
from soulgraph.daemon.server import HOOK_THREADS, SocketServer
from soulgraph.recall import beside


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


def test_clients_that_never_finish_their_requests_hold_up_no_hook(app):
    server = SocketServer(app, Home(), lambda _: False)
    *stuck, hook = (socket.socket(socket.AF_UNIX) for _ in range(2 * HOOK_THREADS + 1))
    for number, client in enumerate((*stuck, hook)):
        client.settimeout(30)
        client.connect(str(Home().socket()))
        client.sendall(b"hook Stop cli\n" if number % 2 == 0 else b"")
    hook.shutdown(socket.SHUT_WR)
    assert hook.recv(1) == b""  # it was answered, with nothing
    for client in (*stuck, hook):
        client.close()
    server.close()


def test_a_search_does_its_own_side_work_while_the_helper_is_busy():
    began, may_end = threading.Event(), threading.Event()
    slow = beside.start(lambda: (began.set(), may_end.wait(30), threading.get_ident())[-1])
    began.wait()
    assert beside.start(threading.get_ident)() == threading.get_ident()
    may_end.set()
    assert slow() != threading.get_ident()
