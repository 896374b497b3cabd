"""Reaching each of the threads that embed in bulk, as the daemon does to return their memory."""

import threading

import pytest

from soulgraph.index.embedder import _WORKER_COUNT, _WORKERS, on_each_worker


def test_every_worker_runs_the_task_once():
    ran = []
    on_each_worker(lambda: ran.append(threading.get_ident()))
    ran.clear()  # the first visit may have had to start the threads
    on_each_worker(lambda: ran.append(threading.get_ident()), patience=30)
    assert len(ran) == len(set(ran)) == _WORKER_COUNT


@pytest.mark.skipif(_WORKER_COUNT < 2, reason="it needs two workers")
def test_a_busy_worker_does_not_hold_up_the_others():
    finish, ran = threading.Event(), []
    busy = _WORKERS.submit(finish.wait, 60)
    on_each_worker(lambda: ran.append(busy.done()), patience=0.05)
    finish.set()
    assert ran and not any(ran)
