"""Gets rules obeyed: adopts written rules as principles, reminds the agent of them, and enforces guards.

Parsing a tool call:  parsed_call, shell, powershell, wrappers, commands, exit_status, branches, edits
State on the device:  disk_workspace, session_history
Guards:               judge, enforcing, repository (their states and log), reviewing
Proposing a guard:    propose, vocabulary
Built-in checks:      self_approval, approvals, soul_files
Written rules:        rule_discovery (finds the files), markdown (finds the rules in one), rule_file_sync, adopt
Shared rules:         shared_rules (adopts them), shareable (what `soulgraph share` may write)
Reminders:            triggers, reminders
Stored history:       replay
"""
