"""Settings come from config.toml in the home, overridden by SOULGRAPH_* environment variables."""

import difflib
import functools
import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit
from pydantic import BaseModel, Field, ValidationError, create_model
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from soulgraph.config.discover import modules
from soulgraph.config.errors import SoulgraphError
from soulgraph.config.paths import Home, write_atomically


class Settings(BaseSettings):
    """The top-level settings. `load_settings` adds a field for each module of `config.sections`."""

    model_config = SettingsConfigDict(env_prefix="SOULGRAPH_", env_nested_delimiter="__", env_ignore_empty=True)

    idle_minutes: float = Field(240, gt=0, description="The daemon exits after this long without a request.")
    daily_nudges: int = Field(5, ge=0, description="Postscripts, notices and reminders to save, a day in all.")

    def section[T: BaseModel](self, model: type[T]) -> T:
        found = getattr(self, model.__module__.rpartition(".")[2], None)
        return found if isinstance(found, model) else model()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings  # the file's values arrive as arguments


@functools.cache
def settings_model() -> type[Settings]:
    sections: dict[str, Any] = {
        name: (module.Section, Field(default_factory=module.Section))
        for name, module in modules("soulgraph.config.sections").items()
    }
    return create_model("Settings", __base__=Settings, **sections)


def load_settings(home: Home) -> Settings:
    return _parse(_read(home), home)


def save_settings(home: Home, values: Mapping[str, Any]) -> None:
    """Set dotted keys in config.toml (None removes one), keeping the person's comments. The daemon restarts on them."""
    before = _read(home)
    _parse(before, home)
    document = tomlkit.parse(before)
    for dotted, value in values.items():
        section, _, key = dotted.rpartition(".")
        table = document.setdefault(section, tomlkit.table()) if section else document
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value
    after = tomlkit.dumps(document)
    _parse(after, home)
    if after != before:
        home.create()
        write_atomically(home.config.resolve(), after)


def _read(home: Home) -> str:
    try:
        return home.config.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise SoulgraphError(f"{home.config} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise SoulgraphError(f"Cannot read {home.config}: {error.strerror}. Check its permissions.") from None


def _parse(text: str, home: Home) -> Settings:
    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SoulgraphError(f"{home.config} is not valid TOML: {error}. Correct it, or delete the file.") from None
    _refuse_unknown(values, settings_model(), home)
    try:
        return settings_model()(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        variable = "SOULGRAPH_" + key.upper().replace(".", "__")
        raise SoulgraphError(
            f"The setting {key} is not valid: {problem['msg']}. Correct it in {home.config} or in ${variable}."
        ) from None
    except SettingsError as error:
        raise SoulgraphError(f"A SOULGRAPH_ variable is not valid ({error}). Write lists and tables as JSON.") from None


def _refuse_unknown(values: Mapping[str, Any], model: type[BaseModel], home: Home, prefix: str = "") -> None:
    """A misspelt key would otherwise leave, say, an excluded project silently included."""
    for key, value in values.items():
        if key not in model.model_fields:
            close = difflib.get_close_matches(key, model.model_fields, n=1)
            advice = f"Did you mean {prefix}{close[0]}?" if close else "`soulgraph config` lists the settings."
            raise SoulgraphError(f"{home.config} has an unknown setting, {prefix}{key}. {advice}")
        inner = model.model_fields[key].annotation
        if isinstance(value, dict) and isinstance(inner, type) and issubclass(inner, BaseModel):
            _refuse_unknown(value, inner, home, f"{key}.")
