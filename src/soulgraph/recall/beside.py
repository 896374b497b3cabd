"""Runs a part of a search on another core, while the caller runs the embedding model, which releases Python's lock."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

_HELPER = ThreadPoolExecutor(1, "search")


def start[**P, R](work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> Callable[[], R]:
    """Begin the work, and return a function that gives its result.

    If the helper thread has not come to it by then, as when several sessions search at once, the caller does it.
    """
    job = partial(work, *args, **kwargs)
    future = _HELPER.submit(job)
    return lambda: job() if future.cancel() else future.result()
