"""Finds the rules in a Markdown file such as CLAUDE.md, and skips its descriptions, examples and tables."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bracex
import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.front_matter import front_matter_plugin

from soulgraph.teams import block
from soulgraph.text.clipping import one_line
from soulgraph.text.phrases import pattern
from soulgraph.text.sentences import CODE_SPAN, sentences

LONGEST_RULE = 300  # characters; of a longer passage only the sentences that instruct are kept
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline").use(front_matter_plugin)
_ODD_SPACE = re.compile(r"[\u00a0\u2000-\u200a\u202f\u3000]")  # such as the no-break space of a word processor
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)  # "<!-- note -->"
_IMPORT = re.compile(r"(?<!\S)[*_]*@((?:\\ |[^\s#*])+)")  # @docs/style\ guide.md, or **@README**
_PUNCTUATION = re.compile(r"(?<=\.md)[.,;:!?)]+$")  # See @style.md.
# What soulgraph itself wrote into a file is never adopted as a rule.
# "<!-- soulgraph:begin -->…<!-- soulgraph:end -->"
_OUR_OWN = re.compile(r"<!--[^>\n]*soulgraph.*?(?:<!--[^>\n]*soulgraph[^>\n]*-->|\Z)", re.DOTALL | re.IGNORECASE)
# "Tests: when in doubt, please "
_OPENING = r"^\W*(?:[^:.`]{1,40}(?::| [—–-]) )?(?:(?:when|before|after|if|for|in|on)\b[^,]{1,90}, )?(?:please )?"
_BINDING = pattern(  # "Never edit dist/"
    rf"{_OPENING}(?:always|never|avoid|prefer|do not|don't|ask|make sure|ensure|remember)\b(?!-)"
    r"|(?:[,;:(—–-]|\band|\bso|\bbut) ?(?:always|never|do not|don't|avoid) (?!\w+(?:ed|[^s]s)\b)"
    r"|\b(?:must|should(?:n't)?|forbidden|prohibited|not allowed|mandatory|off[- ]limits)\b"
    r"|^\S+(?: \S+)?, (?:not|never) \S+$|\b(?:user|I|we) (?:prefers?|wants?|never|always)\b"
    r"|不要|必[须須]|禁止|一律|[务務]必|不得|[请請]勿|[总總]是|必ず|しないで|こと。?$"
    r"|\b(?:nunca|siempre|niemals|immer|jamais|toujours)\b"
)
_IMPERATIVE = pattern(  # "Keep functions short"
    rf"{_OPENING}(?:we )?(?:use|keep|write|run|follow|make|add|put|commit|name|update|create|check|document|include"
    r"|leave|treat|stick|split|fix|test|verify|format|place|store|pin|prefix|limit|handle|wrap|validate|read|respond"
    r"|reply|answer|be|start|open|rebase|squash|delete|remove|favou?r|default to|stop|wait|explain|import|log|throw"
    r"|return|define|mock|work)(?= )(?! (?:is|are|of|files?|cases?|suite|format|history|runner|framework)\b)"
)
_HOW_TO = pattern(  # "Run `make` to build it"
    r"^[^`]{1,50}(?::| [—–-]) `[^`]+`[^`]{0,40}$|^(?:run|use) `[^`]+` to \w+|^`[^`]+`(?::| [—–-]) "
)
_RULE_HEADING = pattern(  # "Code style"
    r"\b(?:rules?|conventions?|guidelines?|style|standards?|principles?|preferences?|instructions?|practices|policy"
    r"|etiquette|constraints?|important|always|do)\b|[规規][则則范範]"
)
_RULES_ONLY = pattern(r"\b(?<!business )(?<!game )(?<!lint )rules\W*$")  # "Team rules"
_BAN_HEADING = pattern(  # "Things to avoid"
    r"^\W*(?:(?:you )?(?:must |should )?(?:never|do not|don'?ts?|must not)(?: do)?(?: this| these| the following)?"
    r"|(?:things |what )?(?:to avoid|not to do)|avoid|forbidden(?: \w+)?|prohibited(?: \w+)?)\W*$"
)
_NOT_RULES = pattern(  # "See the wiki"
    r"^\W*(?:why|how to apply|e\.g|example|see|note that)\b|^\[[^]]+\]\([^)]+\.md\)|^\[[ x]\]"
)
_LABEL = re.compile(r"^(?:[^\w`\"'(.@/~*#-]+|(?:IMPORTANT|CRITICAL|NOTE|WARNING|Important|Note|Rule): )+")  # "NOTE: "
_RESTRICTION = pattern(rf"{_OPENING}(?:no|only) ")  # "No default exports"
_REFERS_BACK = pattern(r"\W*(?:\w+(?:'t)? ){0,3}(?:it|them|this|these|they)\b")  # "Never edit it"
# Comments, and the marks of "**bold**" but not of "src/**". The group keeps inline code as it is.
_MARKUP = re.compile(r"(`[^`]*`)|<!--.*?-->|(?<![\w/*])\*\*(?=[^\s/*])|(?<=[^\s/*])\*\*(?![/*])")


@dataclass(frozen=True, slots=True)
class Document:
    rules: list[tuple[int, str]]  # each with the number of its line
    paths: tuple[str, ...]  # the files that its rules are for; empty for all
    imports: list[str]  # `@path` references, as written


def written_by_others(source: str) -> str:
    """Return the text with blank lines in place of what soulgraph wrote into it."""
    return _OUR_OWN.sub(_blank, block.blanked(source.removeprefix("\ufeff").replace("\r\n", "\n")))


def without_comments(source: str) -> str:
    """Blank the comments that stand on their own lines, which Claude Code does not show the agent."""
    lines = source.split("\n")
    for token in _PARSER.parse(source):
        if token.type == "html_block" and token.level == 0 and token.map and token.content.lstrip().startswith("<!--"):
            block = slice(*token.map)
            lines[block] = _COMMENT.sub(_blank, "\n".join(lines[block])).split("\n")
    return "\n".join(lines)


def read(source: str) -> Document:
    tree = SyntaxTreeNode(_PARSER.parse(_ODD_SPACE.sub(" ", written_by_others(source))))
    header = _header("".join(node.content for node in tree.children if node.type == "front_matter"))
    rules = {text: line for line, text in reversed(list(_rules(tree, "")))}
    prose = " ".join(re.sub(r"`[^`]*`|<!--.*?-->", "", node.content) for node in tree.walk() if node.type == "inline")
    # `globs` and `alwaysApply` are Cursor's. With neither of them nor a description, it loads a file only when asked.
    globs = None if header.get("alwaysApply") is True else header.get("globs")
    paths = tuple(_patterns(header.get("paths") or header.get("applyTo") or globs))  # `applyTo` is Copilot's
    is_manual = header.get("alwaysApply") is False and not paths and not header.get("description")
    return Document(
        [] if header.get("type") == "reference" or is_manual else sorted((line, text) for text, line in rules.items()),
        () if "**" in paths else paths,
        [_PUNCTUATION.sub("", name.replace("\\ ", " ")) for name in _IMPORT.findall(prose)],
    )


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _header(text: str) -> dict[str, Any]:
    """Parse front matter one entry at a time, since much of it is not quite YAML: `paths: **/*.ts`, `title: a: b`."""
    header: dict[str, Any] = {}
    for entry in re.split(r"\n(?=[\w\"'])", textwrap.dedent(text)):  # before each "name:"
        name, _, value = entry.partition(":")
        header[name.strip()] = _as_typed(value)
        with suppress(yaml.YAMLError, ValueError, TypeError, RecursionError):
            header |= yaml.safe_load(entry)
    return header


def _as_typed(value: str) -> str:
    """Return a value that is not valid YAML as plain text, with a list's items joined by commas."""
    items = (line.strip().removeprefix("- ") for line in re.sub(r"\s#.*", "", value).splitlines())
    joined = ",".join(items).strip(",")
    return joined[1:-1] if joined.startswith("[") and joined.endswith("]") else joined


def _patterns(given: object) -> Iterator[str]:
    for entry in given if isinstance(given, list) else [given]:
        for glob in re.split(r",(?![^{]*\})", entry) if isinstance(entry, str) else ():  # src/**, *.{ts,tsx}
            with suppress(bracex.ExpansionLimitException):
                yield from filter(None, bracex.expand(glob.replace(", ", ",").strip(" '\""), keep_escapes=True))


def _rules(parent: SyntaxTreeNode, heading: str, lead: str = "") -> Iterator[tuple[int, str]]:
    """Yield the rules below a node, with their line numbers. `lead` introduces the current list, as "Never:" does."""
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
    return _MARKUP.sub(r"\1", one_line(node.children[0].content)).strip() if node.children else ""


def _instructions(text: str, lead: str | None, among_rules: bool) -> list[str]:
    """Return the rules in a paragraph. Only a list item has a `lead`. `among_rules`: its heading announces rules."""
    if _NOT_RULES.match(text):
        return []
    crossed_out = text.startswith(("❌", "🚫"))
    text = _LABEL.sub("", text)
    if lead is not None and (crossed_out or _BAN_HEADING.match(lead)) and not _BINDING.match(text):
        word, _, rest = text.partition(" ")
        opening = "Avoid" if word.endswith("ing") or not word.isalpha() else "Never"
        text = f"{opening} {word.lower() if word.istitle() else word} {rest}".strip()
    elif lead and lead.endswith(":") and re.match(r"(?i)(?:before|after|when)\b", lead) and len(lead) < 60:
        text = f"{lead[:-1]}, {text[:1].lower()}{text[1:]}" if _IMPERATIVE.match(text) else text
    parts = sentences(text)
    kept = [
        number
        for number, sentence in enumerate(parts)
        if _BINDING.search(CODE_SPAN.sub("X", sentence))
        or (_RESTRICTION.match(sentence) and (among_rules or (number == 0 and lead is not None)))
        or (_IMPERATIVE.match(sentence) and not _HOW_TO.match(sentence) and (number == 0 or among_rules))
    ]
    if not kept and lead is not None and _RULES_ONLY.search(lead) and len(text.split()) > 3 and not _HOW_TO.match(text):
        kept = [0]
    if kept and len(text) <= LONGEST_RULE and (lead is not None or len(parts) <= 2):
        rules = [text]
    else:
        rules = [" ".join(parts[n - 1 : n + 1]) if n and _REFERS_BACK.match(parts[n]) else parts[n] for n in kept]
    # One that ends in a colon says nothing without what follows it.
    return [rule for rule in rules if 6 <= len(rule) <= LONGEST_RULE and not rule.endswith((":", "：", "?"))]
