"""The patterns for secrets that the library detect-secrets provides.

A process of its own reads them, since the library loads an HTTP client that the daemon would otherwise hold all day.
"""

import functools
import importlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator

# The detectors of detect-secrets that go by a provider's own shape. Those that go by entropy or length alone would
# take commit hashes and lock file checksums; those that go by a variable's name are covered by `secret_rules`.
_DETECTORS = {
    "artifactory": "ArtifactoryDetector",
    "aws": "AWSKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "twilio": "TwilioKeyDetector",
}


@functools.cache
def load() -> list[str]:
    """Return the patterns, written as `secret_rules.Rule` takes them."""
    patterns: list[str] = json.loads(subprocess.check_output([sys.executable, "-P", "-m", __name__]))
    return patterns


def _from_the_library() -> Iterator[str]:
    for module, name in _DETECTORS.items():
        for regex in getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name).denylist:
            flags = "(?i)" if regex.flags & re.IGNORECASE else ""
            # Where a pattern also matches context, its last group is the secret: `aws…([0-9a-zA-Z/+]{40})\b`. Name it.
            pattern = re.sub(r"\((?=(?:\[|AP\[)[^()]*\)(?:\\b|\(\?:[^()]*\))$)", "(?P<secret>", regex.pattern)
            edge = r"\b" if pattern[0].isalnum() or pattern[0] == "[" else ""
            yield f"{flags}{edge}(?:{pattern})"


if __name__ == "__main__":
    print(json.dumps(list(_from_the_library())))
