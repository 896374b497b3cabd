"""A module per topic. Each defines `register(server, call)`, which adds its tools."""
