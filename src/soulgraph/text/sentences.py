"""Prose and its sentences: what someone wrote, without the code, logs and quotations pasted around it."""

import re

from soulgraph.text.clipping import ends, one_line

CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")  # "字", "の", "한"
CODE_SPAN = re.compile(r"`[^`]*`")  # "`npm test`"
_FENCE = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)  # "```sh\nls\n```"
# "<stdout>ok</stdout>"
_TAGGED = re.compile(r"<([a-z][\w-]{2,30})(?: [^<>]{0,200})?>[^<]*(?:<(?!/\1>)[^<]*){0,40}</\1>", re.DOTALL)
_MACHINE_LINE = re.compile(
    r"""^(?:\s{4,}|\t|\s*(?:
        [>❯❮$│┃⎿●|{}]              # a quotation, a shell prompt, a table, JSON
        |\[[^\]\n]{1,40}\](?:\s|$)(?<!\d\]\s)  # [lint:go] ...
        |\S+@\S+.{0,60}[$%\#]\s     # user@host dir %
        |\d{2,4}[-/:]\d\d[-/:]\d\d  # a timestamp
        |(?:WARN(?:ING)?|ERROR|INFO|DEBUG|FATAL|FAIL(?:ED)?|Traceback|npm\ ERR|[Ee]rror:|fatal:|warning:|hint:|panic:)
        |\S+\.\w{1,4}:\d+           # file.go:12
        |[-=_─]{3,}
        |\S+\ on\ .*(?:\[[^\]]*\]|\ via\ )  # a shell's status line
        |ok\s+\S+/\S+\s
    ))""",
    re.VERBOSE,
)
_SYMBOL = re.compile(r"[{}\[\]=|\\<>;$_/:\d]")  # most of "x[0]={}"
# The space in "Done. Next". The first branch matches inline code, so that nothing inside it ends a sentence.
_SENTENCE_END = re.compile(
    r"(?P<code>`[^`]{1,200}`)|(?<=[.!?。！？])"
    r"(?:(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!\bvs\.)(?<=[.!?])\s+|(?<=\w\.\.)(?=\w)|(?<=[。！？]))"
)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])(?:\s+|$)")  # "- ", "2) "
_HEADING = re.compile(r"^(?:#{1,4} \S|\*\*[^*\n]{2,60}\*\*:?\s*$|[A-Z][\w ]{2,40}:\s*$)", re.MULTILINE)  # "Steps:"
_MARKUP = re.compile(r"\*\*|__(?=\s|$)|^\s*(?:[-*•]|#{1,6})\s+|\\$")  # "**", "## "


def prose(text: str, head: int = 3000, tail: int = 1000) -> str:
    """The lines that read as the writer's own. Of a long text, those in its first `head` and last `tail` characters."""
    text = _TAGGED.sub("\n", _FENCE.sub("\n", ends(text, 20_000, tail, "\n")))
    if len(text) > head + tail:
        text = text[:head] + "\n" + text[len(text) - tail :].partition("\n")[2]
    lines = (line.rstrip("\\ ") for line in text.replace("’", "'").split("\n"))
    return "\n".join(line for line in lines if line.strip() and not _is_machine(line))


def _is_machine(line: str) -> bool:
    return bool(_MACHINE_LINE.match(line)) or (len(line) > 25 and len(_SYMBOL.findall(line)) > 0.22 * len(line))


def sentences(text: str) -> list[str]:
    """The sentences of a text, without their bullets. The end of a line also ends a sentence."""
    parts = []
    for line in text.split("\n"):
        start = 0
        for end in _SENTENCE_END.finditer(line):
            if not end["code"]:
                parts.append(line[start : end.start()])
                start = end.end()
        parts.append(line[start:])
    return [sentence for part in parts if (sentence := _BULLET.sub("", part).strip())]


def plain(text: str) -> str:
    """The text on one line, without Markdown's emphasis, bullet or heading mark."""
    return one_line(_MARKUP.sub("", text).replace("’", "'"))


def has_question_mark(sentence: str) -> bool:
    return sentence.rstrip().rstrip(" !)\"'*").endswith(("?", "？"))


def is_document(text: str) -> bool:
    """Whether a prompt is laid out like a ticket, plan or report, whose orders hold for that task alone."""
    bullets = sum(bool(_BULLET.match(line)) for line in text.split("\n"))
    headings = len(_HEADING.findall(text))
    return headings >= 2 or (headings == 1 and bullets >= 5) or len(text) > 2500


def word_count(text: str) -> int:
    """Two Chinese, Japanese or Korean characters count as one word."""
    if text.isascii():
        return len(text.split())
    return len(CJK.sub(" ", text).split()) + len(CJK.findall(text)) // 2
