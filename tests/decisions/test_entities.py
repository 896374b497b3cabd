import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.history import session

from soulgraph.core.errors import NotFound
from soulgraph.core.items import Episode
from soulgraph.reflection.decisions import detect
from soulgraph.reflection.decisions.turns import EpisodeWithPrevious
from soulgraph.reflection.entities.extract import MOST, entities, named


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see /home/me/shop/src/tax_rules.py:12 and user.test.ts", {"File:tax_rules.py", "File:user.test.ts"}),
        ("postgres, PostgreSQL and Next.js", {"Package:PostgreSQL", "Package:Next.js"}),
        ("我们用PostgreSQL数据库", {"Package:PostgreSQL"}),
        ("`uv add left-pad` failed", {"Package:left-pad", "Package:uv", "Command:uv add"}),
        ("the billing service calls user-svc", {"Service:billing service", "Service:user service"}),
        ("a KeyError, then ECONNREFUSED", {"Error:KeyError", "Error:ECONNREFUSED"}),
        ("pass `--dry-run` to `BatchWriter`", {"Concept:--dry-run", "Concept:BatchWriter"}),
        ("go make the rest render in black, then call response.json()", set()),
    ],
)
def test_what_is_extracted(text, expected):
    assert {f"{entity.type}:{entity.name}" for entity in entities(text)} == expected


@pytest.mark.parametrize(
    "spellings",
    [
        ("Postgres", "PostgreSQL", "psql"),
        ("k8s", "kubernetes"),
        ("user service", "UserService", "user-service", "user_svc"),
        ("src/app/main.py", "main.py"),
        ("db", "databases"),
    ],
)
def test_spellings_merge(spellings):
    assert len({named(spelling).id for spelling in spellings}) == 1


def test_a_listing_gives_few_entities():
    assert len(entities(" ".join(f"file{n}.py" for n in range(50)))) == MOST


PIECES = ["let's use", "we'll", "switch", "to", "from", "for", "instead of", "redis", "the cache", "option 2", "yes"]
PIECES += ["1. ", "\n", "(a) ", ",", ":", "?", '"', "`", "改用", "に", "\\", "decided", " → ", "## Decision\n"]


@given(*[st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map(" ".join)] * 2)
def test_any_text_can_be_read(prompt, before):
    heard = Episode(id="b", group="raw", text=before, at=0, role="assistant")
    for via in ("prompt", "answer", "document", "decision"):
        said = Episode(id="a", group="raw", text=f"x {prompt}", at=1, role="user", via=via)
        assert all(one.text and one.sources[0] == "a" for one in detect.decisions(EpisodeWithPrevious(said, heard)))
    assert all(entity.name for entity in entities(prompt))


def test_a_timeline_spans_projects_and_spellings(app):
    app.store.add(session("a", "is psql installed?", "Yes.", "let's use Postgres for the database"))
    app.store.add(session("b", "we're switching the database to mysql", "Done.", "zorp-kit needs a bump", day=3))
    app.store.add(session("c", "PostgreSQL is slow here", project="blog", day=5))
    app.ask("reflect")
    story = app.ask("timeline", entity="postgresql")
    assert story["mentions"] == {"shop": 2, "blog": 1}
    assert [(event["event"], event["project"], event.get("choice")) for event in story["events"]] == [
        ("first mentioned", "shop", None),
        ("decided", "shop", "Postgres"),
        ("decided", "shop", "mysql"),
        ("first mentioned", "blog", None),
    ]
    assert len(app.ask("timeline", entity="postgres", as_of="2026-05-05")["events"]) == 2
    assert app.ask("timeline", entity="zorp-kit")["mentions"] == {"shop": 1}
    with pytest.raises(NotFound, match="soulgraph search"):
        app.ask("timeline", entity="C:\\temp | `x` don't")


def test_a_sentence_that_never_ends_is_cut_before_patterns_see_it():
    """Uncut, it takes minutes."""
    text = "## Decision\n" + "switch x from " * 20_000
    (found,) = detect.decisions(EpisodeWithPrevious(Episode(id="a", group="raw", text=text, at=0, via="document")))
    assert len(found.text) < 500
