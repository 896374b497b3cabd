"""The `data` property of a node: the fields that an item's class adds to `Item`, as one JSON object.

Where there is a `type`, it comes first, because queries find signals and insights by how their `data` starts.
"""

from dataclasses import fields
from typing import Any

import orjson
from pydantic import TypeAdapter

from soulgraph.core.items import (
    CorrectionMark,
    CorrectionSignal,
    Decision,
    EditSignal,
    Episode,
    Fact,
    Handoff,
    Item,
    Meditation,
    Pattern,
    Principle,
    RecordSignal,
    Rewording,
    Seed,
    Signal,
    StateVerdict,
    Step,
    Verdict,
)

_COMMON_FIELDS = {field.name for field in fields(Item)}
# By kind, then by kind and type, then by kind, type and action. The most exact entry wins.
_CLASSES: dict[tuple[str, ...], type[Item]] = {
    ("principle",): Principle,
    ("pattern",): Pattern,
    ("decision",): Decision,
    ("fact",): Fact,
    ("lesson",): Fact,
    ("seed",): Seed,
    ("insight", "meditation"): Meditation,
    ("insight", "handoff"): Handoff,
    ("signal",): Signal,
    ("signal", "correction"): CorrectionSignal,
    ("signal", "edit"): EditSignal,
    ("signal", "demand"): RecordSignal,
    ("signal", "finding"): RecordSignal,
    ("signal", "reading"): RecordSignal,
    ("signal", "rule_file"): RecordSignal,
    ("signal", "rewording"): Rewording,
    ("signal", "step"): Step,
    ("signal", "verdict"): Verdict,
    ("signal", "verdict", "state"): StateVerdict,
    ("signal", "verdict", "mark"): CorrectionMark,
}


_ADAPTERS = {item_class: TypeAdapter(item_class) for item_class in _CLASSES.values()}


def data_of(item: Item) -> str | None:
    """Return the JSON for an item's `data` property, or None if its class has no fields to store there."""
    if type(item) in (Item, Episode):
        return None
    if isinstance(item, RecordSignal):
        data = dict(item.record)
    else:
        own = _ADAPTERS[type(item)].dump_python(item, exclude=_COMMON_FIELDS, exclude_defaults=not item.stores_defaults)
        data = {item.stored_names.get(name, name): value for name, value in own.items()}
    if isinstance(item, Signal | Meditation | Handoff):
        data = {"type": item.type} | data
    return orjson.dumps(data, default=list, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def derived_item(common: dict[str, Any], stored: str | None) -> Item:
    """Build an item of the right class from the fields of `Item` itself (`common`) and its `data` (`stored`)."""
    data = orjson.loads(stored or "{}")
    key = (common["kind"], data.get("type"), data.get("action"))
    item_class = _CLASSES.get(key) or _CLASSES.get(key[:2]) or _CLASSES.get(key[:1])
    if not data or not item_class:
        return Item(**common)
    if item_class is RecordSignal:
        return RecordSignal(type=data.pop("type"), record=data, **common)
    if data.get("extra") == {}:  # how release 0.1.0 stored None
        del data["extra"]
    field_names = {stored_name: name for name, stored_name in item_class.stored_names.items()}
    own = {field_names.get(name, name): value for name, value in data.items()}
    return _ADAPTERS[item_class].validate_python(own | common)
