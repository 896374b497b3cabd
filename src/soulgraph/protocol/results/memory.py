"""Results of searching, recalling, exploring and forgetting."""

from typing import Literal, NotRequired, TypedDict

from soulgraph.core.items import ItemJson


class Mention(TypedDict):
    """The id and text of a related item."""

    id: str
    text: str


class SearchResult(ItemJson):
    score: float
    excerpt: NotRequired[str]  # for a person. An agent gets the excerpt as `text`
    question: NotRequired[Mention]  # the prompt that it answers
    correction: NotRequired[Mention]  # what the person said next, which may be against it
    is_objection: NotRequired[bool]  # with `correction`: it is known to be against it
    replaced_by: NotRequired[Mention]
    update: NotRequired[Mention]  # what the person later said on the same subject
    invalid_at: NotRequired[str]
    mark: NotRequired[str]  # wrong or mute


class SearchResults(TypedDict):
    results: list[SearchResult]
    notice: NotRequired[str]


class ExplainedCandidate(TypedDict):
    id: str
    project: str | None
    time: str
    excerpt: str
    outcome: str
    chance: float
    cosine: float | None
    coverage: float
    score: float
    steps: dict[str, float]  # what each ranking step added to the score


class Explanation(TypedDict):
    silence: str | None  # why no memory was looked for
    terms: list[str]
    candidates: list[ExplainedCandidate]


class RecallResult(TypedDict):
    context: str
    results: list[ItemJson]
    explanation: NotRequired[Explanation]


class Marked(TypedDict):
    id: str
    mark: str | None


class LogEntry(TypedDict):
    time: str
    event: str  # injected or written
    session: str | None
    items: list[ItemJson]


class ItemPage(ItemJson):
    """An item with a part of its text."""

    until: NotRequired[str]
    replaced_by: NotRequired[Mention]
    next_offset: NotRequired[int]


class FetchResult(TypedDict):
    item: ItemPage
    before: list[ItemPage]
    after: list[ItemPage]
    evidence: list[ItemPage]


class WalkedNode(TypedDict, total=False):
    """A node that a walk of the graph reached. Empty fields are left out."""

    id: str
    kind: str
    text: str
    role: str
    project: str
    time: str
    until: str
    status: str


class EdgeJson(TypedDict):
    source: str
    relation: str
    target: str
    fact: NotRequired[str]
    valid_at: NotRequired[str]
    invalid_at: NotRequired[str]


class WalkResult(TypedDict):
    nodes: list[WalkedNode]
    edges: list[EdgeJson]
    truncated: bool


class GraphPiece(TypedDict):
    """A part of the graph for the web page to draw."""

    nodes: list[dict[str, object]]  # only the page's scripts read them
    edges: list[EdgeJson]
    more: NotRequired[bool]  # the node that was expanded has further neighbours


class ForgetResult(TypedDict):
    removed: bool  # false for a preview
    counts: dict[str, int]  # keyed by the plural of a kind, such as "episodes"
    items: list[ItemJson]  # the first few: principles and decisions before messages
    partly: list[str]  # ids of those items that also rest on episodes that stay, and so may be derived again
    named_projects: list[str]  # projects whose name, folder or remote still holds the forgotten words


class RenewedFiles(TypedDict):
    renewed: list[str]
    edited: list[str]  # files that the person had edited, which were left as they are


class ReplyJson(TypedDict):
    """A `core.events.Reply`."""

    context: str
    notice: str
    decision: Literal["deny", "ask", "allow", "block"] | None
    reason: str
    final: bool
