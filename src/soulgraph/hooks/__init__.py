"""The commands that Claude Code runs. Standard library only; whatever happens, they exit 0 within a deadline."""
