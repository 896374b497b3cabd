from datetime import UTC, date, datetime, time, timedelta

import pytest
from cognition.kit import at, checkout, findings

from soulgraph.cognition import schedule
from soulgraph.core import days
from soulgraph.daemon.scheduler import Scheduler


def tick(app, day, hour):
    at(app.store, day, hour)
    app.store.cached(Scheduler).tick()
    return [one["day"] for one in app.ask("meditations")]


@pytest.mark.parametrize(
    ("name", "change", "expected"),
    [
        ("Europe/Berlin", "2026-03-29", ["02:30", "03:30", "02:30"]),  # 02:30 does not exist
        ("Europe/Berlin", "2026-10-25", ["02:30"] * 3),  # it comes twice
        ("America/New_York", "2026-11-01", ["02:30"] * 3),
        ("Australia/Lord_Howe", "2026-10-04", ["02:30"] * 3),  # the clocks go from 02:00 to 02:30
    ],
)
def test_it_runs_once_a_night_when_the_clocks_change(store, zone, monkeypatch, name, change, expected):
    zone(name)
    runs = []
    monkeypatch.setattr(
        schedule, "_meditate", lambda store, due, last: runs.append(datetime.fromtimestamp(store.now()))
    )
    start = days.instant(date.fromisoformat(change) - timedelta(days=2), time(12))
    for now in range(int(start), int(start) + 3 * days.DAY, 600):
        store.clock = lambda now=now: now
        schedule.run_daily(store)
    assert [f"{run:%H:%M}" for run in runs[1:]] == expected
    assert len({run.date() for run in runs}) == 4


def test_a_day_has_the_hours_that_the_clocks_give_it(zone):
    zone("Europe/Berlin")
    start, end = days.bounds(date(2026, 10, 25))
    assert (end - start, datetime.fromtimestamp(start, UTC).hour) == (25 * 3600, 22)


def test_the_night_meditates_on_the_day_before_and_the_afternoon_daydreams(app):
    findings(app.store)
    checkout(app.store, day=2)
    app.store.state.set(schedule.RAN + "meditation", "2026-05-06")
    app.store.state.set(schedule.RAN + "daydream", "2026-05-05")
    assert tick(app, 2, 16.9) == [] and app.ask("seeds") == []
    assert tick(app, 2, 17) == [] and len(app.ask("seeds")) == 1
    assert tick(app, 3, 2.4) == []
    assert tick(app, 3, 2.5) == ["2026-05-06"]
    assert app.ask("status")["cognition"]["next_meditation"] == "2026-05-08T02:30+00:00"
    assert "systemMessage" not in app.hook("SessionStart", entrypoint="sdk-cli", source="startup")
    notice = app.hook("SessionStart", source="startup")["systemMessage"]
    assert "--day 2026-05-06" in notice and "seeds" in notice
    assert app.hook("SessionStart", source="startup") == {}


def test_it_catches_up_once_on_the_last_day_of_work_and_remembers_over_a_restart(open_app):
    app = open_app()
    for day in (-400, -30, 0, 1):
        checkout(app.store, f"s{day}", day=day)
    assert tick(app, 4, 10) == ["2026-05-05"]
    app.store.remove([app.ask("meditations")[0]["id"]])
    app = open_app()
    assert tick(app, 4, 11) == [] and tick(app, 5, 11) == []


def test_old_history_gets_no_meditation_and_a_wrong_clock_does_not_stop_the_job(app):
    checkout(app.store)
    assert tick(app, 900, 9) == []
    assert tick(app, 1, 9) == ["2026-05-04"]


def test_jobs_can_be_moved_and_switched_off(open_app):
    app = open_app({"cognition.meditate_at": "06:15", "cognition.daydream": False, "cognition.soul_files": False})
    findings(app.store)
    checkout(app.store, day=2)
    tick(app, 2, 20)
    assert "2026-05-06" not in tick(app, 3, 6) and "2026-05-06" in tick(app, 3, 6.25)
    assert app.ask("seeds") == [] and not (app.store.home.root / "soul").exists()


def test_an_idle_tick_asks_nothing_of_the_database(app, monkeypatch):
    checkout(app.store)
    tick(app, 1, 9)
    monkeypatch.setattr(app.store.graph, "query", lambda *_, **__: pytest.fail("it ran a query"))
    at(app.store, 1, 10)
    app.store.cached(Scheduler).tick()
