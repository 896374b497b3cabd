"""What features add to `init`, a module each. A module may define, all taking the `Setup`:

- `configure`: runs once the person has agreed, before history is imported.
- `summarize`: runs at the end, and prints what was found. It may make offers that depend on the history.
- `remove`: runs in `uninstall`.

It may also define `OPTIONS`, a list of `click.Option` for `init`, whose values arrive in `Setup.options`.
"""
