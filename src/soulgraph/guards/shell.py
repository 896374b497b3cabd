"""Reads a shell command line into the simple commands that it would run. Nothing here runs anything."""

import posixpath
import re
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from soulgraph.guards.wrappers import Words, program_of, script_of, wrapped
from soulgraph.text.bash import syntax_of

MAX_BYTES = 200_000  # a longer line is read up to here
_MAX_NESTING = 8  # of wrappers, and of scripts inside scripts
_MAX_VALUE = 4096  # `a=$a$a` doubles a variable each time
_OWN_SHELL = frozenset({"subshell", "command_substitution", "process_substitution"})
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
_PROJECT_ROOT = re.compile(
    r"\$\(git rev-parse --show-toplevel\)|\$\{?(CLAUDE_PROJECT_DIR|PWD)\}?"
)  # near enough to here
_BARE_NEWLINE = re.compile(rb"(?<!\\)\n")


@dataclass(frozen=True, slots=True)
class Command:
    """One program and its arguments, without quotes. What only running could tell (`$(date)`) stays as written."""

    words: Words
    cwd: str | None  # None after a `cd` to somewhere unknown
    stdin: str | None = None  # literal text that it is fed
    outputs: Words = ()  # files that its output is sent to
    runner: "Command | None" = None  # the command that starts it, as `sudo x` starts `x`
    script: bytes = field(default=b"", repr=False)  # the line, or the script within it, where it is written
    start: int = 0  # its position there

    @property
    def program(self) -> str:
        return program_of(self.words)

    @property
    def printed(self) -> str | None:
        """What it prints, where the command line spells that out."""
        if self.program in ("echo", "printf"):
            return " ".join(word for word in self.words[1:] if word not in ("-e", "-n")).replace("\\n", "\n")
        return self.stdin if self.program == "tee" or self.words in (("cat",), ("cat", "-")) else None


def parse(line: str, cwd: str | None = None, home: str | None = None) -> list[Command]:
    """Every command in the line, in order, each followed by those it starts. Reading ends at a syntax error."""
    found: list[Command] = []
    _Reader(line, found, None, 0).read(_Shell(cwd, {"HOME": home} if home else {}))
    return found


def lines_of(command: Node, source: bytes) -> list[list[Node]]:
    """A command's words, line by line: after a pipeline of three, the grammar can take the next line for arguments."""
    parts = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    lines: list[list[Node]] = [[]]
    for number, part in enumerate(parts):
        if number and _BARE_NEWLINE.search(source, parts[number - 1].end_byte, part.start_byte):
            lines.append([])
        lines[-1].append(part)
    return lines


def resolve(cwd: str | None, path: str) -> str | None:
    """The path from the root, or None if only running could tell."""
    if "$" in path or "`" in path or path.startswith("~") or not (cwd or path.startswith("/")):
        return None
    return posixpath.normpath(posixpath.join(cwd or "/", path))


@dataclass(slots=True)
class _Shell:
    cwd: str | None
    variables: dict[str, str] = field(default_factory=dict)

    def child(self) -> "_Shell":
        return _Shell(self.cwd, dict(self.variables))


class _Reader:
    def __init__(self, line: str, found: list[Command], runner: Command | None, depth: int) -> None:
        self.source = line.encode(errors="replace")[:MAX_BYTES] + b"\n"
        self.found, self.runner, self.depth = found, runner, depth
        self.redirects: dict[int, list[Node]] = {}  # by the id of the command they belong to
        self.last: Command | None = None  # what a following `|` reads from
        self.limit = len(self.source)

    def read(self, shell: _Shell) -> None:
        root = syntax_of(self.source)
        self.limit = _first_error(root) if root.has_error else len(self.source)
        # A stack, since a long chain of `&&` is as deep a tree as it is long.
        stack = [(root, shell, False)]
        while stack:
            node, shell, entered = stack.pop()
            if entered:
                self._leave(node, shell)
            elif node.start_byte < self.limit:
                inner = shell.child() if node.type in _OWN_SHELL else shell
                stack.extend(reversed(self._enter(node, inner)))

    def _enter(self, node: Node, shell: _Shell) -> list[tuple[Node, _Shell, bool]]:
        if node.type == "redirected_statement" and (body := node.child_by_field_name("body")):
            # The grammar hangs `a && b > f` on the whole list; the shell gives it to b.
            while body.type in ("list", "pipeline", "negated_command"):
                body = body.named_children[-1]
            self.redirects.setdefault(body.id, []).extend(_redirects_in(node))
        steps = [(child, shell, False) for child in node.named_children if child.named_child_count]
        return [*steps, (node, shell, True)] if node.type in ("command", "variable_assignment") else steps

    def _leave(self, node: Node, shell: _Shell) -> None:
        if node.type == "command":
            self._command(node, shell)
        elif node.parent and node.parent.type != "command" and (name := node.child_by_field_name("name")):
            value = node.child_by_field_name("value")
            shell.variables[self._raw(name)] = self._word(value, shell)[:_MAX_VALUE] if value else ""

    def _command(self, node: Node, shell: _Shell) -> None:
        before = self.source[max(0, node.start_byte - 80) : node.start_byte].rstrip(b" \t\n\\")
        stdin = self.last.printed if self.last and before.endswith(b"|") and not before.endswith(b"||") else None
        lines = [
            (tuple(self._word(part, shell) for part in parts), parts[0].start_byte if parts else node.start_byte)
            for parts in lines_of(node, self.source)
        ]
        for words, start in lines[:-1]:
            self._add(Command(words, shell.cwd, stdin, (), self.runner, self.source, start), shell, self.depth)
            stdin = None
        words, start = lines[-1]
        outputs = []
        for redirect in [*_redirects_in(node), *self.redirects.get(node.id, ())]:
            if redirect.type == "file_redirect":
                targets = [self._word(target, shell) for target in redirect.children_by_field_name("destination")]
                words += tuple(targets[1:])  # `npm > log install`
                if any(child.type in (">", ">>", "&>", "&>>", ">|") for child in redirect.children):
                    outputs += targets[:1]
            elif redirect.type == "herestring_redirect":
                stdin = self._word(redirect.named_children[-1], shell)
            else:
                stdin = "".join(self._raw(child) for child in redirect.children if child.type == "heredoc_body")
        self.last = Command(words, shell.cwd, stdin, tuple(outputs), self.runner, self.source, start)
        self._add(self.last, shell, self.depth)

    def _add(self, command: Command, shell: _Shell, depth: int) -> None:
        if not command.program or depth > _MAX_NESTING:
            return
        self.found.append(command)
        if command.program in ("cd", "pushd", "popd"):
            targets = [word for word in command.words[1:] if not word.startswith("-")]
            if not targets or not _PROJECT_ROOT.fullmatch(targets[0]):
                shell.cwd = resolve(shell.cwd, targets[0]) if targets else None
        for words in wrapped(command.words):
            self._add(replace(command, words=words, runner=command), shell, depth + 1)
        if script := script_of(command.words, command.stdin):
            _Reader(script, self.found, command, depth + 1).read(shell.child())

    def _raw(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def _word(self, node: Node, shell: _Shell) -> str:
        raw = self._raw(node)
        match node.type:
            case "word" if raw.startswith("~/"):
                return shell.variables.get("HOME", "~") + raw[1:]
            case "word":
                return re.sub(r"\\(.)", r"\1", raw.strip("\n"))
            case "raw_string":
                return raw[1:-1]
            case "ansi_c_string":
                return raw[2:-1].replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")
            case "string":
                return re.sub(
                    r'\\([$`"\\])|\$(\w+)|\$\{(\w+)\}',
                    lambda found: found[1] or shell.variables.get(found[2] or found[3], found[0]),
                    raw[1:-1],
                )
            case "simple_expansion" | "expansion":
                return shell.variables.get(raw.strip("${}"), raw)
            case "command_name" | "concatenation":
                return "".join(self._word(child, shell) for child in node.children)
        return raw


def _redirects_in(node: Node) -> list[Node]:
    own = [child for child in node.named_children if child.type in _REDIRECTS]
    return own + [child for redirect in own for child in redirect.named_children if child.type in _REDIRECTS]


def _first_error(node: Node) -> int:
    """Where the parser first lost its way. Past there, quoted text may look like commands."""
    while not node.is_error and (child := next((child for child in node.children if child.has_error), None)):
        node = child
    return node.start_byte
