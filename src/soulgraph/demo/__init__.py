"""`soulgraph demo`: an invented history, run through the real code in a throw-away home."""
