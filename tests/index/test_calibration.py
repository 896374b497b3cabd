"""Thresholds mean the same under a model that gives unrelated texts a high cosine, as e5 does."""

import numpy as np
import pytest
from support.history import session

from soulgraph.cognition.frameworks.evidence import TextComparer
from soulgraph.index.calibration import DEFAULT_SCALE, measure
from soulgraph.index.embedder import LocalEmbedder
from soulgraph.reflection.principles.vectors import DemandVectors
from soulgraph.reflection.reading.likeness import likeness

RULE = "Squash your commits before you merge a branch."
OTHERS = ["Before merging, squash the branch into one commit.", "Delete a branch after its merge.", "Log in UTC."]


@pytest.fixture
def narrow(open_app, server):
    server.baseline = 0.8
    return open_app(server.settings)


def test_the_default_scale_is_the_default_models_and_changes_nothing():
    embedder, cosines = LocalEmbedder(), np.array([-0.9, 0.1, 0.5, 1], np.float32)
    embedder.fetch()
    measured = measure(embedder.embed)
    assert (measured.unrelated, measured.same) == pytest.approx((DEFAULT_SCALE.unrelated, DEFAULT_SCALE.same), abs=0.02)
    assert (embedder.scale(cosines) == cosines).all()


def test_every_comparison_gives_what_the_default_model_would(narrow):
    store = narrow.store
    default, raw = (embedder.embed([RULE, *OTHERS]) for embedder in (LocalEmbedder(), store.index.embedder))
    assert (raw[1:] @ raw[0]).min() > 0.75
    expected = pytest.approx(default[1:] @ default[0], abs=0.03)
    assert likeness(store, [RULE], OTHERS)[0] == expected
    assert [TextComparer(store).cosine(RULE, other) for other in OTHERS] == expected
    assert [DemandVectors(store).cosine((RULE, None), (other, None)) for other in OTHERS] == expected


def test_unrelated_decisions_do_not_close_or_answer_for_each_other(narrow):
    narrow.store.add(session("a", "We decided to use Postgres for the database."))
    narrow.store.add(session("b", "We decided to use Tailwind for styling.", day=1))
    narrow.ask("reflect")
    assert len(narrow.ask("decisions")) == 2
    assert ["Postgres" in one["text"] for one in narrow.ask("decisions", query="database")] == [True]
    assert narrow.ask("decisions", query="holiday rota") == []
    assert narrow.ask("recall", query="why is the sourdough not rising?", project="shop")["results"] == []
