"""The nightly look back at a day. `notes` reads the day, `digest` fits it on a page, and `insights` stores it."""
