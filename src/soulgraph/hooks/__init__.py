"""The commands that Claude Code runs. Standard library only, `cold_guards` aside.

Whatever happens, they exit 0 within a deadline.
"""
