"""What `init` and `uninstall` do besides registering with Claude Code. Each step takes the `Setup`."""

from soulgraph.install.extras import clients, profile, recall, soul, status_line, written_rules

OPTIONS = [*clients.OPTIONS, *recall.OPTIONS, *soul.OPTIONS]  # of `init`. Their values arrive in `Setup.options`

BEFORE_IMPORT = [clients.configure, soul.configure]  # once the person has agreed
AFTER_IMPORT = [clients.summarize, recall.summarize, written_rules.summarize]  # they print what was found
ON_UNINSTALL = [clients.remove, profile.remove, status_line.remove]
