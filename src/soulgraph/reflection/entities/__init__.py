"""Entities: the files, packages, commands, services, errors and concepts that episodes mention."""
