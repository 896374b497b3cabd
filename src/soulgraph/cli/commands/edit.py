import sys

import click

from soulgraph.cli.changing import edited, show_change, until_option
from soulgraph.cli.common import call, item_lines, json_option, yes_option
from soulgraph.cli.principle_text import changed_lines
from soulgraph.core.errors import SoulgraphError
from soulgraph.protocol import ops


def _from_editor(text: str) -> str:
    if not sys.stdin.isatty():
        raise click.UsageError("Give the new words with --text, or run this in a terminal to use your editor.")
    return click.edit(f"{text}\n", require_save=False) or ""


@click.command()
@click.argument("id")
@click.option("--text", help="The new words. Without it, they are edited in $EDITOR.")
@until_option
@yes_option
@json_option
def command(id: str, text: str | None, until: str | None, yes: bool, as_json: bool) -> None:
    """Reword a rule, decision, fact, lesson or saved memory.

    It keeps its id, and `soulgraph show` still has the old words.
    """
    item = call(ops.show, id=id, turns=0)["item"]
    if item["not_editable"]:
        raise SoulgraphError(item["not_editable"])
    if until is not None and item["kind"] != "principle":
        raise click.UsageError("Only a rule can have an end date.")
    if text is None and until is None:
        text = _from_editor(item["text"])
    if text is not None:
        if not text.strip():
            raise SoulgraphError("Nothing was changed: the new words are empty. `soulgraph forget` removes a memory.")
        (text,) = call(ops.redacted, texts=[text])  # on this device, before it may go to a server
    if item["kind"] == "principle":
        changed = edited(
            lambda sure: call(ops.edit_principle, id=item["id"], text=text, until=until, confirm=sure), yes
        )
        show_change(changed, as_json, changed_lines)
    elif text:
        show_change(call(ops.edit_memory, id=item["id"], text=text), as_json, lambda one: item_lines([one]))
