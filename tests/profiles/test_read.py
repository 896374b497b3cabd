import json
from dataclasses import replace

from support import read
from support.history import session

COMPLAINT = "You said it was done, but it's still broken. It doesn't work."
LESSON = "Totals were off because prices were floats; storing cents fixed it."


def complaints(store):
    """Enough for a profile, in which the detector finds a correction in every session."""
    turns = ("add paging", "Done.", COMPLAINT, "Fixed.", *("rename the field", "Renamed.") * 4)
    sessions = [session(f"s{number}", *turns, day=number) for number in range(6)]
    store.add(message for said in sessions for message in said)
    return sessions


def test_guesses_are_called_estimates_until_a_reading_replaces_them(app, store, build):
    sessions = complaints(store)
    report = app.ask("profile_report")["report"]
    assert report["metrics"]["recovery"]["pushbacks"] >= 6
    assert not (report["metrics"]["categories"] or report["gotchas"] or report["examples"]["open"])
    _, files = build(app)
    for name in ("PROFILE.md", "PROFILE.html", "numbers.md", "gotchas.md"):
        assert "For 30 of 30 replies, pushback is a detector" in files[name] and "soulgraph learn" in files[name]
    assert not any("most common complaint" in text or "too early" in text for text in files.values())

    for number, said in enumerate(sessions):
        read.mark_read(store, said)
        if number < 4:
            read.correction(store, said[2], "wrong_fact" if number else None)
    metrics = app.ask("profile_report")["report"]["metrics"]
    assert (metrics["recovery"]["pushbacks"], metrics["categories"]) == (4, {"wrong_fact": 3})
    _, files = build(app)
    assert "most common complaint: stated something false" in files["PROFILE.md"]
    assert "estimate" not in files["PROFILE.md"]


def test_a_read_rule_comes_with_its_reason_its_occasion_and_the_exact_words(app, store, build):
    said = session(
        "s1", "Looks fine. Oh and keep the subject lines short, my terminal cuts them. Now the footer.", "Ok."
    )
    store.add(said)
    text, words = "Keep subject lines short.", "keep the subject lines short"
    read.rule(
        store, said[0], text, words=words, because="the terminal cuts them", when="committing", moments=("commit",)
    )
    _, files = build(app)
    (claim,) = json.loads(files["twin-spec.json"])["principles"]
    assert (claim["text"], claim["evidence"][0]["text"]) == (text, words)
    assert "Why: The terminal cuts them." in files["workflows.md"] and "Occasion: committing." in files["workflows.md"]


def test_lessons_are_gotchas_unless_closed_isolated_or_anonymized(app, store, build):
    said = [session(name, "fix it", "Fixed.", project=name)[1] for name in ("shop", "blog", "payroll")]
    store.add(said)
    lesson, closed, _ = (
        read.knowledge(store, one, "lesson", text)
        for one, text in zip(said, (LESSON, "Feeds broke on emoji.", "Bonuses were rounded twice."), strict=True)
    )
    read.retire(store, closed)
    store.projects.save(replace(store.projects.named("payroll"), isolated=True))
    _, files = build(app)
    assert LESSON in files["gotchas.md"] and LESSON in files["PROFILE.html"] and lesson.id in files["gotchas.md"]
    assert not any("emoji" in text or "Bonuses" in text for text in files.values())
    assert not any("cents" in text for text in build(app, anonymize=True)[1].values())
