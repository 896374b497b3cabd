import pytest
from support.history import session


@pytest.fixture
def tell(app):
    """Stores one more session, a day after the last, and reflects."""
    told = []

    def one_more(*turns, project="shop", reflect=True):
        told.append(session(f"s{len(told)}", *turns, project=project, day=len(told)))
        app.store.add(told[-1])
        if reflect:
            app.send("reflect")
        return told[-1]

    return one_more
