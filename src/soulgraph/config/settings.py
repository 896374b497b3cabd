"""Settings come from config.toml in the home, overridden by SOULGRAPH_* environment variables."""

import difflib
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomlkit
from pydantic import BaseModel, Field, PrivateAttr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from soulgraph.config.sections import (
    CognitionSettings,
    DatabaseSettings,
    EmbeddingSettings,
    IngestSettings,
    McpSettings,
    ModelSettings,
    PrincipleSettings,
    RecallSettings,
    ServerSettings,
)
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home, write_atomically


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SOULGRAPH_", env_nested_delimiter="__", env_ignore_empty=True)

    idle_minutes: float = Field(default=240, gt=0, description="The daemon exits after this long without a request.")
    daily_nudges: int = Field(default=5, ge=0, description="Postscripts, notices and reminders to save, a day in all.")
    cognition: CognitionSettings = Field(default_factory=CognitionSettings)
    database: DatabaseSettings = Field(default_factory=DatabaseSettings)
    embedding: EmbeddingSettings = Field(default_factory=EmbeddingSettings)
    ingest: IngestSettings = Field(default_factory=IngestSettings)
    mcp: McpSettings = Field(default_factory=McpSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    principles: PrincipleSettings = Field(default_factory=PrincipleSettings)
    recall: RecallSettings = Field(default_factory=RecallSettings)
    server: ServerSettings = Field(default_factory=ServerSettings)

    _problems: list[str] = PrivateAttr(default_factory=list)
    _holds_capture: bool = PrivateAttr(False)

    @property
    def problems(self) -> list[str]:
        """What is wrong in config.toml."""
        return self._problems

    @property
    def holds_capture(self) -> bool:
        """Whether a part that cannot be read may exclude a project, so that nothing may be stored until it can."""
        return self._holds_capture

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


def load_settings(home: Home) -> Settings:
    """A mistake in config.toml stops nothing. Its section stays as it was when the file was last right."""
    text = None
    try:
        values = _values(text := _read(home), home)
    except SoulgraphError as error:
        named = [name for name in Settings.model_fields if text is None or name in text]
        return _with_last_good(home, None, named, [str(error)], text)
    with suppress(SoulgraphError):
        return _validated(values, home)
    errors, fields = _errors(values, home), Settings.model_fields
    meant = [name for key in errors for name in difflib.get_close_matches(key, fields, n=1, cutoff=0.75)]
    right = {key: value for key, value in values.items() if key not in errors}
    return _with_last_good(home, right, meant, list(errors.values()), str({key: values[key] for key in errors}))


def _with_last_good(
    home: Home, right: dict[str, Any] | None, wrong: list[str], problems: list[str], wrong_text: str | None
) -> Settings:
    """`right` is None if none of the file can be used. `wrong` names the sections that the rest may be meant as."""
    try:
        last_good = _values(home.last_good_config.read_text(encoding="utf-8"), home)
    except (OSError, SoulgraphError):
        if "database" in wrong or "server" in wrong:  # the default would be another, empty memory
            raise SoulgraphError(" ".join(problems)) from None
        last_good = {}
    kept = {name: value for name, value in last_good.items() if right is None or name in wrong}
    usable = {name: value for name, value in kept.items() if name not in _errors(kept, home)}
    settings = _validated(usable | (right or {}), home)
    settings._problems = [*problems, "Until it is corrected, that part stays as it last was."]
    settings._holds_capture = "ingest" in wrong or "exclu" in (wrong_text or "")
    return settings


def keep_as_last_good(home: Home) -> None:
    if not load_settings(home).problems:
        write_atomically(home.last_good_config, _read(home))


def save_settings(home: Home, values: Mapping[str, Any]) -> None:
    """Set dotted keys in config.toml (None removes one), keeping the person's comments. The daemon restarts on them."""
    before = _read(home)
    known = _errors(_values(before, home), home).values()
    document = tomlkit.parse(before)
    for dotted, value in values.items():
        section, _, key = dotted.rpartition(".")
        table = document.setdefault(section, tomlkit.table()) if section else document
        if value is None:
            table.pop(key, None)
            if section and not table and section not in Settings.model_fields:
                del document[section]
        else:
            _refuse_unknown({section: {key: value}} if section else {key: value}, Settings, home)
            table[key] = value
    after = tomlkit.dumps(document)
    is_removal = all(value is None for value in values.values())
    for error in _errors(_values(after, home), home).values():
        if error not in known and not (known and is_removal):  # taking one mistake out may bring the next to light
            raise SoulgraphError(error)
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


def _values(text: str, home: Home) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SoulgraphError(f"{home.config} is not valid TOML: {error}. Correct it, or delete the file.") from None


def _errors(values: Mapping[str, Any], home: Home) -> dict[str, str]:
    """The first mistake in each section or top-level setting that has one."""
    errors = {}
    for key, value in values.items():
        try:
            _validated({key: value}, home)
        except SoulgraphError as error:
            errors[key] = str(error)
    return errors


def _validated(values: Mapping[str, Any], home: Home) -> Settings:
    _refuse_unknown(values, Settings, home)
    try:
        return Settings(**values)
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
