"""What `init` offers for recall: isolating projects, and an embedding model that suits the history."""

import os
import shutil

import click

from soulgraph.config.settings import load_settings, save_settings
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.core.network import NETWORK_ERRORS, BadProxy, http_client
from soulgraph.index.endpoint import ollama_url
from soulgraph.index.models import MULTILINGUAL_MEGABYTES, MULTILINGUAL_MODEL
from soulgraph.install.context import Setup
from soulgraph.install.extras import languages, model_download
from soulgraph.protocol import ops

OPTIONS = [
    click.Option(
        ["--isolate"], metavar="PROJECT", multiple=True, help="Keep this project's memories out of all others."
    )
]
# The multilingual model is offered when it would help with this share of the latest prompts. It is a little worse at
# English, so it does not pay for fewer.
HELPED_SHARE = 0.3
_QUESTION = "Use it? The memory stays searchable while it is embedded again."


def summarize(setup: Setup) -> None:
    _offer_isolation(setup)
    settings = load_settings(setup.home)
    if not (settings.embedding.model or settings.server.url):  # a server embeds with its own model
        _offer_model(setup)


def _offer_isolation(setup: Setup) -> None:
    names, projects = list(setup.options.get("isolate") or ()), setup.call(ops.projects)
    if not names and len(projects) > 1 and not any(project["isolated"] for project in projects):
        setup.say("\nA close match from one project can be recalled in another.")
        if setup.interactive:
            question = "Projects to keep to themselves, such as a client's (names with commas between; Enter for none)"
            names = click.prompt(question, default="", show_default=False, err=True).split(",")
        else:
            setup.say("To keep one to itself, such as a client's: soulgraph projects isolate NAME")
    for name in filter(None, map(str.strip, names)):
        try:
            setup.call(ops.isolate, project=name)
            setup.say(f"{name} is isolated.")
        except SoulgraphError as error:
            click.echo(f"Warning: not isolated. {error}", err=True)


def _offer_model(setup: Setup) -> None:
    share = languages.share_helped(
        episode["text"][:300] for episode in setup.call(ops.episodes, role="user", limit=500)
    )
    if share >= HELPED_SHARE and _offer_multilingual_model(setup, share):
        return
    for name in _ollama_models()[:1]:
        setup.say(f"\nOllama has the embedding model {name}.")
        if setup.offer(_QUESTION, default=False):
            _switch(setup, "ollama", name)
        else:
            setup.say(f'To use it, set provider = "ollama" and model = "{name}" under [embedding] in config.toml.')


def _offer_multilingual_model(setup: Setup, share: float) -> bool:
    """Return whether the person switched to it."""
    setup.say(
        f"\n{share:.0%} of your prompts are not in English, the only language that the default model reads well.\n"
        f"A multilingual model finds more: a {MULTILINGUAL_MEGABYTES} MB download, and each prompt takes longer."
    )
    if setup.offer(_QUESTION, default=False):
        try:
            model_download.download(MULTILINGUAL_MODEL, MULTILINGUAL_MEGABYTES)
            _switch(setup, "local", MULTILINGUAL_MODEL)
            return True
        except Unavailable as error:
            click.echo(f"Warning: the default model stays in use. {error}", err=True)
    setup.say(f"To use it later: soulgraph config embedding.model {MULTILINGUAL_MODEL}")
    return False


def _switch(setup: Setup, provider: str, model: str) -> None:
    save_settings(setup.home, {"embedding.provider": provider, "embedding.model": model})
    setup.say("Switched. The memory is embedded again in the background: `soulgraph status` shows how far it is.")


def _ollama_models() -> list[str]:
    if not (shutil.which("ollama") or os.environ.get("OLLAMA_HOST")):
        return []
    try:
        with http_client(ollama_url(), timeout=1) as client:
            models = client.get(f"{ollama_url()}/api/tags").json()["models"]
        return [one["name"] for one in models if "embed" in one["name"] or "bert" in str(one.get("details"))]
    except (*NETWORK_ERRORS, BadProxy, ValueError, LookupError, TypeError):
        return []
