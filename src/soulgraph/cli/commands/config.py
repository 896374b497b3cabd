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


def _flat(model: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    values = model.model_dump(mode="json")
    for name, field in type(model).model_fields.items():
        if isinstance(inner := getattr(model, name), BaseModel):
            yield from _flat(inner, f"{name}.")
        else:
            yield prefix + name, _masked(name, values[name]), field.description or ""


def _masked(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return "***" if name.endswith(("key", "token", "password")) else re.sub(r"(://[^:/@]*:).*@", r"\1***@", value)


def _parsed(value: str) -> Any:
    try:
        return tomllib.loads(f"value = {value}")["value"] if re.match(r"[\d\[\"]|true$|false$", value) else value
    except tomllib.TOMLDecodeError:
        return value


def _text(home: Home) -> bytes:
    return home.config.read_bytes() if home.config.exists() else b""


@click.command()
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Return KEY to its default.")
@json_option
def command(key: str | None, value: str | None, unset: bool, as_json: bool) -> None:
    """List the settings, show KEY, or set it to VALUE in config.toml."""
    home = Home()
    before = _text(home)
    if key and (unset or value is not None):
        save_settings(home, {key: None if value is None else _parsed(value)})
    settings = load_settings(home)
    if settings.problems:
        click.echo(f"Warning: {' '.join(settings.problems)}", err=True)
    rows = [row for row in _flat(settings) if not key or f"{row[0]}.".startswith(f"{key}.")]
    if not rows and not (unset and before != _text(home)):
        raise SoulgraphError(f"There is no setting called {key!r}. `soulgraph config` lists them.")
    lines = [f"{name} = {json.dumps(now)}  {click.style(f'# {about}', dim=True)}" for name, now, about in rows]
    show({name: now for name, now, _ in rows}, as_json, lambda _: lines)
