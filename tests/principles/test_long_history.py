"""What makes a long history quick to reflect on must not change what is learned from it."""

import pytest
from support.history import session

from soulgraph.daemon import pipelines
from soulgraph.graph import signals
from soulgraph.index.embedder import LocalEmbedder
from soulgraph.reflection.principles import updater, verdicts
from soulgraph.reflection.principles.vectors import DemandVectors
from soulgraph.reflection.signals.subjects import subjects

TOLD = [
    ("Always use npm for installs.", "OK."),
    ("add a yaml parser", "I ran pip install pyyaml.", "don't use pip, install with uv", "OK."),
    ("Never edit a merged migration.", "OK."),
    ("we need pillow", "Installed with pip install pillow.", "why pip again? use uv", "OK."),
    ("From now on use pnpm for installs, not npm.", "OK."),
    ("add a footer", "Added it.", "no, keep the components small and put each in its own file", "OK."),
    ("add httpx", "pip install httpx succeeded.", "not pip. uv please", "OK."),
    ("I changed my mind about the merged migration rule.", "OK."),
]


def learned(store):
    shown = [(one.id, one.text, one.status, one.sources, one.superseded_by) for one in verdicts.listed(store)]
    return sorted(shown), signals.between_principles(store.graph)


def test_verdicts_at_every_pause_of_a_first_reflection_change_nothing_else(app, monkeypatch):
    store = app.store
    rule = verdicts.add(store, "Sign every tag", origin="person")
    store.add(message for day, turns in enumerate(TOLD) for message in session(f"s{day}", *turns, day=day))
    counts, is_inside = [], []

    def give_verdict():
        if not is_inside:
            is_inside.append(True)
            verdicts.edit(store, rule.id, f"Sign every tag with key {len(counts)}")
            counts.append(len(verdicts.listed(store)))
            is_inside.clear()

    with monkeypatch.context() as patch:
        patch.setattr(updater, "_PIECE", 1)
        patch.setattr(store, "give_way", give_verdict)
        assert pipelines.reflect(store) == {}
    interrupted = learned(store)
    assert {"deprecated", "mature", "candidate", "rule"} == {one[2] for one in interrupted[0]} and interrupted[1]
    assert len(set(counts)) > 2  # the principles came a few at a time, so no verdict had to write them all

    store.remove([one.id for one in verdicts.listed(store) if one.id != rule.id])
    store.reload()
    app.send("reflect")
    assert learned(store) == interrupted


def test_a_prompt_that_is_quoted_whole_is_not_embedded_again(app, monkeypatch):
    whole, partly = "no, install it with uv", "that is not what I asked for at all. Use uv"
    first, _, second = session("s", whole, "OK.", partly)
    app.store.add([first, second])
    app.store.embed_pending()
    ours, theirs = LocalEmbedder().embed([whole, "Use uv"])
    embedder, embedded = app.store.index.embedder, []
    embed = embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda texts: embedded.extend(texts) or embed(texts))
    cosine = DemandVectors(app.store).cosine((whole, first.id), ("Use uv", second.id))
    assert (cosine, embedded) == (pytest.approx(ours @ theirs, abs=0.01), ["Use uv"])


@pytest.mark.parametrize(
    ("wording", "word"),
    [
        *[(wording, "pr") for wording in ("pull request", "merge requests", "prs")],
        *[(wording, "test") for wording in ("test suite", "unit tests")],
        *[(wording, "short") for wording in ("too long", "wall of text", "to the point", "tl;dr")],
        *[(wording, "changelog") for wording in ("change log", "release notes")],
        *[(wording, "permission") for wording in ("authorisation", "say-so")],
        ("typehints", "type annotation"),
        ("snake_case", "snakecase"),
        ("type-checking", "typecheck"),
        ("one-liner", "oneliner"),
        ("branch off", "newbranch branch"),
        ("hard-coded", "hardcode"),
        ("http://localhost/cart", ""),
        ("important", ""),
    ],
)
def test_each_other_wording_of_a_subject_is_rewritten(wording, word):
    assert subjects(wording) == subjects(word)
