"""The style of the person's pull request comments."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, tzinfo

from pydantic import BaseModel

from soulgraph.ingest.redact import redact
from soulgraph.profile.history import ranked
from soulgraph.profile.metrics import median
from soulgraph.profile.quotes import LENGTH, READABLE_WORDS, SHOWN
from soulgraph.profile.report_types import ProfileQuote, Reviews
from soulgraph.text.clipping import one_line
from soulgraph.text.phrases import phrases
from soulgraph.text.sentences import prose, word_count

_TRAITS = {
    "asks a question": phrases("", r"[?？](?:\s|$)"),
    "shows code": phrases("", "```"),
    "softens": phrases(r"maybe|perhaps|i think|i wonder|could we|might|wdyt|consider"),
    "insists": phrases(r"must|needs? to|has to|blocking|do not|don't"),
    "marks a nit": phrases(r"nit|nitpick|minor|optional"),
    "praises or thanks": phrases(r"thanks|thank you|nice|great|lgtm|looks good|love"),
    "mentions tests": phrases(r"tests?|coverage"),
}


class Comment(BaseModel):
    text: str
    url: str
    time: datetime


def style(comments: Sequence[Comment], zone: tzinfo) -> Reviews:
    newest = sorted(comments, key=lambda comment: comment.time, reverse=True)
    texts = [redact(comment.text[:20_000]) for comment in newest]
    own = [prose(text) for text in texts]
    traits = Counter(name for text in texts for name, pattern in _TRAITS.items() if pattern.search(text.lower()))
    examples = [
        ProfileQuote(id=comment.url, text=one_line(words, LENGTH), day=comment.time.astimezone(zone).date().isoformat())
        for comment, words in zip(newest, own, strict=True)
        if word_count(words) in READABLE_WORDS
    ]
    words = median([word_count(words) for words in own])
    return Reviews(comments=len(comments), median_words=words, traits=ranked(traits), examples=examples[:SHOWN])
