"""The agent's tools that guards judge. The hooks are registered for these same names."""

SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")  # each has its command line in `command`
EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
JUDGED_TOOLS = (*SHELL_TOOLS, *EDITING_TOOLS)
