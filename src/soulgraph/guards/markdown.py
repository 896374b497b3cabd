"""Finds the rules in a Markdown file such as CLAUDE.md, and leaves its descriptions, examples and tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

LONGEST_RULE = 300  # characters; of a longer passage only the sentences that instruct are kept
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---[ \t]*\n", re.DOTALL)
# What soulgraph wrote into a file is not the person's to adopt.
_OUR_OWN = re.compile(r"<!--[^>\n]*soulgraph.*?(?:<!--[^>\n]*soulgraph[^>\n]*-->|\Z)", re.DOTALL | re.IGNORECASE)
_OPENING = r"^\W*(?:[^:.`]{1,40}(?::| [—–-]) )?(?:(?:when|before|after|if|for|in|on)\b[^,]{1,90}, )?(?:please )?"
_BINDING = re.compile(
    rf"{_OPENING}(?:always|never|avoid|prefer|do not|don't|ask|make sure|ensure|remember)\b(?!-)"
    r"|(?:[,;:(—–-]|\band|\bso|\bbut) ?(?:always|never|do not|don't|avoid) (?!\w+(?:ed|[^s]s)\b)"
    r"|\b(?:must|should(?:n't)?|forbidden|prohibited|not allowed|mandatory|off[- ]limits)\b"
    r"|^\S+(?: \S+)?, (?:not|never) \S+$|\b(?:user|I|we) (?:prefers?|wants?|never|always)\b"
    r"|不要|必[须須]|禁止|一律|[务務]必|不得|[请請]勿|[总總]是|必ず|しないで|こと。?$"
    r"|\b(?:nunca|siempre|niemals|immer|jamais|toujours)\b",
    re.IGNORECASE,
)
_IMPERATIVE = re.compile(
    rf"{_OPENING}(?:we )?(?:use|keep|write|run|follow|make|add|put|commit|name|update|create|check|document|include"
    r"|leave|treat|stick|split|fix|test|verify|format|place|store|pin|prefix|limit|handle|wrap|validate|read|respond"
    r"|reply|answer|be|start|open|rebase|squash|delete|remove|favou?r|default to|stop|wait|explain|import|log|throw"
    r"|return|define|mock|work)(?= )(?! (?:is|are|of|files?|cases?|suite|format|history|runner|framework)\b)",
    re.IGNORECASE,
)
_HOW_TO = re.compile(
    r"^[^`]{1,50}(?::| [—–-]) `[^`]+`[^`]{0,40}$|^(?:run|use) `[^`]+` to \w+|^`[^`]+`(?::| [—–-]) ", re.I
)
_RULE_HEADING = re.compile(
    r"\b(?:rules?|conventions?|guidelines?|style|standards?|principles?|preferences?|instructions?|practices|policy"
    r"|etiquette|constraints?|important|always|do)\b|[规規][则則范範]",
    re.IGNORECASE,
)
_RULES_ONLY = re.compile(r"\b(?<!business )(?<!game )(?<!lint )rules\W*$", re.IGNORECASE)  # each item below is one
_BAN_HEADING = re.compile(
    r"^\W*(?:(?:you )?(?:must |should )?(?:never|do not|don'?ts?|must not)(?: do)?(?: this| these| the following)?"
    r"|(?:things |what )?(?:to avoid|not to do)|avoid|forbidden(?: \w+)?|prohibited(?: \w+)?)\W*$",
    re.IGNORECASE,
)
_NOT_RULES = re.compile(
    r"^\W*(?:why|how to apply|e\.g|example|see|note that)\b|^\[[^]]+\]\([^)]+\.md\)|^\[[ x]\]", re.I
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?](?= +[A-Z`])|[。！]")


@dataclass(frozen=True, slots=True)
class Document:
    rules: list[tuple[int, str]]  # each with the number of its line
    paths: tuple[str, ...]  # the files that its rules are for; empty for all
    imports: list[str]  # `@path` references, as written


def written_by_others(source: str) -> str:
    """A file with blank lines in place of what soulgraph wrote into it."""
    return _OUR_OWN.sub(_blank, source.removeprefix("\ufeff").replace("\r\n", "\n"))


def read(source: str) -> Document:
    source = written_by_others(source)
    header: dict[str, Any] = {}
    if front := _FRONT_MATTER.match(source):
        header = _header(front[1])
        source = _blank(front) + source[front.end() :]
    tree = SyntaxTreeNode(_PARSER.parse(source))
    rules = {text: line for line, text in reversed(list(_rules(tree, "")))}
    prose = " ".join(re.sub(r"`[^`]*`", "", node.content) for node in tree.walk() if node.type == "inline")
    patterns = header.get("paths") or header.get("globs") or ()
    return Document(
        [] if header.get("type") == "reference" else sorted((line, text) for text, line in rules.items()),
        tuple(_patterns(patterns)),
        re.findall(r"(?<!\S)@([\w~./-]+\.md)\b", prose),
    )


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _header(text: str) -> dict[str, Any]:
    try:
        # People leave `paths: **/*.ts` unquoted, which YAML takes for an alias.
        header = yaml.safe_load(re.sub(r"(?m)^(\w+: +| *- +)(\*.*)$", r'\1"\2"', text))
    except (yaml.YAMLError, ValueError):
        return {}
    return header if isinstance(header, dict) else {}


def _patterns(given: object) -> Iterator[str]:
    listed = re.split(r",(?![^{]*\})", given) if isinstance(given, str) else given if isinstance(given, list) else []
    for pattern in (entry.strip() for entry in listed if isinstance(entry, str)):
        choice = re.search(r"\{([^{}]*)\}", pattern)
        if choice:
            yield from (pattern.replace(choice[0], one.strip(), 1) for one in choice[1].split(","))
        elif pattern:
            yield pattern


def _rules(parent: SyntaxTreeNode, heading: str, lead: str = "") -> Iterator[tuple[int, str]]:
    """`lead` is the line that introduces a list, such as "Never:"."""
    for node in parent.children:
        if node.type == "heading":
            heading = lead = _text(node)
        elif node.type == "paragraph":
            text = _text(node)
            listed = parent.type == "list_item" and node is parent.children[0]
            line = node.map[0] + 1 if node.map else 0
            fence = node.next_sibling
            if text.endswith(":") and fence and fence.type == "fence" and fence.content.strip().count("\n") < 3:
                commands = [re.sub(r"\s*(?<!\S)#.*", "", row).strip() for row in fence.content.splitlines()]
                if re.search(r"(?i)\b(?:before|after)\b", text) and re.search(r"(?i)\brun\b", text):
                    yield line, f"{text[:-1]} " + ", ".join(f"`{command}`" for command in commands if command)
                    continue
            for rule in _instructions(text, lead if listed else None, bool(_RULE_HEADING.search(f"{heading} {lead}"))):
                yield line, rule
            lead = text if text.endswith(":") or _BAN_HEADING.match(text) else heading
        elif node.type in ("bullet_list", "ordered_list", "list_item", "blockquote"):
            yield from _rules(node, heading, lead)


def _text(node: SyntaxTreeNode) -> str:
    text = " ".join(node.children[0].content.split()) if node.children else ""
    text = re.sub(r"(`[^`]*`)|<!--.*?-->|(?<![\w/*])\*\*(?=[^\s/*])|(?<=[^\s/*])\*\*(?![/*])", r"\1", text)
    return text.strip()


def _instructions(text: str, lead: str | None, among_rules: bool) -> list[str]:
    if _NOT_RULES.match(text):
        return []
    crossed_out = text.startswith(("❌", "🚫"))
    text = re.sub(r"^(?:[^\w`\"'(.@/~*#-]+|(?:IMPORTANT|CRITICAL|NOTE|WARNING|Important|Note|Rule): )+", "", text)
    if lead is not None and (crossed_out or _BAN_HEADING.match(lead)) and not _BINDING.match(text):
        word, _, rest = text.partition(" ")
        opening = "Avoid" if word.endswith("ing") or not word.isalpha() else "Never"
        text = f"{opening} {word.lower() if word.istitle() else word} {rest}".strip()
    elif lead and lead.endswith(":") and re.match(r"(?i)(?:before|after|when)\b", lead) and len(lead) < 60:
        text = f"{lead[:-1]}, {text[:1].lower()}{text[1:]}" if _IMPERATIVE.match(text) else text
    sentences = _sentences(text)
    kept = [
        number
        for number, sentence in enumerate(sentences)
        if _BINDING.search(re.sub(r"`[^`]*`", "X", sentence))
        or (re.match(rf"(?i){_OPENING}(?:no|only) ", sentence) and (among_rules or (number == 0 and lead is not None)))
        or (_IMPERATIVE.match(sentence) and not _HOW_TO.match(sentence) and (number == 0 or among_rules))
    ]
    if not kept and lead is not None and _RULES_ONLY.search(lead) and len(text.split()) > 3 and not _HOW_TO.match(text):
        kept = [0]
    if kept and len(text) <= LONGEST_RULE and (lead is not None or len(sentences) <= 2):
        rules = [text]
    else:
        leans = re.compile(r"(?i)^\W*(?:\w+(?:'t)? ){0,3}(?:it|them|this|these|they)\b")
        rules = [" ".join(sentences[n - 1 : n + 1]) if n and leans.match(sentences[n]) else sentences[n] for n in kept]
    # One that ends in a colon says nothing without what follows it.
    return [rule for rule in rules if 6 <= len(rule) <= LONGEST_RULE and not rule.endswith((":", "：", "?"))]


def _sentences(text: str) -> list[str]:
    masked = re.sub(r"`[^`]*`", lambda code: f"`{'x' * (len(code[0]) - 2)}`", text)
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    return [sentence for start, end in zip(ends, ends[1:], strict=False) if (sentence := text[start:end].strip())]
