"""Reads what a rule names from the front of its words. Each reader returns what it read, and the words left."""

import re
from collections.abc import Callable

from soulgraph.guards import vocabulary as known


def any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


SPACE = "\x1f"  # stands for a space inside backticks, so that code is one word
USE = any_case(
    r"^(?:(?:to )?(?:use|using|run|running|call|calling|invoke|execute|add|adding|leave"
    r"|write|writing|introduce) )?"
)
_FILLER = any_case(r"^(?:(?:the|a|an|bare|plain|raw|new|direct|directly|ever)\s+(?!`?except))+")
_SEPARATOR = any_case(r"^\s*(?:,\s*(?:or|and|nor)\b|,|/|or\b|and\b|nor\b)\s*")
# Words after the thing banned that take nothing away from the ban.
HARMLESS = any_case(
    r"\b(?:here|directly|manually|by hand|ever|again|anymore|anywhere|at all|please|yourself|commands?|files?|folders?"
    r"|director(?:y|ies)|statements?|calls?|comments?|types?|keyword|flags?|branch(?:es)?|under any circumstances"
    r"|(?:in|for) (?:this|the|our) (?:repo|repository|project|codebase|monorepo)|for anything"
    r"|in (?:new |production )?code"
    r"|for (?:package management|packages|dependencies|installs?|installing\b.*|debugging|logging)"
    r"|when committing|to install (?:packages|dependencies|anything))\b|[\s,.]"
)
PATH = re.compile(
    r"[\w.*~@\[\]-]*(?:/[\w.*@\[\]-]*)+|[\w*-]*(?:\.[\w*-]+)*\.[A-Za-z*][\w*-]*|(?:Dockerfile|Makefile|LICENSE)\b"
)


def unquoted(word: str) -> str:
    return word.strip("`").replace(SPACE, " ")


def files_named(word: str) -> list[str]:
    if word.lower() in ("test", "tests"):
        return list(known.TESTS)
    return list(known.LANGUAGES.get(word.lower(), ())) or (path_in(word) or ([], ""))[0]


def is_harmless(rest: str) -> bool:
    return not HARMLESS.sub("", rest)


def series[T](words: str, read: Callable[[str], tuple[list[T], str] | None]) -> tuple[list[T], str]:
    """Reads "a, b or c" from the front. Returns what was read, and the words left."""
    found: list[T] = []
    rest = ahead = words
    while one := read(_FILLER.sub("", ahead)):
        found, rest = found + one[0], one[1]
        if not (separator := _SEPARATOR.match(rest)):
            break
        ahead = USE.sub("", rest[separator.end() :])
    return found, rest


def path_in(words: str) -> tuple[list[str], str] | None:
    for wording, patterns in known.FILES:
        if found := wording.match(words):
            return list(patterns), words[found.end() :]
    word = re.match(r"`[^`]+`|[^\s,]+", words)
    if not word:
        return None
    name, rest = unquoted(word[0]).removeprefix("./"), words[word.end() :]
    if re.match(r" (?:folder|directory|dir)\b", rest) and re.fullmatch(r"[\w./-]+", name):
        return [name.rstrip("/") + "/"], rest
    return ([name], rest) if PATH.fullmatch(name) else None


def deed_in(words: str) -> tuple[list[str], str] | None:
    if re.match(r"`?--no-verify`?", words):
        words = words.replace("`", "", 2)
    for wording, commands in known.DEEDS:
        if (found := wording.match(words)) and not re.match(r"\w| -", words[found.end() :]):
            return list(commands), words[found.end() :]
    return None


def command_in(words: str, *, anything: bool = False) -> tuple[list[str], str] | None:
    """A command in backticks, or a known program with the sub-commands and options that follow it."""
    if quoted := re.match(r"`([^`]+)`", words):
        parts = [
            re.sub(r"^\s*(?:\w+=\S* )+|\s*(?:<[^>]*>|\.\.\.|…)", "", part).strip()
            for part in unquoted(quoted[0]).split("&&")
        ]
        program = parts[0].partition(" ")[0]
        is_script = program.startswith("./") or program.endswith(".sh")
        looks_like_one = re.fullmatch(r"[a-z][\w./-]*(?: .*)?" if anything else r"[a-z][\w: -]* --?[a-z].*", parts[0])
        if program in known.PROGRAMS | known.EVERYDAY_PROGRAMS or is_script or looks_like_one:
            return (parts, words[quoted.end() :]) if anything or len(parts) == 1 else None
        return None
    first = re.match(r"[\w-]+(?![\w-]|\.\w)", words)
    if not first:
        return None
    taken, rest = [first[0].lower()], words[first.end() :]
    while (word := re.match(r" (--?[\w-]+|\.(?!\S)|[\w:]+)", rest)) and (
        word[1][0] in "-." or word[1].partition(":")[0] in known.SUBCOMMANDS
    ):
        taken, rest = [*taken, word[1]], rest[word.end() :]
    is_program = taken[0] in known.PROGRAMS or (taken[0] in known.EVERYDAY_PROGRAMS and len(taken) > 1)
    return ([" ".join(taken)], rest) if is_program else None


def construct_in(words: str) -> tuple[list[tuple[str, tuple[str, ...], bool]], str] | None:
    for wording, expression, files, is_code in known.CONSTRUCTS:
        if found := wording.match(words):
            return [(expression, files, is_code)], words[found.end() :]
    quoted = re.match(r"`([^`]{3,60})`", words)
    if not quoted or "/" in quoted[1].lstrip("/"):
        return None
    code = unquoted(quoted[0]).removesuffix(")") if quoted[1].endswith("()") else unquoted(quoted[0])
    literal = r"\s*".join(re.escape(part) for part in code.split())
    expression = r"\b" * code[0].isalnum() + literal + r"\b" * code[-1].isalnum()
    return [(expression, (), not re.search(r"^(?:#|//|@)|['\"]", code))], words[quoted.end() :]
