"""Which prompts get an invitation to record what they teach. None of these is a training example."""

import pytest

from soulgraph.reflection.signals.teaching import may_teach

REPLY = "I added the handler and updated the imports."


@pytest.mark.parametrize(
    "prompt",
    [
        "ugh, not another helper file",
        "from now on keep fixtures next to their tests",
        "you can forget the thing about squashing, we don't care any more",
        "fyi the metrics box is on port 9191 now",
        "ok let's just go with duckdb then",
        "不要再加注释了",
        "nie dodawaj komentarzy do każdej linii",
        "주석은 항상 영어로 작성해 주세요",
        "μην αλλάζεις ποτέ τα αρχεία ρυθμίσεων",
    ],
)
def test_what_may_teach_is_invited(prompt):
    assert may_teach(prompt, REPLY, "add the handler")


@pytest.mark.parametrize("prompt", ["", "commit this", "thanks", "what does this function do?"])
def test_everyday_prompts_are_not(prompt):
    assert not may_teach(prompt, REPLY, "add the handler")
