"""Rules that a team keeps in its repository. Everything here works on one checkout, and needs no store.

The files:           rule_format (one file), rule_folder (all of them), block (their list in AGENTS.md and CLAUDE.md)
`soulgraph share`:   sharing
`soulgraph check`:   diffs, checking
Adopting the rules:  sending, and `guards.shared_rules` in the store
"""

FOLDER = ".soulgraph-rules"  # not `.soulgraph`, which is soulgraph's home if a repository lies in the home folder
