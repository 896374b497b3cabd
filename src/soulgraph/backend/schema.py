"""The JSON schema of an answer, in the subset that OpenAI's and Anthropic's strict modes both accept."""

import json
from typing import Any

from pydantic import BaseModel

# Strict mode cannot enforce these, so the description tells the model of them.
_LIMITS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "format", "minItems", "maxItems"),
)


def strict_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Every property is required and no other is allowed, so a `dict` field can only be answered with `{}`."""
    schema = model.model_json_schema()
    return {"title": schema["title"]} | _strict(schema)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    strict: dict[str, Any] = {name: schema[name] for name in ("type", "description", "enum") if name in schema}
    if limits := ", ".join(f"{name} {schema[name]}" for name in _LIMITS if name in schema):
        strict["description"] = f"{schema.get('description', '')} ({limits})".lstrip()
    if "const" in schema:
        strict["enum"] = [schema["const"]]
    if "$ref" in schema:  # nothing may stand beside a reference
        reference = {"$ref": schema["$ref"]}
        strict |= {"anyOf": [reference]} if strict else reference
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        strict["anyOf"] = [_strict(choice) for choice in choices]
    if schema.get("type") == "array":
        strict["items"] = _strict({"anyOf": schema["prefixItems"]} if "prefixItems" in schema else schema["items"])
    if schema.get("type") == "object":
        properties = {name: _strict(part) for name, part in schema.get("properties", {}).items()}
        strict |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    if "$defs" in schema:
        strict["$defs"] = {name: _strict(part) for name, part in schema["$defs"].items()}
    return strict
