"""What a command line shows about the exit status of one command in it.

If `pytest && echo ok` succeeds, pytest has passed. If `pytest | tail`, `pytest || true` or `pytest &` succeeds,
nothing is known about it.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from soulgraph.guards.shell import Command, lines_of
from soulgraph.guards.wrappers import SHELLS
from soulgraph.text.bash import syntax_of

# The commands that must have passed for the shell to reach some point, each given by its byte offset in the script.
# None if the shell cannot reach that point.
type Passed = frozenset[int] | None
type Token = Node | list[Node] | str  # a compound statement, the words of a simple command, or an operator

_MAX_DEPTH = 40  # of statements within statements
_MAX_STATEMENTS = 2000
_SEQUENCES = frozenset({"list", "pipeline", "redirected_statement", "negated_command", "heredoc_redirect"})
_OPERATORS = frozenset({"&&", "||", "|", "|&", "&", "!"})
_IGNORED = frozenset(
    {"comment", "file_redirect", "herestring_redirect", "heredoc_start", "heredoc_body", "heredoc_end"}
)
_HIDE_THE_STATUS = frozenset({"find", "setsid", "watch"})  # wrappers that may succeed although their command fails
_PIPEFAIL = re.compile(r"(?<!\S)([-+])\w*o pipefail\b")  # set -euo pipefail
_ERREXIT = re.compile(r"(?<!\S)([-+])(?:[a-z]*e[a-z]*|o errexit)(?!\S)")  # set -eu


def has_passed(command: Command, before: Command | None = None) -> bool:
    """Whether the success of the command's line proves that the command passed.

    With `before`, a later command in the same line, the question is whether reaching that command proves it.
    """
    later = {one.script: one for one in _with_runners(before)}
    for one in _with_runners(command):
        shell = next((runner for runner in _with_runners(one) if runner.script != one.script), None)
        script = _analyse(one.script, shell.words if shell and shell.program in SHELLS else ())
        if one is not command and one.program in _HIDE_THE_STATUS:
            return False
        if one.script in later:
            return one.start in script.passed_at(later[one.script].start)
        if one.start not in (script.on_success or ()):
            return False
    return True


def _with_runners(command: Command | None) -> Iterator[Command]:
    """Yield the command, then the command that starts it, and so on outwards."""
    while command:
        yield command
        command = command.runner


def _either(*ways: Passed) -> Passed:
    """Return the commands that have passed whichever of these paths the shell took."""
    possible = [way for way in ways if way is not None]
    return frozenset.intersection(*possible) if possible else None


@dataclass(frozen=True)
class _Ending:
    """The commands that must have passed if a statement succeeds (`ok`), and if it fails (`failed`)."""

    ok: Passed
    failed: Passed

    @property
    def any(self) -> Passed:
        return _either(self.ok, self.failed)


@dataclass
class _ShellState:
    """The state of one simulated shell: its `set` options and the exit statuses that it has saved."""

    pipefail: bool = False
    errexit: bool = False
    # For `$?` and the variables that hold a status: what has passed if that status is 0.
    statuses: dict[str, Passed] = field(default_factory=dict)
    exited_ok: Passed = None  # what has passed if an `exit` ended this shell with 0

    def set_options(self, words: str) -> None:
        if found := _PIPEFAIL.search(words):
            self.pipefail = found[1] == "-"
        if found := _ERREXIT.search(words):
            self.errexit = found[1] == "-"


@functools.lru_cache(maxsize=256)
def _analyse(source: bytes, shell_words: tuple[str, ...]) -> "_Script":
    return _Script(source, shell_words)


class _Script:
    """Analyses every path through a script. An unknown construct proves nothing about the commands in it."""

    def __init__(self, source: bytes, shell_words: tuple[str, ...]) -> None:
        self._source, self._depth = source, 0
        self._passed_at: dict[int, Passed] = {}
        # Claude Code runs its line in a way that switches `set -e` off, so that counts only in a shell of its own.
        self._has_errexit = bool(shell_words)
        shell = _ShellState()
        shell.set_options(" ".join(word for word in shell_words if not re.search(r"\s", word)))
        self.on_success = self._subshell(syntax_of(source).children, frozenset(), shell).ok

    def passed_at(self, position: int) -> frozenset[int]:
        """Return the commands that must have passed when the shell reaches this byte offset."""
        if position not in self._passed_at:  # within a statement, as in `echo $(git commit)`
            position = max((start for start in self._passed_at if start < position), default=0)
        return self._passed_at.get(position) or frozenset()

    def _subshell(self, nodes: Iterable[Node], passed: Passed, outer: _ShellState) -> _Ending:
        shell = replace(outer, statuses=dict(outer.statuses), exited_ok=None)
        return _Ending(_either(self._block(nodes, passed, shell).ok, shell.exited_ok), passed)

    def _block(self, nodes: Iterable[Node], passed: Passed, shell: _ShellState) -> _Ending:
        """Analyse a sequence of statements."""
        ending = _Ending(passed, None)
        for tokens, separator in _split(self._tokens(nodes), ";", "&"):
            if separator == "&":
                self._chain(tokens, ending.any, _ShellState())
                ending = _Ending(ending.any, None)
                shell.statuses["?"] = ending.ok
            else:
                ending = self._chain(tokens, ending.any, shell)
                if self._has_errexit and shell.errexit and "&&" not in tokens and "!" not in tokens:
                    ending = _Ending(ending.ok, None)
        return ending

    def _chain(self, tokens: list[Token], passed: Passed, shell: _ShellState) -> _Ending:
        """Analyse pipelines that are joined by `&&` and `||`."""
        ending, operator = _Ending(passed, None), "&&"
        for pipeline, following in _split(tokens, "&&", "||"):
            if operator == "&&":
                then = self._pipeline(pipeline, ending.ok, shell)
                ending = _Ending(then.ok, _either(ending.failed, then.failed))
            else:
                then = self._pipeline(pipeline, ending.failed, shell)
                ending = _Ending(_either(ending.ok, then.ok), then.failed)
            shell.statuses["?"] = ending.ok
            operator = following
        return ending

    def _pipeline(self, tokens: list[Token], passed: Passed, shell: _ShellState) -> _Ending:
        stages = [token for token in tokens if not isinstance(token, str)]
        endings = [self._statement(one, passed, shell if len(stages) == 1 else _ShellState()) for one in stages]
        if not endings:
            return _Ending(passed, passed)
        ending = endings[-1]
        shell.statuses["PIPESTATUS[0]"] = endings[0].ok
        if len(endings) > 1 and passed is not None:
            counted = endings if shell.pipefail else endings[-1:]
            ending = _Ending(passed.union(*(one.ok or () for one in counted)), passed)
        return _Ending(ending.failed, ending.ok) if "!" in tokens else ending

    def _statement(self, token: Node | list[Node], passed: Passed, shell: _ShellState) -> _Ending:
        first_node = token[0] if isinstance(token, list) else token
        self._passed_at[first_node.start_byte] = passed
        if passed is None or self._depth > _MAX_DEPTH or len(self._passed_at) > _MAX_STATEMENTS:
            return _Ending(passed, passed)
        if isinstance(token, list):
            return self._command(token, passed, shell)
        self._depth += 1
        ending = self._compound(token, passed, shell)
        self._depth -= 1
        return ending

    def _command(self, parts: list[Node], passed: frozenset[int], shell: _ShellState) -> _Ending:
        name, *arguments = map(self._text, parts)
        if name == "set":
            shell.set_options(" ".join(arguments))
        elif name == "exit":
            status = arguments[0] if arguments else "$?"
            if not status.isdigit() or status == "0":
                shell.exited_ok = _either(shell.exited_ok, shell.statuses.get(_variable(status), passed))
            return _Ending(None, None)
        return _Ending(None if name == "false" else passed | {parts[0].start_byte}, passed)

    def _compound(self, node: Node, passed: Passed, shell: _ShellState) -> _Ending:
        if node.type == "subshell":
            return self._subshell(node.children, passed, shell)
        if node.type == "compound_statement":
            return self._block(node.children, passed, shell)
        if node.type == "if_statement":
            return self._if(node, passed, shell)
        if node.type == "for_statement" and (body := node.child_by_field_name("body")):
            each_round = self._block(body.children, passed, shell).any
            return _Ending(each_round, each_round)
        if node.type == "variable_assignment" and (value := node.child_by_field_name("value")):
            name = self._text(node.children[0])
            shell.statuses[name] = shell.statuses.get(_variable(self._text(value)), passed)
            inner = value.named_children[-1] if value.type == "string" and value.named_children else value
            if inner.type == "command_substitution":  # out=$(pytest)
                return self._subshell(inner.children, passed, shell)
        return _Ending(passed, passed)

    def _if(self, node: Node, passed: Passed, shell: _ShellState) -> _Ending:
        clauses = [child for child in node.children if child.type in ("elif_clause", "else_clause")]
        endings = []
        first_branch = [child for child in node.children if child not in clauses]
        for nodes in [first_branch, *(one.children for one in clauses)]:
            then = next((position for position, child in enumerate(nodes) if child.type == "then"), 0)
            condition = self._block(nodes[:then], passed, replace(shell, errexit=False))
            endings.append(self._block(nodes[then:], condition.ok, shell))
            passed = condition.failed
        return _Ending(_either(passed, *(one.ok for one in endings)), _either(*(one.failed for one in endings)))

    def _tokens(self, nodes: Iterable[Node]) -> Iterator[Token]:
        """Flatten statements into tokens, because the grammar groups `a && b 2>&1 | c` differently from the shell."""
        for statement in nodes:
            if statement.type == "&":
                yield "&"
            elif statement.is_named:
                yield ";"
            stack = [statement] if statement.is_named else []
            while stack:
                node = stack.pop()
                if node.type in _SEQUENCES:
                    stack += reversed(node.children)
                elif node.type == "command":
                    first, *others = lines_of(node, self._source)
                    yield first
                    for line in others:
                        yield from (";", line)
                elif node.type in _OPERATORS:
                    yield node.type
                elif node.is_named and node.type not in _IGNORED:
                    yield node

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


def _variable(word: str) -> str:
    """Return the name of the variable in a word: `code` for `"${code}"`, and an empty string if it has none."""
    return word.strip('"${}') if "$" in word else ""


def _split(tokens: Iterable[Token], *separators: str) -> Iterator[tuple[list[Token], str]]:
    """Split tokens at the separators, and yield each non-empty group with the separator that follows it."""
    group: list[Token] = []
    for token in (*tokens, separators[0]):
        if isinstance(token, str) and token in separators:
            if group:
                yield group, token
            group = []
        elif token:
            group.append(token)
