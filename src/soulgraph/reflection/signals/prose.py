"""The sentences of a prompt that a person typed, without the logs, code and quotations pasted around them."""

import re

# People say what they want at the start or the end of a long prompt, and the cost of reading one stays bounded.
HEAD, TAIL = 3000, 1000

CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_FENCE = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)
_TAGGED = re.compile(r"<([a-z][\w-]{2,30})(?: [^<>]{0,200})?>[^<]*(?:<(?!/\1>)[^<]*){0,40}</\1>", re.DOTALL)
_MACHINE_LINE = re.compile(
    r"""^(?:\s{4,}|\t|\s*(?:
        [>❯❮$│┃⎿●|{}]              # a quotation, a shell prompt, a table, JSON
        |\[[^\]\n]{1,40}\](?:\s|$)(?<!\d\]\s)  # [lint:go] ...
        |\S+@\S+.{0,60}[$%\#]\s     # user@host dir %
        |\d{2,4}[-/:]\d\d[-/:]\d\d  # a timestamp
        |(?:WARN(?:ING)?|ERROR|INFO|DEBUG|FATAL|FAIL(?:ED)?|Traceback|npm\ ERR|[Ee]rror:|fatal:|warning:|hint:|panic:)
        |\S+\.\w{1,4}:\d+           # file.go:12
        |[-=_]{3,}
        |\S+\ on\ .*(?:\[[^\]]*\]|\ via\ )  # a shell's status line
        |ok\s+\S+/\S+\s
    ))""",
    re.VERBOSE,
)
_SYMBOL = re.compile(r"[{}\[\]=|\\<>;$_/:\d]")
_SENTENCE_END = re.compile(
    r"(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<! vs\.)(?<=[.!?])\s+|(?<=\w\.\.)(?=\w)|(?<=[。！？])|\n+"
)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_HEADING = re.compile(r"^(?:#{1,4} \S|\*\*[^*\n]{2,60}\*\*:?\s*$|[A-Z][\w ]{2,40}:\s*$)", re.MULTILINE)


def _is_machine(line: str) -> bool:
    if _MACHINE_LINE.match(line):
        return True
    return len(line) > 25 and len(_SYMBOL.findall(line)) > 0.22 * len(line)


def prose(text: str) -> str:
    """The lines that read as a person's own."""
    text = _TAGGED.sub("\n", _FENCE.sub("\n", text[:20_000]))
    if len(text) > HEAD + TAIL:
        text = text[:HEAD] + "\n" + text[-TAIL:].partition("\n")[2]
    lines = (line.rstrip("\\ ") for line in text.replace("’", "'").split("\n"))
    return "\n".join(line for line in lines if line.strip() and not _is_machine(line))


def sentences(text: str) -> list[str]:
    parts = (
        _BULLET.sub("", part).strip()
        for line in text.split("\n")
        for part in _SENTENCE_END.split(_BULLET.sub("", line))
    )
    return [part for part in parts if part]


def is_document(text: str) -> bool:
    """Whether a prompt is laid out like a ticket, plan or report, whose orders hold for that task alone."""
    bullets = sum(bool(_BULLET.match(line)) for line in text.split("\n"))
    headings = len(_HEADING.findall(text))
    return headings >= 2 or (headings == 1 and bullets >= 5) or len(text) > 2500


def length(text: str) -> int:
    """In words, counting two Chinese or Japanese characters as one."""
    return len(CJK.sub(" ", text).split()) + len(CJK.findall(text)) // 2
