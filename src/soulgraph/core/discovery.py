"""Features plug in by adding a module to a package; this finds them."""

import importlib
import pkgutil
from types import ModuleType


def module_names(package: str) -> list[str]:
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return sorted(module.name for module in found if not module.name.startswith("_"))


def modules(package: str) -> dict[str, ModuleType]:
    return {name: importlib.import_module(f"{package}.{name}") for name in module_names(package)}
