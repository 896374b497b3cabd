"""What makes a long history quick to reflect on must not change what is learned from it."""

import pytest
from support.history import session

from soulgraph.daemon import pipelines
from soulgraph.graph import signals
from soulgraph.index.embedder import LocalEmbedder
from soulgraph.reflection.principles import guesses, updater, verdicts
from soulgraph.reflection.principles.vectors import DemandVectors
from soulgraph.reflection.signals import recency
from soulgraph.reflection.signals.demands import Demand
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


def test_old_prompts_give_rules_and_corrections_but_no_guesses(app, monkeypatch):
    store, guess = app.store, "keep the components small and put each in its own file"

    def quoted():
        app.send("reflect")
        return {Demand.stored(row).text.lower().rstrip(".") for row in signals.demands(store.graph)}

    def tell(name, day):
        told = (
            f"Never edit a merged {name} migration.",
            "OK.",
            "add httpx",
            "I ran pip.",
            f"no, not pip {name}, use uv",
        )
        store.add(session(name, f"{guess} for {name}", "OK.", *told, day=day))

    monkeypatch.setattr(guesses, "_LISTED", 0)  # a guess that is listed for review would stay
    tell("alpha", 1)
    everything = quoted()
    assert len(everything) == 3 and f"{guess} for alpha" in everything

    monkeypatch.setattr(recency, "RECENT_PROMPTS", 2)
    store.add(session("later", "hello", "Hi.", "thanks", day=9))
    assert quoted() == everything - {f"{guess} for alpha"}
    tell("beta", 2)  # imported late, and old from the start
    assert len(quoted()) == 4 and not any(guess in text for text in quoted())


def test_an_old_guess_stays_while_it_is_evidence(app, monkeypatch):
    store = app.store
    store.add(session("a", "keep the components small and put each in its own file", "OK.", day=1))
    store.add(session("b", "keep the components small, each in its own file", "OK.", day=2))
    app.send("reflect")
    before = learned(store)
    assert [len(sources) for _, _, _, sources, _ in before[0]] == [2]
    monkeypatch.setattr(recency, "RECENT_PROMPTS", 1)
    store.add(session("later", "hello", day=9))
    store.revisit(["a", "b"])
    app.send("reflect")
    assert learned(store) == before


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
