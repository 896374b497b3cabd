"""What `init` offers for recall: isolating projects, and an embedding model that suits the history."""

import os
import shutil

import click

from soulgraph.config.settings import load_settings, save_settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.network import NETWORK_ERRORS, BadProxy, http_client
from soulgraph.index.embedder import is_foreign
from soulgraph.index.endpoint import ollama_url
from soulgraph.index.models import MULTILINGUAL_MODEL
from soulgraph.install.context import Setup
from soulgraph.protocol import ops

OPTIONS = [
    click.Option(
        ["--isolate"], metavar="PROJECT", multiple=True, help="Keep this project's memories out of all others."
    )
]
# A multilingual model is offered when this share of the latest prompts is in a script that the default cannot read.
# For fewer, keyword search serves well enough.
FOREIGN_SHARE = 0.1


def summarize(setup: Setup) -> None:
    _offer_isolation(setup)
    if not load_settings(setup.home).embedding.model:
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
    prompts = [episode["text"][:300] for episode in setup.call(ops.episodes, role="user", limit=500)]
    offers = [(f"Ollama has the embedding model {name}.", "ollama", name) for name in _ollama_models()[:1]]
    if prompts and (share := sum(map(is_foreign, prompts)) / len(prompts)) >= FOREIGN_SHARE:
        reason = (
            f"{share:.0%} of your prompts are in a script that the default model cannot read, so only their keywords "
            "count. A multilingual model reads them: a 470 MB download, and each prompt takes longer."
        )
        offers.insert(0, (reason, "local", MULTILINGUAL_MODEL))
    for reason, provider, model in offers:
        setup.say(f"\n{reason}")
        if setup.offer("Use it? The memory stays searchable while it is embedded again.", default=False):
            save_settings(setup.home, {"embedding.provider": provider, "embedding.model": model})
            return
        setup.say(f'To use it, set provider = "{provider}" and model = "{model}" under [embedding] in config.toml.')


def _ollama_models() -> list[str]:
    if not (shutil.which("ollama") or os.environ.get("OLLAMA_HOST")):
        return []
    try:
        with http_client(ollama_url(), timeout=1) as client:
            models = client.get(f"{ollama_url()}/api/tags").json()["models"]
        return [one["name"] for one in models if "embed" in one["name"] or "bert" in str(one.get("details"))]
    except (*NETWORK_ERRORS, BadProxy, ValueError, LookupError, TypeError):
        return []
