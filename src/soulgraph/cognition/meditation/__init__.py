"""The nightly look back at a day. `notes` reads it, `digest` fits it on a page, and `record` stores the insight."""
