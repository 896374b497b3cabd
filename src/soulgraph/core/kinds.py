"""The fixed sets of words that describe an item."""

from typing import Literal

type Group = Literal["raw", "reflection", "topic_lab", "soul"]
# `user` is only what a person wrote. `system` is a prompt that a program wrote, such as a script's.
type Role = Literal["user", "assistant", "system"]


type Kind = Literal[
    "episode", "entity", "fact", "lesson", "decision", "signal", "pattern", "insight", "seed", "principle"
]
KNOWLEDGE = ("decision", "fact", "lesson")  # the kinds that hold for a time, and can replace one another


# A step of the work at which a rule can matter.
type Moment = Literal["commit", "push", "pull_request", "branch", "install", "release", "finish"]
