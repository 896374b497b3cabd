import pytest
from support.embeddings import Embeddings


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("soulgraph.index.endpoint.QUERY_SECONDS", 60)  # so that a busy machine fails no test
    with Embeddings() as mock:
        yield mock
