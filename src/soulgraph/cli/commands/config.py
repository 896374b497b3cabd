import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import click
from pydantic import BaseModel

from soulgraph.cli.common import json_option, show
from soulgraph.config.settings import load_settings, save_settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home


def _flattened(model: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Yield each setting's dotted name, its value with secrets masked, and its description."""
    values = model.model_dump(mode="json")
    for name, field in type(model).model_fields.items():
        if isinstance(inner := getattr(model, name), BaseModel):
            yield from _flattened(inner, f"{name}.")
        else:
            yield prefix + name, _masked(name, values[name]), field.description or ""


def _masked(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if name.endswith(("key", "token", "password")):
        return "***"
    return re.sub(r"(://[^:/@]*:).*@", r"\1***@", value)  # redis://user:secret@host becomes redis://user:***@host


def _parsed(value: str) -> Any:
    """Parse a value as TOML if it looks like TOML. Anything else is a plain string."""
    if not re.match(r"[\d\[\"]|true$|false$", value):  # matches 30, ["a"], "a" and true
        return value
    try:
        return tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return value


def _config_bytes(home: Home) -> bytes:
    return home.config.read_bytes() if home.config.exists() else b""


@click.command()
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Return KEY to its default.")
@json_option
def command(key: str | None, value: str | None, unset: bool, as_json: bool) -> None:
    """List the settings, show KEY, or set it to VALUE in config.toml."""
    home = Home()
    before = _config_bytes(home)
    if key and (unset or value is not None):
        save_settings(home, {key: None if value is None else _parsed(value)})
    settings = load_settings(home)
    if settings.problems:
        click.echo(f"Warning: {' '.join(settings.problems)}", err=True)
    rows = list(_flattened(settings))
    if key:  # one setting, or a whole section
        rows = [(name, now, about) for name, now, about in rows if name == key or name.startswith(f"{key}.")]
    if not rows and not (unset and before != _config_bytes(home)):
        raise SoulgraphError(f"There is no setting called {key!r}. `soulgraph config` lists them.")
    lines = [f"{name} = {json.dumps(now)}  {click.style(f'# {about}', dim=True)}" for name, now, about in rows]
    show({name: now for name, now, _ in rows}, as_json, lambda _: lines)
