"""Everything that the graph stores as an item, with a class for each kind.

The fields that a class adds to `Item` are stored together as JSON, in the node's `data` (see `graph.nodes`). A new
field needs a default, which items that were stored earlier then get.
"""

from soulgraph.core.items.base import Episode, Item, ItemJson, Read, only
from soulgraph.core.items.insights import Author, Handoff, Meditation, PathStep, Seed, SeedStatus, WrittenItem
from soulgraph.core.items.knowledge import Decision, Fact
from soulgraph.core.items.principles import (
    EXPIRED,
    LIVE,
    Details,
    FrameworkEvidence,
    Origin,
    Pattern,
    Principle,
    PrincipleJson,
    PrincipleScope,
    PrincipleVersion,
    Status,
    Trial,
    WordedBy,
    WrittenIn,
)
from soulgraph.core.items.signals import (
    CorrectionJson,
    CorrectionMark,
    CorrectionSignal,
    EditSignal,
    RecordSignal,
    Rewording,
    Signal,
    SignalJson,
    SignalType,
    StateVerdict,
    Step,
    Verdict,
    VerdictAction,
)

__all__ = [
    "Author",
    "CorrectionJson",
    "CorrectionMark",
    "CorrectionSignal",
    "Decision",
    "Details",
    "EXPIRED",
    "EditSignal",
    "Episode",
    "Fact",
    "FrameworkEvidence",
    "Handoff",
    "Item",
    "ItemJson",
    "LIVE",
    "Meditation",
    "Origin",
    "PathStep",
    "Pattern",
    "Principle",
    "PrincipleJson",
    "PrincipleScope",
    "PrincipleVersion",
    "Read",
    "RecordSignal",
    "Rewording",
    "Seed",
    "SeedStatus",
    "Signal",
    "SignalJson",
    "SignalType",
    "StateVerdict",
    "Status",
    "Step",
    "Trial",
    "Verdict",
    "VerdictAction",
    "WordedBy",
    "WrittenIn",
    "WrittenItem",
    "only",
]
