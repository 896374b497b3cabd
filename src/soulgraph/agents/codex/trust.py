"""Whether Codex will run soulgraph's hooks. It runs a hook only once the person has trusted it as it now stands."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from soulgraph.agents.common.hook_settings import is_ours
from soulgraph.agents.common.settings_files import read_leniently
from soulgraph.core.records import Record, mapping, mappings


def why_hooks_do_not_run(folder: Path) -> str | None:
    config_path = folder / "config.toml"
    config = read_leniently(config_path, tomllib.loads)
    features = mapping(config.get("features"))
    switch = "hooks" if "hooks" in features else "codex_hooks"  # its earlier name
    if features.get(switch) is False:
        return f"Hooks are switched off. Remove `{switch} = false` from [features] in {config_path}."
    states = mapping(mapping(config.get("hooks")).get("state"))
    untrusted, disabled = [], []
    for event, key, fingerprint in _our_hooks(folder):
        state = mapping(states.get(f"{folder}/{key}") or states.get(f"{folder.resolve()}/{key}"))
        if state.get("enabled") is False:
            disabled.append(event)
        elif state.get("trusted_hash") != fingerprint:
            untrusted.append(event)
    problems = {"are new or changed, and do not run until you trust them": untrusted, "are switched off": disabled}
    said = [f"These hooks {what}: {', '.join(events)}." for what, events in problems.items() if events]
    return " ".join([*said, "Type /hooks in Codex to change that."]) if said else None


def _our_hooks(folder: Path) -> Iterator[tuple[str, str, str]]:
    """Yield each hook's event, the end of its key in `hooks.state`, and the hash that Codex saves on trusting it."""
    for event, groups in mapping(read_leniently(folder / "hooks.json", json.loads).get("hooks")).items():
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()  # pre_tool_use
        for group_number, group in enumerate(mappings(groups)):
            for number, hook in enumerate(mappings(group.get("hooks"))):
                if is_ours(hook):
                    identity = group | {"event_name": name, "hooks": [{"async": False} | hook]}
                    yield event, f"hooks.json:{name}:{group_number}:{number}", _fingerprint(identity)


def _fingerprint(identity: Record) -> str:
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
