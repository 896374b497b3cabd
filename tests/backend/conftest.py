import pytest
from support.history import START
from support.model import Model


@pytest.fixture
def model():
    with Model() as mock:
        yield mock


@pytest.fixture
def with_model(open_app, model):
    """Opens the app on the mock, with a clock that stands at `app.time` until the test moves it."""

    def open_with(time=START - 60, **settings):
        app = open_app(model.settings | {f"model.{name}": value for name, value in settings.items()})
        app.time = time
        app.store.clock = lambda: app.time
        app.ask("reflect")
        return app

    return open_with
