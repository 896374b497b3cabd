"""A module per table of config.toml. Each defines a pydantic model called `Section`, whose fields all have defaults."""
