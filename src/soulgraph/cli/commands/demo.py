import json
import subprocess
import textwrap
from pathlib import Path

import click

from soulgraph.agents.common import hook_settings
from soulgraph.cli.common import call, count, local_day, one_line
from soulgraph.core.paths import Home
from soulgraph.demo.scratch_home import scratch_home
from soulgraph.protocol import ops

PROMPTS = (
    ("bookshop", "install the stripe package"),
    ("handbook", "why did the invoice queue leave RabbitMQ?"),
    ("bookshop", "yes, go ahead"),
)


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _injected(cwd: Path, session: str, prompt: str) -> str:
    """Run the hook command that `init` registers, and return what it adds to this prompt."""
    event = json.dumps({"session_id": session, "cwd": str(cwd), "prompt": prompt})
    hook = hook_settings.command("UserPromptSubmit", Home())
    output = subprocess.run(hook, shell=True, input=event, capture_output=True, text=True, check=False).stdout
    return str(json.loads(output or "{}").get("hookSpecificOutput", {}).get("additionalContext", ""))


@click.command()
def command() -> None:
    """See the whole loop on an invented history. Nothing of yours is touched."""
    with scratch_home() as projects:
        _heading("1. Import a month of conversations")
        imported = call(ops.import_, paths=[])
        click.echo(f"   {count(imported['episodes'], 'message')} from {count(imported['files'], 'transcript')}.")
        if problem := call(ops.status)["index"]["problem"]:
            click.echo(f"   Keywords alone for now: {problem}.")

        _heading("2. Reflect: what you keep saying becomes a principle, with its evidence")
        call(ops.reflect)
        for principle in call(ops.principles):
            if principle["status"] == "mature":
                click.secho(f"   {principle['text']}  ({principle['project'] or 'everywhere'})", fg="green")
                for quote in call(ops.why, id=principle["id"])["evidence"]:
                    click.secho(f'     {local_day(quote["time"])}  "{one_line(quote["text"], 90)}"', dim=True)

        _heading("3. Decisions know when they stopped being true")
        for decision in sorted(call(ops.decisions, project="bookshop", history=True), key=lambda one: one["valid_at"]):
            end = local_day(decision["invalid_at"]) if decision["invalid_at"] else "now"
            click.echo(f"   {local_day(decision['valid_at'])} to {end:10}  {one_line(decision['text'], 90)}")

        _heading("4. In a new session, the hook tells the agent what matters, or nothing")
        for number, (project, prompt) in enumerate(PROMPTS):
            click.secho(f"\n   {project}> {prompt}", fg="cyan")
            click.echo(textwrap.indent(_injected(projects / project, f"new-{number}", prompt) or "(nothing)", "     "))
    click.echo("\nThe demo's home is deleted. `soulgraph init` does this for your own history.")
