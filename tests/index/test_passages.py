from hypothesis import given
from hypothesis import strategies as st

from soulgraph.index import passages


@given(st.text(st.sampled_from("ab .\n。字"), max_size=400), st.integers(10, 100))
def test_passages_are_short_and_lose_nothing(text, size):
    pieces = passages.split(text, size)
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= size
