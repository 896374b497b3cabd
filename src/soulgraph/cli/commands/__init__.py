"""A module per command, named after it (less a trailing underscore). Each defines `command`."""
