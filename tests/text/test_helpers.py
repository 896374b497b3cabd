"""The shared operations on text."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from soulgraph.text import catalogue
from soulgraph.text.clipping import clip, ends, one_line
from soulgraph.text.phrases import DONE, NEGATION, NO, YES
from soulgraph.text.sentences import prose, sentences, word_count
from soulgraph.text.similarity import Cosines, jaccard, overlap


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Done. Is it? Yes!\nNext", ["Done.", "Is it?", "Yes!", "Next"]),
        ("Use a tool, e.g. ruff 0.4. Run it.", ["Use a tool, e.g. ruff 0.4.", "Run it."]),
        ("Never write `a ? b : c`. Use `if`.", ["Never write `a ? b : c`.", "Use `if`."]),
        ("1. Fix it\n- Ship it", ["Fix it", "Ship it"]),
        ("修好了。还有吗？", ["修好了。", "还有吗？"]),
        (" \n", []),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_prose_leaves_out_code_logs_and_quotations():
    assert prose("See:\n```\nnever()\n```\n> always\n$ ls\nERROR boom\nWhy?\n```\nopen") == "See:\nWhy?"


def test_the_prose_of_a_very_long_text_has_both_its_ends():
    found = prose("first\n" + "middle\n" * 10_000 + "last")
    assert found.startswith("first") and found.endswith("last") and len(found) <= 4000


def test_two_characters_count_as_a_word():
    assert word_count("use 数据库吧 now") == 4


@given(st.text(max_size=60), st.integers(1, 40))
def test_a_clipped_text_fits_and_shows_that_it_was_cut(text, most):
    cut = clip(text, most)
    assert cut == text if len(text) <= most else len(cut) <= most and cut.endswith("…") and text.startswith(cut[:-1])


def test_clipping():
    assert one_line("one\n two,  three", 12) == "one two…"
    assert ends("abcdefghij", 2, 3) == "ab … hij"
    assert ends("abcdefghij", 2, 0, "…") == "ab…"
    assert ends("abcdefg", 2, 3) == "abcdefg"


def test_clipping_imports_no_library():
    code = "import sys, soulgraph.text.clipping; assert not {'numpy', 'Stemmer', 'pydantic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_shared_terms():
    assert (jaccard({"a", "b"}, {"b", "c"}), jaccard(set(), set())) == (1 / 3, 0)
    assert overlap({"a"}, {"a", "b", "c", "d"}, lambda term: 1) == 0.75
    assert overlap(set(), {"a"}, lambda term: 1) == 0


def test_cosines_are_scaled_and_each_text_is_embedded_once():
    embedded = []

    class Embedder:
        def scale(self, cosines):
            return cosines / 2

        def embed(self, texts):
            embedded.extend(texts)
            return np.array([[text == "a", text != "a"] for text in texts], np.float32)

    cosines = Cosines(Embedder())
    assert cosines.table(["a"], ["a", "b"]).tolist() == [[0.5, 0]]
    assert (cosines.between("b", "b"), embedded) == (0.5, ["a", "b"])


def test_rivals():
    assert [names[0] for names in catalogue.rivals("package manager")] == ["npm", "pip"]
    assert ["tabs", "spaces"] in catalogue.rivals()


@pytest.mark.parametrize(
    ("pattern", "text", "other"),
    [
        (YES, "ok, go ahead", "yes, but first look at the log"),
        (YES, "好的", "ok now the footer"),
        (NO, "nah, leave it", "now the footer"),
        (NEGATION, "never push", "don't forget to push"),
        (DONE, "it should work now", "it is undone"),
    ],
)
def test_phrases(pattern, text, other):
    assert pattern.search(text) and not pattern.search(other)
