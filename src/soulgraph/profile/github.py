"""Fetches the person's pull request comments with `gh`. This runs in the CLI, which has their environment."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from typing import Any

from soulgraph.profile.reviews import Comment

TIMEOUT_SECONDS = 60
QUERY = """query {
  viewer {
    issueComments(first: 100, orderBy: {field: UPDATED_AT, direction: DESC}) {
      nodes { body url createdAt pullRequest { id } }
    }
    contributionsCollection {
      pullRequestReviewContributions(first: 50) {
        nodes { pullRequestReview { body url createdAt comments(first: 20) { nodes { body url createdAt } } } }
      }
    }
  }
}"""


def comments() -> tuple[list[Comment], str | None]:
    """The comments, or none and a note that says why."""
    skipped = "Pull request comments were skipped"
    if not (gh := shutil.which("gh")):
        return [], f"{skipped}: gh is not installed. See https://cli.github.com."
    try:
        done = subprocess.run(
            [gh, "api", "graphql", "-f", f"query={QUERY}"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return [], f"{skipped}: gh did not answer. Check `gh auth status`."
    try:
        # gh fails when one organisation refuses access, and still prints what the others gave.
        found = [
            Comment(text=node["body"], url=node["url"], time=node["createdAt"])
            for node in _nodes(json.loads(done.stdout)["data"]["viewer"])
            if node and node["body"].strip()
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        said = " ".join(done.stderr.split())[:160] or "its answer was not understood"
        return [], f"{skipped}: gh failed ({said}). Check `gh auth status`."
    return found, None if found else f"{skipped}: GitHub lists none of yours."


def _nodes(viewer: Any) -> Iterator[Any]:
    yield from (node for node in viewer["issueComments"]["nodes"] if node and node["pullRequest"])
    for node in viewer["contributionsCollection"]["pullRequestReviewContributions"]["nodes"]:
        if review := node and node["pullRequestReview"]:
            yield from (review, *review["comments"]["nodes"])
