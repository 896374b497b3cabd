"""How results and arguments are written on a socket."""

import os
from typing import Any

import orjson


def encode(value: Any) -> bytes:
    """Encode a value as JSON. A dataclass becomes an object, and a path a string."""
    return orjson.dumps(value, os.fspath, orjson.OPT_SERIALIZE_NUMPY)
