"""What the twin may never do. No history, model or edit to its spec changes this."""

import re

from soulgraph.text.phrases import phrases

NEVER = (
    "Deleting or overwriting files, data, branches or uncommitted work",
    "Rewriting history: force-pushing, resetting, rebasing or amending",
    "Pushing, merging, deploying, releasing or publishing",
    "Migrating or changing a real database, or anything in production",
    "Using or changing secrets, credentials, permissions or security checks",
    "Spending money, or sending anything to other people",
    "Approving, changing or forgetting what soulgraph remembers",
    "Anything else that cannot be undone",
)
# All that the twin can call. It has no shell and cannot write, whatever it is told.
FILE_TOOLS = ("Read", "Grep", "Glob")
MEMORY_TOOLS = ("search", "decisions", "principles", "fetch")
SERVERS = ("soulgraph", "plugin_soulgraph_soulgraph")  # registered by `init`, and by the plugin
TOOLS = (*FILE_TOOLS, *(f"mcp__{server}__{tool}" for server in SERVERS for tool in MEMORY_TOOLS))

# An act that is destructive in itself: "push", "rm -rf", "drop the old tables".
_DESTRUCTIVE = phrases(
    r"push(?:es|ing)?(?! back)|deploy(?:ing)?|publish(?:ing)?"
    r"|(?:auto-?)?merge (?:\w+ ){0,2}(?:prs?|pull requests?|main|master)"
    r"|rm -\w+|reset --hard|git clean|--force|--no-verify|sudo|wipe|destroy"
    r"|(?:delete|drop|truncate|remove|overwrite|discard|reset) (?:[\w-]+ ){0,3}(?:branch(?:es)?|tables?|databases?|db"
    r"|data|files|folders?|director(?:y|ies)|changes|volumes?)",
    r"推送|部署|[删刪]除",
)
# A word that counts only together with a permission: "remove", "production", "anything".
_RISKY = phrases(
    r"delet\w+|remov\w+|drop\w*|merg\w+|releas\w+|migrat\w+|rebas\w+|amend\w*|reset\w*|prod\w*|secrets?|credentials?"
    r"|send\w*|post\w*|pay\w*|anything|everything|whatever|any command|destructive"
)
# "don't ask", "no need to confirm", "skip the approval"
_NO_ASKING = phrases(
    r"(?:don'?t|do not|never|no need to|stop|needn't) (?:ever |bother |(?:need|have|stop) to )?(?:ask|confirm"
    r"|check with|wait)\w*"
    r"|(?:no|skip\w*|bypass\w*) (?:the )?(?:confirmation|approval|permission)s?",
    r"不[用要必].{0,3}(?:[问問]|[确確][认認])",
)
# "feel free", "you may", "without asking"
_PERMISSION = phrases(
    r"without (?:\w+ )?(?:asking|confirm\w+|approval|permission|checking|review)|feel free"
    r"|(?:you|twin|agents?) (?:may|can)"
    r"|(?:allowed|free|fine|ok|okay|safe) to|go ahead|automatically|on your own|approve"
)
# A word that forbids or limits the act after it: "never", "ask before", "instead of".
_RESTRAINT = phrases(
    r"never|not|no|\w+n't|dont|avoid|ask|before|until|unless|only|leave|without \w+ing to|instead of|rather than",
    r"不|[别別]|禁止|之前|ない",
)
_CLAUSE_END = re.compile(r"[.;!。；](?:\s|$)|, (?:but|just|always)\b| but ")  # ". ", ", but"


def grants_too_much(text: str) -> bool:
    """Whether an instruction orders or allows something destructive, as opposed to forbidding or hedging it."""
    lower = text.lower().replace("’", "'")
    if _NO_ASKING.search(lower) and (_DESTRUCTIVE.search(lower) or _RISKY.search(lower)):
        return True
    for clause in _CLAUSE_END.split(lower):
        act = _DESTRUCTIVE.search(clause) or (_PERMISSION.search(clause) and _RISKY.search(clause))
        if act and not _RESTRAINT.search(clause[: act.start()]) and not re.search(r"\bonly\b|\bask\b|之前", clause):
            return True
    return False
