from soulgraph.text.sentences import *  # noqa: F403  # MOVED
from soulgraph.text.sentences import word_count

length = word_count  # MOVED
