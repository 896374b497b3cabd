"""A model reads the conversations and the rule files; code checks what it says.

    backlog       what is unread, and the next task: from `conversation`, `rule_files` or `comparison`
    task          what the model is shown, with `instructions` and the `known` items
    operations    what it answers
    applier       which operations stand, as findings
    log           storing those, deriving the memory from them, and undoing them; `forgetting` erases them

There are three routes to the applier: `in_turn`, `by_agent` and `by_backend`.
"""
