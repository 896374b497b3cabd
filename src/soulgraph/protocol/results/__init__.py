"""The results of ops, a module for each topic. `--json` prints them, so a field is never renamed or removed."""
