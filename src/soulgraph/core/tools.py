"""soulgraph's names for an agent's tools. They are Claude Code's, and every other agent's module translates to them."""

BASH = "Bash"
SHELL_TOOLS = (BASH, "Monitor", "PowerShell")
EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
JUDGED_TOOLS = (*SHELL_TOOLS, *EDITING_TOOLS)  # the tools whose calls guards check
READ = "Read"
PERSONS_TOOLS = ("UserShell", "UserEdit")  # not the agent's: the person ran a command, or changed a file
