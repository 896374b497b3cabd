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
    daily_nudges: int = Field(
        default=5, ge=0, description="The most postscripts, notices and reminders to save in one day."
    )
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
    _blocks_capture: bool = PrivateAttr(False)

    @property
    def problems(self) -> list[str]:
        """What is wrong in config.toml."""
        return self._problems

    @property
    def blocks_capture(self) -> bool:
        """Whether capture must stop, because a broken part of config.toml may be meant to exclude a project."""
        return self._blocks_capture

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
    """Load the settings. A section with a mistake keeps its values from the last config.toml that had none."""
    text = None
    try:
        text = _read(home)
        values = _parse(text, home)
    except SoulgraphError as error:
        mentioned = [name for name in Settings.model_fields if text is None or name in text]
        return _with_last_good(home, valid=None, broken_sections=mentioned, problems=[str(error)], broken_text=text)
    with suppress(SoulgraphError):
        return _validated(values, home)
    errors, fields = _errors(values, home), Settings.model_fields
    # A section's name may itself be misspelt.
    intended = [name for key in errors for name in difflib.get_close_matches(key, fields, n=1, cutoff=0.75)]
    return _with_last_good(
        home,
        valid={key: value for key, value in values.items() if key not in errors},
        broken_sections=intended,
        problems=list(errors.values()),
        broken_text=str({key: values[key] for key in errors}),
    )


def _with_last_good(
    home: Home,
    *,
    valid: dict[str, Any] | None,
    broken_sections: list[str],
    problems: list[str],
    broken_text: str | None,
) -> Settings:
    """Combine the valid sections of config.toml with the last good values of the broken ones.

    `valid` is None if none of the file can be used. `broken_text` is the part that cannot be used.
    """
    try:
        last_good = _parse(home.last_good_config.read_text(encoding="utf-8"), home)
    except (OSError, SoulgraphError):
        if "database" in broken_sections or "server" in broken_sections:  # the default would open an empty memory
            raise SoulgraphError(" ".join(problems)) from None
        last_good = {}
    kept = {name: value for name, value in last_good.items() if valid is None or name in broken_sections}
    usable = {name: value for name, value in kept.items() if name not in _errors(kept, home)}
    settings = _validated(usable | (valid or {}), home)
    settings._problems = [*problems, "Until it is corrected, that part stays as it last was."]
    settings._blocks_capture = "ingest" in broken_sections or "exclu" in (broken_text or "")  # exclude, exclusions, …
    return settings


def keep_as_last_good(home: Home) -> None:
    """Save a copy of config.toml for `load_settings` to fall back on, unless it has a mistake."""
    if not load_settings(home).problems:
        write_atomically(home.last_good_config, _read(home))


def save_settings(home: Home, values: Mapping[str, Any]) -> None:
    """Set dotted keys in config.toml, keeping the person's comments. None removes a key.

    The daemon restarts when the settings change.
    """
    before = _read(home)
    old_errors = _errors(_parse(before, home), home).values()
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
    for error in _errors(_parse(after, home), home).values():
        # Removing one mistake may reveal the next in its section, which is no reason to refuse the removal.
        if error not in old_errors and not (old_errors and is_removal):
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


def _parse(text: str, home: Home) -> dict[str, Any]:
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
    """Raise an error for an unknown key. A misspelt one could otherwise leave an excluded project silently included."""
    for key, value in values.items():
        if key not in model.model_fields:
            close = difflib.get_close_matches(key, model.model_fields, n=1)
            advice = f"Did you mean {prefix}{close[0]}?" if close else "`soulgraph config` lists the settings."
            raise SoulgraphError(f"{home.config} has an unknown setting, {prefix}{key}. {advice}")
        inner = model.model_fields[key].annotation
        if isinstance(value, dict) and isinstance(inner, type) and issubclass(inner, BaseModel):
            _refuse_unknown(value, inner, home, f"{key}.")
