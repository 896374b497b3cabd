import os
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import IO, Any

import click

from soulgraph.cli.common import call, count, json_option, local_day, plain, project_option, show
from soulgraph.core.paths import claude_dir


def _folder(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value == "":  # an unset shell variable, which must not come to mean the working directory
        raise click.BadParameter("It is empty.")
    return value and os.path.abspath(os.path.expanduser(value))


out_option = click.option("--out", metavar="DIR", callback=_folder, help="Default: `profile` in soulgraph's home.")


def _zone() -> str:
    """The name of the local time zone or, where it has none, today's offset."""
    from zoneinfo import ZoneInfo

    import tzlocal

    offset = time.strftime("%z")
    with suppress(LookupError, ValueError, OSError), warnings.catch_warnings(action="ignore"):
        name = tzlocal.get_localzone_name()
        if name and f"{datetime.now(ZoneInfo(name)):%z}" == offset:  # it passes over a TZ such as JST-9
            return name
    return offset


def _written(result: dict[str, Any]) -> Iterator[str]:
    basis = f"{count(result['prompts'], 'prompt')} in {count(result['sessions'], 'session')}"
    yield f"Wrote {count(len(result['files']), 'file')} from {basis}, with {count(result['rules'], 'rule')}."
    yield plain(f"Start with {os.path.join(result['folder'], 'PROFILE.html')}")
    if result["too_little"]:
        yield "That is too little to describe how you work, and the files say so. `soulgraph import` adds your history."
    if result["installed"]:
        yield f"Installed {count(len(result['installed']), 'file')}. In a new Claude Code session, try: ask my twin."
    for path in result["kept"]:
        yield plain(f"Kept your {path}" + ("; the new one ends in .new" if f"{path}.new" in result["files"] else ""))
    yield from map(plain, result["notes"])


@click.group(invoke_without_command=True)
@out_option
@project_option
@click.option("--install", is_flag=True, help="Also put the twin and the rule files into Claude Code's folder.")
@click.option("--anonymize", is_flag=True, help="Write a copy to share: no names, quotes or paths.")
@click.option("--deep", is_flag=True, help="Have the model back end read excerpts: six calls at most.")
@click.option("--github", is_flag=True, help="Read your pull request comments, through gh.")
@json_option
@click.pass_context
def command(context: click.Context, /, deep: bool, github: bool, as_json: bool, **options: Any) -> None:
    """Write a profile of how you work with agents, and a sub-agent that stands in for you.

    Run it again to update them. A file that you have edited is never written over.
    """
    if context.invoked_subcommand:
        if deep or github or as_json or any(options.values()):
            raise click.UsageError(f"Put the options after `{context.invoked_subcommand}`.")
        return
    comments, note = None, None
    if github:
        from soulgraph.profile.github import comments as fetch

        comments, note = fetch()
    result = call("profile", claude=str(claude_dir()), zone=_zone(), read=deep, comments=comments, **options)
    result["notes"] += [note] if note else []
    show(result, as_json, _written)


def _status(status: dict[str, Any]) -> Iterator[str]:
    if status["built"]:
        yield plain(f"Built on {local_day(status['built'])} in {status['folder']}")
        yield f"{count(status['new_prompts'], 'prompt')} since, of {status['prompts']:,}."
    else:
        yield f"No profile yet. `soulgraph profile` builds one from {count(status['prompts'], 'prompt')}."
    read, due = (", ".join(status["deep"][field]) or "none" for field in ("read", "due"))
    yield f"Topics read in depth: {read}. Due: {due}."
    yield f"Installed: {count(len(status['installed']), 'file')}."
    edited = status["edited"] + [path for path, state in status["installed"].items() if state == "edited"]
    yield from (plain(f"Yours, and left alone: {path}") for path in edited)


@command.command()
@out_option
@project_option
@json_option
def status(out: str | None, project: str | None, as_json: bool) -> None:
    """When the profile was built, what is new since, and what is installed."""
    show(call("profile_status", claude=str(claude_dir()), out=out, project=project), as_json, _status)


@command.command()
@project_option
@json_option
def task(project: str | None, as_json: bool) -> None:
    """Print the next deep reading, as a task for your agent."""
    show(call("profile_task", project=project, cwd=os.getcwd()), as_json, lambda found: plain(found["task"]))


def _answered(result: dict[str, Any]) -> Iterator[str]:
    yield f"Kept {count(result['kept'], 'finding')}."
    yield from result["refused"]
    if result["due"]:
        yield f"Still to read: {', '.join(result['due'])}. `soulgraph profile task` gives the next."
    else:
        yield "Every topic is read. `soulgraph profile` writes the files."


@command.command()
@click.argument("file", type=click.File(encoding="utf-8", errors="replace"))
@project_option
@json_option
def answer(file: IO[str], project: str | None, as_json: bool) -> None:
    """Keep an agent's answer to `profile task`. FILE holds JSON; - is standard input."""
    show(call("profile_answer", text=file.read(), project=project), as_json, _answered)
