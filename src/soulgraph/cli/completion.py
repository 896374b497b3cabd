"""Values for the shell to complete. They come from a running daemon: pressing Tab never starts one."""

import click


def projects(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return []
