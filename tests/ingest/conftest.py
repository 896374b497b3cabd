import pytest
from ingest.kit import Sent, write


@pytest.fixture
def sent(tmp_path):
    return Sent(tmp_path)


@pytest.fixture
def read(sent, tmp_path):
    """Imports records as one file, and gives what was sent."""
    return lambda records: sent.collect(write(tmp_path / "input.jsonl", records))
