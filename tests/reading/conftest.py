import itertools

import pytest
from support.history import session


@pytest.fixture
def say(app):
    """Stores one more session, a day after the last, and reflects."""
    days = itertools.count()

    def one_session(*turns, project="shop"):
        day = next(days)
        app.store.add(session(f"s{day}", *turns, project=project, day=day))
        app.ask("reflect")

    return one_session


@pytest.fixture
def standing(app):
    """Each principle's status, by its text."""
    return lambda **filters: {one["text"]: one["status"] for one in app.ask("principles", **filters)}
