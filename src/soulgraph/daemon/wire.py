"""How results and arguments are written on a socket."""

from pathlib import PurePath
from typing import Any

import orjson


def encode(value: Any) -> bytes:
    """JSON, with items in their public shape."""

    def plain(thing: Any) -> Any:
        if isinstance(thing, PurePath):
            return str(thing)
        if hasattr(thing, "to_full_json"):
            return thing.to_full_json()
        if hasattr(thing, "to_json"):
            return thing.to_json()
        return {name: getattr(thing, name) for name in thing.__dataclass_fields__}

    return orjson.dumps(value, plain, orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_SERIALIZE_NUMPY)
