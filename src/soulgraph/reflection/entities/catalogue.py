from soulgraph.text.catalogue import *  # noqa: F403  # MOVED
