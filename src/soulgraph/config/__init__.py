"""The settings in config.toml: their definitions, loading and saving."""
