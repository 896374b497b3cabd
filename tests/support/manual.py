"""The generated parts of the manual. `uv run tests/support/manual.py` writes them."""

import json
import re
from pathlib import Path

import click
from pydantic import BaseModel

from soulgraph.cli.main import cli
from soulgraph.config.settings import Settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(group=cli, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def _command_rows():
    yield "| Command | Flags | Does |\n|---|---|---|"
    for path, command in commands():
        arguments = [piece for one in command.params for piece in one.get_usage_pieces(click.Context(command))]
        flags = [max(one.opts, key=len) for one in command.params if isinstance(one, click.Option)]
        cells = (f"`{' '.join([*path, *arguments])}`", " ".join(f"`{flag}`" for flag in flags))
        yield _row(*cells, command.get_short_help_str(200))


def _setting_rows(model=None, prefix=""):
    if model is None:
        yield "| Setting | Default | Meaning |\n|---|---|---|"
        model = Settings.model_construct()
    for name, field in type(model).model_fields.items():
        if isinstance(value := getattr(model, name), BaseModel):
            yield from _setting_rows(value, f"{name}.")
        else:
            yield _row(
                f"`{prefix}{name}`", "" if value is None else f"`{json.dumps(value, default=str)}`", field.description
            )


def _row(*cells):
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def regenerated(text):
    def table(found):
        rows = {"commands": _command_rows, "settings": _setting_rows}[found[2]]()
        return "\n".join([found[1], *rows, "<!-- end -->"])

    return re.sub(r"(<!-- generated: (\w+) -->).*?<!-- end -->", table, text, flags=re.DOTALL)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(regenerated(page.read_text()))
