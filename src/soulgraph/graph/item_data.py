"""How the fields that an item's class adds to `Item` are stored on its node.

Those that people query, such as `status`, are properties of their own. The others are one JSON object, in `data`.
Only a `type`, which never changes, is in both.
"""

from collections.abc import Mapping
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

# The fields that are properties of their own, by kind or by type. A principle's are those of its latest version.
_PROPERTIES = {
    "principle": ("status", "confidence", "scope", "directory"),
    "decision": ("status", "confidence", "topic", "repeats"),
    "seed": ("status",),
    "correction": ("confidence", "category"),
}
_NONE_IF_ABSENT = ("directory", "category")  # a property cannot hold None

_ADAPTERS = {item_class: TypeAdapter(item_class) for item_class in _CLASSES.values()}


def own_properties(item: Item) -> dict[str, Any]:
    """Return the properties that hold the fields of an item's own class."""
    if type(item) in (Item, Episode):
        return {}
    if isinstance(item, RecordSignal):
        data = dict(item.record)
    else:
        own = _ADAPTERS[type(item)].dump_python(item, exclude=_COMMON_FIELDS, exclude_defaults=not item.stores_defaults)
        data = {item.stored_names.get(name, name): value for name, value in own.items()}
    if isinstance(item, Signal | Meditation | Handoff):
        data = {"type": item.type} | data
    return data_properties(item.kind, data)


def _property_fields(kind: str, data: dict[str, Any]) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Return the part of `data` whose fields are stored as properties, and the names of those fields."""
    return data["history"][-1] if kind == "principle" else data, _PROPERTIES.get(data.get("type", kind), ())


def data_properties(kind: str, data: dict[str, Any]) -> dict[str, Any]:
    """Take the fields that are properties out of `data`. Returns them, and what is left as the property `data`."""
    part, names = _property_fields(kind, data)
    properties = {name: part.pop(name) for name in names if name in part}
    if "type" in data:
        properties["type"] = data["type"]
    return properties | {"data": orjson.dumps(data, default=list, option=orjson.OPT_SERIALIZE_NUMPY).decode()}


def derived_item(common: dict[str, Any], node: Mapping[str, Any]) -> Item:
    """Build an item of the right class from the fields of `Item` itself (`common`) and its node's properties."""
    data = orjson.loads(node.get("data") or "{}")
    key = (common["kind"], data.get("type"), data.get("action"))
    item_class = _CLASSES.get(key) or _CLASSES.get(key[:2]) or _CLASSES.get(key[:1])
    if not data or not item_class:
        return Item(**common)
    part, names = _property_fields(common["kind"], data)
    for name in names:  # format 1 has them in `data`, in its exports and in the nodes that it noted for `undo`
        if name in node or name in _NONE_IF_ABSENT:
            part.setdefault(name, node.get(name))
    if item_class is RecordSignal:
        return RecordSignal(type=data.pop("type"), record=data, **common)
    if data.get("extra") == {}:  # how release 0.1.0 stored None
        del data["extra"]
    field_names = {stored_name: name for name, stored_name in item_class.stored_names.items()}
    own = {field_names.get(name, name): value for name, value in data.items()}
    return _ADAPTERS[item_class].validate_python(own | common)
