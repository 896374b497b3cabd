from soulgraph.text.terms import *  # noqa: F403  # MOVED
