"""Turns a tool call into the short records that are stored of it."""

import os
from dataclasses import replace

from soulgraph.core.events import ToolUse
from soulgraph.core.messages import Action
from soulgraph.core.records import label


def actions_of(use: ToolUse, template: Action) -> list[Action]:
    """Return copies of `template`: one for a command or a file that is read, or one for each edit."""

    def full(path: str) -> str | None:
        return label(os.path.join(template.cwd or "", path))

    if use.command:
        return [replace(template, command=use.command, cwd=full(use.folder) if use.folder else template.cwd)]
    if use.opens:
        return [replace(template, path=full(use.opens))]
    return [
        replace(
            template,
            key=f"{template.key}:{n}",
            tool="Write" if edit.old is None else "Edit",
            path=full(edit.path),
            old=edit.old or None,
            new=edit.new or None,
        )
        for n, edit in enumerate(use.edits)
    ]
