import click

from soulgraph.cli.common import call, item_lines, json_option, project_option, show
from soulgraph.core.kinds import Role
from soulgraph.protocol import ops


@click.command()
@project_option
@click.option("--role", type=click.Choice(["user", "assistant", "system"]))
@click.option("--limit", type=click.IntRange(min=0), default=20, show_default=True, help="0 lists all.")
@json_option
def command(project: str | None, role: Role | None, limit: int, as_json: bool) -> None:
    """List the latest stored messages, oldest first."""
    show(call(ops.episodes, project=project, role=role, limit=limit), as_json, item_lines)
