import os
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO

import click

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.cli.common import call, call_here, count, json_option, local_day, plain, project_option, show
from soulgraph.protocol import ops
from soulgraph.protocol.results.profile import ProfileAnswered, ProfileStatus, WrittenProfile


def _folder(context: click.Context, parameter: click.Parameter, value: str | None) -> Path | None:
    if value == "":  # an unset shell variable, which must not come to mean the working directory
        raise click.BadParameter("It is empty.")
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None


out_option = click.option("--out", metavar="DIR", callback=_folder, help="Default: `profile` in soulgraph's home.")


def _zone() -> str:
    """Return the name of the local time zone or, where it has none, today's UTC offset."""
    from zoneinfo import ZoneInfo

    import tzlocal

    offset = time.strftime("%z")
    with suppress(LookupError, ValueError, OSError), warnings.catch_warnings(action="ignore"):
        name = tzlocal.get_localzone_name()
        if name and f"{datetime.now(ZoneInfo(name)):%z}" == offset:  # tzlocal ignores a TZ such as JST-9
            return name
    return offset


def _written(result: WrittenProfile) -> Iterator[str]:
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
def command(
    context: click.Context,
    out: Path | None,
    project: str | None,
    install: bool,
    anonymize: bool,
    deep: bool,
    github: bool,
    as_json: bool,
) -> None:
    """Write a profile of how you work with agents, and a sub-agent that stands in for you.

    Run it again to update them. A file that you have edited is never written over.
    """
    if context.invoked_subcommand:
        if out or project or install or anonymize or deep or github or as_json:
            raise click.UsageError(f"Put the options after `{context.invoked_subcommand}`.")
        return
    comments, note = None, None
    if github:
        from soulgraph.profile.github import comments as fetch

        comments, note = fetch()
    result = call(
        ops.profile,
        claude=claude_dir(),
        zone=_zone(),
        out=out,
        project=project,
        install=install,
        anonymize=anonymize,
        read=deep,
        comments=comments,
    )
    if note:
        result["notes"].append(note)
    show(result, as_json, _written)


def _status(status: ProfileStatus) -> Iterator[str]:
    if status["built"]:
        yield plain(f"Built on {local_day(status['built'])} in {status['folder']}")
        yield f"{count(status['new_prompts'], 'prompt')} since, of {status['prompts']:,}."
    else:
        yield f"No profile yet. `soulgraph profile` builds one from {count(status['prompts'], 'prompt')}."
    read = ", ".join(status["deep"]["read"]) or "none"
    due = ", ".join(status["deep"]["due"]) or "none"
    yield f"Topics read in depth: {read}. Due: {due}."
    yield f"Installed: {count(len(status['installed']), 'file')}."
    edited = status["edited"] + [path for path, state in status["installed"].items() if state == "edited"]
    yield from (plain(f"Yours, and left alone: {path}") for path in edited)


@command.command()
@out_option
@project_option
@json_option
def status(out: Path | None, project: str | None, as_json: bool) -> None:
    """When the profile was built, what is new since, and what is installed."""
    show(call(ops.profile_status, claude=claude_dir(), out=out, project=project), as_json, _status)


@command.command()
@project_option
@json_option
def task(project: str | None, as_json: bool) -> None:
    """Print the next deep reading, as a task for your agent."""
    show(call_here(ops.profile_task, project=project), as_json, lambda found: plain(found["task"]))


def _answered(result: ProfileAnswered) -> Iterator[str]:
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
    show(call(ops.profile_answer, text=file.read(), project=project), as_json, _answered)
