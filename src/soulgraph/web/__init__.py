"""The web page: static files, and the ops that they may call."""
