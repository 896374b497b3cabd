import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, flags, projects and ids in your shell.

    \b
    bash: add to ~/.bashrc   eval "$(soulgraph completion bash)"
    zsh:  add to ~/.zshrc    eval "$(soulgraph completion zsh)"
    fish: run once           soulgraph completion fish > ~/.config/fish/completions/soulgraph.fish
    """
    script = get_completion_class(shell)
    assert script
    click.echo(script(context.find_root().command, {}, "soulgraph", "_SOULGRAPH_COMPLETE").source())
