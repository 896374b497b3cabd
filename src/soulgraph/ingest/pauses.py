"""The times when capture was paused on this device. They are never deleted, as a transcript may be read much later."""

import json
from pathlib import Path

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home, write_atomically

type Pause = tuple[float, float | None]  # start and end. The end is None while the pause lasts


def read(home: Home) -> list[Pause]:
    try:
        if not isinstance(stored := json.loads(_file(home).read_bytes()), list):
            raise TypeError
        return [(float(start), end and float(end)) for start, end in stored]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, OSError):
        raise SoulgraphError(
            f"Cannot read {_file(home)}, so nothing is imported. "
            "Repair it, or delete it to allow what was said during past pauses to be imported."
        ) from None


def paused_since(home: Home) -> float | None:
    return next((start for start, end in read(home) if end is None), None)


def pause(home: Home, now: float) -> None:
    if paused_since(home) is None:
        home.create()
        write_atomically(_file(home), json.dumps([*read(home), (now, None)]))


def resume(home: Home, now: float) -> None:
    if paused_since(home) is not None:
        write_atomically(_file(home), json.dumps([(start, end or max(start, now)) for start, end in read(home)]))


def _file(home: Home) -> Path:
    return home.root / "pauses.json"
