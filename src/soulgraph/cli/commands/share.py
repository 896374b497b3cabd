import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from soulgraph.cli.common import call, call_here, confirm, count, json_option, one_line, plain, show, yes_option
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.places import checkout_of
from soulgraph.protocol import ops
from soulgraph.protocol.results.guards import ShareableRule
from soulgraph.teams.sharing import Change, Plan

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("references", metavar="[ID]...", nargs=-1)
@click.option("--remove", is_flag=True, help="Stop sharing these rules, each named by its id or its file.")
@click.option("--all", "everything", is_flag=True, help="Every rule of this project; with --remove, every shared one.")
@click.option("--quotes", is_flag=True, help="Add your words from this project that each rule rests on.")
@click.option("--private-paths", is_flag=True, help="Allow paths in a home folder.")
@click.option("--dry-run", is_flag=True, help="Only show the changes.")
@yes_option
@json_option
def command(
    references: tuple[str, ...],
    remove: bool,
    everything: bool,
    quotes: bool,
    private_paths: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Share rules and their guards with your team, as files in this repository.

    It also lists them in AGENTS.md or CLAUDE.md, and updates those that you have reworded or retired since.
    Without an ID it lets you pick. It shows the changes and asks first, and commits nothing.
    """
    if (everything and references) or (remove and not (everything or references)):
        raise click.UsageError("Give either the rules or --all.")
    if not (root := checkout_of(cwd := os.getcwd())):
        raise SoulgraphError("This folder is not in a git repository. Run it in the one that the rules are for.")
    plan = Plan(root, allows_private_paths=private_paths)
    named_files = [file for file in plan.files if remove and (everything or _names_of(file) & _names_of(*references))]
    ids = [reference for reference in references if not _names_of(reference) & _names_of(*named_files)]
    call(ops.adopt_rules, cwd=cwd)
    own = call_here(ops.shareable_rules, chosen=ids, sources=plan.sources, quotes=quotes)
    chosen = [next(rule for rule in own if rule["id"].startswith(reference)) for reference in ids]
    if remove:
        for file in [*named_files, *(_shared_file(plan, rule) for rule in chosen)]:
            plan.remove(file)
    else:
        if everything:
            chosen = [rule for rule in _unshared(plan, own) if not rule["is_global"]]
        elif not ids and sys.stdin.isatty() and not (yes or as_json):
            chosen = _pick(_unshared(plan, own))
        plan.follow({**rule, "quotes": [] if chosen else rule["quotes"]} for rule in own)
        for rule in chosen:
            plan.add(rule)
    changes = plan.changes()
    _preview(plan, changes, as_json)
    if is_applied := bool(changes) and not dry_run:
        confirm(f"Change {count(len(changes), 'file')}?", yes)
        plan.apply(changes)
        call(ops.adopt_rules, cwd=cwd)
    unshared = _unshared(plan, own)
    lines = ["Done. Commit these files for your team to get them."] if is_applied else []
    if not changes:
        lines = [f"Nothing to change: {count(len(plan.rules), 'rule')} shared."]
        if unshared and not (references or remove):
            lines += ["`soulgraph share ID` adds one of these:", *(f"  {one['id']}  {_label(one)}" for one in unshared)]
    result = {
        "applied": is_applied,
        "changes": [{"file": change.file, "action": change.action, "diff": change.diff()} for change in changes],
        "shared": [{"file": file, "text": rule.text, "guard": bool(rule.guard)} for file, rule in plan.rules.items()],
        "unshared": [{"id": rule["id"], "text": rule["text"]} for rule in unshared],
        "problems": [problem._asdict() for problem in plan.problems],
        "left_alone": plan.left_alone,
    }
    show(result, as_json, lambda _: lines)


def _names_of(*files: str) -> set[str]:
    return {Path(file).name.removesuffix(".md") for file in files}


def _shared_file(plan: Plan, rule: ShareableRule) -> str:
    if not (file := plan.file_of(rule)):
        raise SoulgraphError(f"{rule['id']} is not shared in this repository. `soulgraph share --json` lists what is.")
    return file


def _unshared(plan: Plan, own: Sequence[ShareableRule]) -> list[ShareableRule]:
    found = [rule for rule in own if not (rule["obstacle"] or rule["file"] or plan.file_of(rule))]
    return sorted(found, key=lambda rule: rule["is_global"])


def _label(rule: ShareableRule) -> str:
    notes = ", ".join(filter(None, ["with its guard" if rule["guard"] else "", "global" if rule["is_global"] else ""]))
    return one_line(rule["text"]) + (f" ({notes})" if notes else "")


def _pick(rules: Sequence[ShareableRule]) -> list[ShareableRule]:
    by_number = {str(number): rule for number, rule in enumerate(rules, 1)}
    for number, rule in by_number.items():
        click.echo(f"{number:>3}  {_label(rule)}")
    while by_number:
        answer = click.prompt("Share which? Give their numbers, or nothing", default="", show_default=False)
        if by_number.keys() >= set(numbers := answer.replace(",", " ").split()):
            return [by_number[number] for number in numbers]
        click.echo(f"Give numbers from 1 to {len(rules)}, with spaces between them.")
    return []


def _preview(plan: Plan, changes: Sequence[Change], as_json: bool) -> None:
    for change in changes:
        for line in plain(change.diff()).split("\n"):
            click.secho(line, fg=_COLOURS.get(line[:1]), err=as_json)
    for problem in plan.problems:
        click.echo(f"{problem} Until then the block leaves it out.", err=True)
    for name in plan.left_alone:
        click.echo(f"{name} does not lead to a Markdown file in this repository, so it gets no block.", err=True)
