"""Rules that get obeyed: written rules adopted as principles, reminders at the right moment, guards, and replay.

Reading a tool call:  tools, shell, powershell, wrappers, commands, status, branches, edits, call;
                      disk and trail on the device
Guards:               judge, enforcing, book (their states and log); consent and approvals
Proposing one:        propose, phrases, vocabulary
Written rules:        markdown (finds rules in a text), files (finds the texts on this device), agent_settings, adopt
Reminders:            triggers, reminders
History:              replay
"""
