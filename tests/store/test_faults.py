"""Damaged files, a full disk and a clock that jumps."""

import os
import shutil
import subprocess
import time

import pytest
from support.history import session, write_messages
from support.product import eventually

from soulgraph.config.settings import load_settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.graph import episodes
from soulgraph.store import backups
from soulgraph.store.store import Store


def texts(app):
    return [episode.text for episode in episodes.select(app.store.graph)]


def found(app, query):
    return [item["text"] for item in app.ask("search", query=query, kind="episode", limit=1)["results"]]


def log_of(home):
    (path,) = (home.database / "appendonlydir").glob("*.incr.aof")
    return path


@pytest.fixture
def stopped(scratch):
    """A home whose database is not running, after two imports."""
    home = Home()
    store = Store(home, load_settings(home))
    store.add(session("old", "a quokka", "noted"))
    backups.make(home, store.database)
    store.add(session("new", "a wombat", "noted too", day=1))
    store.embed_pending()
    store.close()
    return home


@pytest.mark.parametrize("tail", [b"*3\r\n$11\r\nGRAPH.QU", bytes(4096)])
def test_a_torn_log_tail_loses_nothing_acknowledged(stopped, open_app, tail):
    with log_of(stopped).open("ab") as log:
        log.write(tail)
    assert found(open_app(), "wombat") == ["a wombat"]


def test_after_writes_are_lost_the_index_follows_and_they_can_be_imported_again(stopped, open_app):
    os.truncate(log_of(stopped), 40)
    app = open_app()
    assert texts(app) == ["a quokka", "noted"] and not app.send("mend_index")
    app.store.add(session("other", "the deploy script", "is in ops/", day=2))
    app.store.embed_pending()
    (vector,) = app.store.index.vectors([episodes.select(app.store.graph)[2].seq])
    assert vector @ app.store.index.embedder.embed(["the deploy script"])[0] > 0.9
    assert app.store.add(session("new", "a wombat", "noted too", day=1))["episodes"] == 2


@pytest.mark.parametrize("damage", ["deleted", "emptied", "overwritten"])
def test_a_damaged_index_is_rebuilt(stopped, open_app, damage):
    for path in [path for path in stopped.index.rglob("*") if path.is_file() and path.name != "stamp.json"]:
        path.write_bytes(b"\xa5" * path.stat().st_size if damage == "overwritten" else b"")
    if damage == "deleted":
        shutil.rmtree(stopped.index)
    app = open_app()
    app.store.embed_pending()
    assert found(app, "wombat") == ["a wombat"] and not app.send("mend_index")


def test_a_damaged_database_is_named_and_its_backup_restored(stopped, product):
    (base,) = (stopped.database / "appendonlydir").glob("*.base.rdb")
    base.write_bytes(base.read_bytes()[:200])
    report = product.run("doctor", check=False)
    assert report.returncode == 1 and "damaged" in report.stdout and "soulgraph restore" in report.stdout
    assert "cannot be restored" in product.run("restore", base, "--yes", check=False).stderr
    assert product.ask("restore", "--yes")["episodes"] == 2
    assert product.ask("search", "quokka")["results"][0]["text"] == "a quokka"


def test_a_store_from_a_newer_format_is_refused_untouched(stopped):
    (stopped.database / "format").write_text("99\n")
    before = {path: path.read_bytes() for path in stopped.root.rglob("*") if path.is_file()}
    with pytest.raises(SoulgraphError, match="format 99.*Upgrade"):
        Store(stopped, load_settings(stopped))
    assert {path: path.read_bytes() for path in stopped.root.rglob("*") if path.is_file()} == before


def test_backups_rotate_whatever_the_clock_does(store):
    made = [backups.make(store.home, store.database) for _ in range(backups.KEPT + 1)]
    assert backups.listed(store.home) == made[1:] and not backups.is_due(store.home)
    for shift in (-2 * backups.INTERVAL, 100 * backups.INTERVAL):
        for path in made[1:]:
            os.utime(path, (time.time() + shift,) * 2)
        assert backups.is_due(store.home)


@pytest.fixture
def small_disk(scratch):
    disk = scratch / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small file system needs root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_named_and_loses_nothing(small_disk, product, scratch, monkeypatch):
    monkeypatch.setenv("SOULGRAPH_HOME", str(small_disk / "home"))
    product.run("import", write_messages(scratch / "first.jsonl", session("first", "a quokka", "noted")))
    with pytest.raises(OSError, match="No space"):
        (small_disk / "ballast").write_bytes(bytes(17 * 2**20))
    more = write_messages(scratch / "more.jsonl", session("more", *(f"note {n} " * 50 for n in range(40))))
    refused = product.run("import", more, check=False)
    assert refused.returncode == 1 and "full" in refused.stderr
    assert "full" in product.hook("UserPromptSubmit", prompt="hello", session_id="s")["systemMessage"]
    assert "full" in product.run("doctor", check=False).stdout
    assert "quokka" in product.run("search", "quokka").stdout
    product.run("export", scratch / "elsewhere.jsonl")
    assert "quokka" in (scratch / "elsewhere.jsonl").read_text()

    (small_disk / "ballast").unlink()
    eventually(lambda: product.run("import", more, check=False).returncode == 0)
    assert product.call("status")["episodes"] == 42 and not product.call("mend_index")
