"""The daemon's insides in the test's own process."""

import json

from soulgraph.config.settings import load_settings, save_settings
from soulgraph.core.paths import Home
from soulgraph.daemon.app import App
from soulgraph.daemon.hooks import answer
from soulgraph.daemon.wire import encode


class LocalApp(App):
    def __init__(self, settings):
        home = Home()
        save_settings(home, settings)
        super().__init__(home, load_settings(home))

    def ask(self, op, /, **args):
        """An op's result as a client would get it."""
        return json.loads(encode(self.send(op, **args)))

    def texts(self, **filters):
        """The stored episodes' texts, oldest first."""
        return [episode["text"] for episode in self.ask("episodes", limit=0, **filters)]

    def hook(self, event, entrypoint="cli", **payload):
        return json.loads(answer(self.device, event, entrypoint, json.dumps(payload).encode()) or "{}")

    def context(self, event, **payload):
        """What a hook injects."""
        return self.hook(event, **payload).get("hookSpecificOutput", {}).get("additionalContext", "")
