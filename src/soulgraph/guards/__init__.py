"""Rules that get obeyed: written rules adopted as principles, reminders at the right moment, guards, and replay.

Reading a tool call:  shell, wrappers, commands, branches, edits, call
Guards:               form (what one says), propose (from a rule's words), judge, book (their states and log), consent
Written rules:        markdown (finds rules in a text), files (finds the texts on this device), adopt
Reminders:            triggers, reminders
History:              replay
"""
