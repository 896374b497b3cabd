"""The JSON schema of an answer, in the subset that OpenAI's and Anthropic's strict modes both accept."""

import json
from typing import Any

from pydantic import BaseModel

# Strict mode cannot enforce these, so the description tells the model of them.
_LIMITS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "format", "minItems", "maxItems"),
)


def strict_schema(model: type[BaseModel], *, all_required: bool = True) -> dict[str, Any]:
    """Return a pydantic model's JSON schema in strict form.

    No extra property is allowed, so a `dict` field can only be answered with `{}`.
    An endpoint that enforces a schema needs `all_required`. Claude Code only checks the answer afterwards, and would
    refuse all of it for one optional field that was left out.
    """
    schema = model.model_json_schema()
    return {"title": schema["title"]} | _strict(schema, all_required)


def compact(value: Any) -> str:
    """Return a value as JSON without spaces."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _strict(schema: dict[str, Any], all_required: bool) -> dict[str, Any]:
    strict: dict[str, Any] = {name: schema[name] for name in ("type", "description", "enum") if name in schema}
    if limits := ", ".join(f"{name} {schema[name]}" for name in _LIMITS if name in schema):
        strict["description"] = f"{schema.get('description', '')} ({limits})".lstrip()
    if "const" in schema:
        strict["enum"] = [schema["const"]]
    if "$ref" in schema:  # nothing may stand beside a reference
        reference = {"$ref": schema["$ref"]}
        strict |= {"anyOf": [reference]} if strict else reference
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        strict["anyOf"] = [_strict(choice, all_required) for choice in choices]
    if schema.get("type") == "array":
        items = {"anyOf": schema["prefixItems"]} if "prefixItems" in schema else schema["items"]
        strict["items"] = _strict(items, all_required)
    if schema.get("type") == "object":
        properties = {name: _strict(part, all_required) for name, part in schema.get("properties", {}).items()}
        required = list(properties) if all_required else schema.get("required", [])
        strict |= {"properties": properties, "required": required, "additionalProperties": False}
    if "$defs" in schema:
        strict["$defs"] = {name: _strict(part, all_required) for name, part in schema["$defs"].items()}
    return strict
