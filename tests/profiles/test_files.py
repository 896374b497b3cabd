import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ingest.kit import write
from markdown_it import MarkdownIt
from profiles.known import OPEN
from support.history import session

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.core.errors import SoulgraphError
from soulgraph.graph import episodes
from soulgraph.profile import files as profile_files
from soulgraph.profile.render import markdown
from soulgraph.reflection.principles import verdicts

HOSTILE = '<script>alert(1)</script> <img src="http://x.example/a"> ![a](http://x.example/b) {{ 7 * 7 }} | `<b>`'


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def tags(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.append((name, dict(attributes)))
    parser.feed(html)
    return found


def test_remembered_text_stays_text(app, store, build):
    store.add(session("s", HOSTILE, HOSTILE, HOSTILE, project="<i>|</i>"))
    verdicts.add(store, f"Write {HOSTILE}\n---\n# Heading", origin="person", project_id=store.projects.all()[0].id)
    _, files = build(app)
    page = tags(files["PROFILE.html"])
    assert "&lt;script&gt;alert(1)" in files["PROFILE.html"]
    assert not [name for name, attributes in page if name in ("script", "img", "link") or "src" in attributes]
    assert all(attributes["href"].startswith("#") for name, attributes in page if name == "a")
    for name in ("PROFILE.md", "twin.md", "preferences.md"):
        html = MarkdownIt().enable("table").render(files[name])
        assert "alert(1)&lt;/script&gt;" in html
        assert "{{ 7 * 7 }}" in html
        assert not {"script", "img", "a", "i", "b"} & {tag for tag, _ in tags(html)}


@given(st.text(" \n`*_[]()<>!#\\&;@-+~|1.ab"))
def test_markdown_adds_no_markup_but_code(text):
    html = MarkdownIt().render(f"- {markdown(text)} end")
    assert [name for name, _ in tags(html) if name != "code"] == ["ul", "li"]


def test_edits_are_kept_and_the_rest_is_updated(app, store, build, scratch):
    result, _ = build(app)
    assert not claude_dir().exists()
    own = put(claude_dir() / "rules/preferences.md", "mine")
    build(app, install=True)
    rules, twin = claude_dir() / "rules/soulgraph", claude_dir() / "agents/twin.md"
    edited = [twin, Path(result["folder"], "PROFILE.md")]
    for path in edited:
        path.write_text(path.read_text().replace("Built", "Made"))
    (rules / "recovery.md").unlink()
    (rules / "recovery.md").symlink_to(own)
    verdicts.add(store, "Name things in Latin", origin="person")

    result, files = build(app, install=True)
    assert set(result["kept"]) == {*map(str, edited), str(rules / "recovery.md")}
    assert all("Made" in path.read_text() and "Latin" not in path.read_text() for path in edited)
    assert "Latin" in files["PROFILE.md.new"]
    assert "Latin" in (rules / "preferences.md").read_text()
    assert app.ask("profile_status", claude=str(claude_dir()))["installed"][str(twin)] == "edited"

    edited[1].unlink()
    build(app)
    assert not list(Path(result["folder"]).glob("*.new"))
    assert len(profile_files.uninstall(claude_dir())) == 4
    assert (twin.exists(), own.read_text()) == (True, "mine")


def test_bad_destinations_are_refused_before_anything_is_written(app, build, scratch):
    put(scratch / "mine/PROFILE.md", "about me")
    for options, message in [
        ({"out": str(claude_dir())}, "would load"),
        ({"out": str(claude_dir() / "rules/me")}, "would load"),
        ({"out": str(put(scratch / "file", ""))}, "not a folder"),
        ({"out": str(scratch / "file/below")}, "Cannot write"),
        ({"out": str(scratch / "mine"), "anonymize": True}, "not anonymized"),
        ({"install": True, "anonymize": True}, "whole profile"),
        ({"project": "nowhere"}, "No project"),
    ]:
        with pytest.raises(SoulgraphError, match=message):
            build(app, **options)
    assert not claude_dir().exists()
    assert [path.name for path in (scratch / "mine").iterdir()] == ["PROFILE.md"]


def test_the_anonymized_copy_holds_figures_and_nobodys_words(app, store, known, build, scratch):
    verdicts.add(store, "ask rosalind about the ledger", origin="person")
    for number in range(3):
        store.add(session(f"x{number}", "make a new branch for rosalind", project="harbour"))
    put(claude_dir() / "projects/-gone-quentin-harbour/memory/rosalind.md", "a note")
    comments = [
        {"text": "rosalind, why is this here?", "url": "https://git.example/harbour/1", "time": "2026-03-01T10:00Z"}
    ]
    options = {"zone": "Asia/Tokyo", "comments": comments}
    private, before = build(app, **options)
    shared, after = build(app, anonymize=True, **options)
    telling = "|".join(["rosalind", "harbour", "meadow", "Tokyo", "billing", "discount", scratch.name, "2026-01-31"])
    assert set(re.findall(telling, "".join(before.values()))) == set(telling.split("|"))
    assert re.findall(rf"{telling}|quentin|(?<!:)\b[0-9a-f]{{16}}\b", "".join(after.values())) == []
    assert shared["folder"] != private["folder"]
    assert after.keys() == before.keys()
    assert "Only in Project 1" in after["workflows.md"]
    assert re.search(r"Of \d+ replies.*", before["numbers.md"])[0] in after["numbers.md"]


def test_forgetting_reaches_the_digests_and_the_files(app, known, build):
    result, files = build(app)
    quoted = re.search(rf"{OPEN.text}” \(.*?([0-9a-f]{{16}})\)", files["PROFILE.md"])[1]
    app.ask("forget", id=quoted, confirm=True)
    app.ask("purge")
    assert quoted not in Path(result["folder"], "PROFILE.md").read_text()
    again, files = build(app)
    assert again["prompts"] == result["prompts"] - 1
    assert quoted not in "".join(files.values())

    cited = re.search(r"After “.*?”: .*?([0-9a-f]{16})\)", files["gotchas.md"])[1]
    app.ask("forget", id=episodes.by_id(app.store.graph, [cited])[0].previous, confirm=True)
    app.ask("purge")
    assert not re.search(rf"After “.*{cited}", Path(result["folder"], "gotchas.md").read_text())


def test_the_inventories_count_claude_codes_files(open_app, build):
    for name in ("shop", "secret"):
        folder = claude_dir() / f"projects/-gone-dev-{name}"
        write(folder / "s.jsonl", [{"cwd": f"/gone/dev/{name}"}])
        put(folder / "memory/MEMORY.md", "- a\n" * 250)
        put(folder / "memory/style.md", "---\nname: style\ntype: feedback\n---\nBe terse.")
    put(claude_dir() / "plans/a.md", "# Plan\n## Out of scope\nNothing")
    put(claude_dir() / "plans/b.md", "# Plan")
    put(claude_dir() / "rules/own.md", "one\ntwo\n")
    app = open_app({"ingest.exclude": ["secret"]})
    build(app, install=True)
    numbers = build(app)[1]["numbers.md"]
    assert "| shop | 2 | 1 | 1 feedback, 1 index |" in numbers
    assert "longer than Claude Code loads in: shop." in numbers
    assert "secret" not in numbers
    for row in ("| Plan files | 2 |", "| With an out-of-scope section | 1 |", "| Lines of rules | 2 |"):
        assert row in numbers
