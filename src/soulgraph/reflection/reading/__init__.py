"""Reading: a model (the reader) goes through the conversations and rule files, and code checks what it answers.

    backlog       finds what is unread, and gets the next task from `conversation` or `rule_files`
    comparison    makes the last task, which compares the principles of different projects
    task          what the model is shown, with `instructions` and the `known` items
    operations    the schema of its answer
    applier       checks each operation, and turns the valid ones into findings
    log           stores findings, derives items from them, and undoes them; `forgetting` erases them

There are three routes to the applier: `in_turn`, `by_agent` and `by_backend`.
"""
