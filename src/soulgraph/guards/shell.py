"""Reads a shell command line into the simple commands that it would run. Nothing here runs anything."""

import posixpath
import re
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from soulgraph.guards.wrappers import Words, program_of, script_of, wrapped
from soulgraph.text.bash import syntax_of

MAX_BYTES = 200_000  # a longer line is read up to here
_MAX_NESTING = 8  # of wrappers, and of scripts inside scripts
_MAX_VALUE = 4096  # characters kept of a variable's value, since each `a=$a$a` doubles it
_PIPE_LOOKBACK = 80  # bytes before a command that are searched for a `|`
_OWN_SHELL = frozenset({"subshell", "command_substitution", "process_substitution"})
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
# A `cd` to one of these, such as `cd $CLAUDE_PROJECT_DIR`, is treated as staying in the current folder.
_PROJECT_ROOT = re.compile(r"\$\(git rev-parse --show-toplevel\)|\$\{?(CLAUDE_PROJECT_DIR|PWD)\}?")
_BARE_NEWLINE = re.compile(rb"(?<!\\)\n")  # a newline that no backslash escapes


@dataclass(frozen=True, slots=True)
class Command:
    """One program and its arguments, without quotes. A value known only at run time (`$(date)`) stays as written."""

    words: Words
    cwd: str | None  # None after a `cd` to somewhere unknown
    stdin: str | None = None  # literal text that it is fed
    outputs: Words = ()  # files that its output is sent to
    runner: "Command | None" = None  # the command that starts it, as `sudo x` starts `x`
    script: bytes = field(default=b"", repr=False)  # the line, or the nested script, that contains the command
    start: int = 0  # its byte offset in `script`

    @property
    def program(self) -> str:
        return program_of(self.words)

    @property
    def printed(self) -> str | None:
        """The text that the command prints, if the command line spells it out."""
        if self.program in ("echo", "printf"):
            return " ".join(word for word in self.words[1:] if word not in ("-e", "-n")).replace("\\n", "\n")
        return self.stdin if self.program == "tee" or self.words in (("cat",), ("cat", "-")) else None


def parse(line: str, cwd: str | None = None, home: str | None = None) -> list[Command]:
    """Return every command in the line, in order, each followed by those it starts. Stop at a syntax error."""
    found: list[Command] = []
    _Reader(line, found, None, 0).read(_Shell(cwd, {"HOME": home} if home else {}))
    return found


def lines_of(command: Node, source: bytes) -> list[list[Node]]:
    """Return a command's words, grouped by source line.

    After a pipeline of three commands, the grammar can mistake the next line for more arguments.
    """
    parts = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    lines: list[list[Node]] = [[]]
    for number, part in enumerate(parts):
        if number and _BARE_NEWLINE.search(source, parts[number - 1].end_byte, part.start_byte):
            lines.append([])
        lines[-1].append(part)
    return lines


def resolve(cwd: str | None, path: str) -> str | None:
    """Return the absolute path, or None if it is known only at run time."""
    if "$" in path or "`" in path or path.startswith("~") or not (cwd or path.startswith("/")):
        return None
    return posixpath.normpath(posixpath.join(cwd or "/", path))


@dataclass(slots=True)
class _Shell:
    """The state of a simulated shell: its working directory and its variables."""

    cwd: str | None
    variables: dict[str, str] = field(default_factory=dict)

    def child(self) -> "_Shell":
        return _Shell(self.cwd, dict(self.variables))


class _Reader:
    """Walks the syntax tree of one script, and appends its commands to `found`."""

    def __init__(self, line: str, found: list[Command], runner: Command | None, depth: int) -> None:
        self.source = line.encode(errors="replace")[:MAX_BYTES] + b"\n"
        self.found, self.runner, self.depth = found, runner, depth
        self.redirects: dict[int, list[Node]] = {}  # by the id of the command they belong to
        self.last: Command | None = None  # what a following `|` reads from
        self.limit = len(self.source)  # the byte offset at which reading stops

    def read(self, shell: _Shell) -> None:
        root = syntax_of(self.source)
        self.limit = _first_error(root) if root.has_error else len(self.source)
        # An explicit stack, because a long chain of `&&` makes a tree too deep for recursion.
        stack = [(root, shell, False)]
        while stack:
            node, shell, entered = stack.pop()
            if entered:
                self._leave(node, shell)
            elif node.start_byte < self.limit:
                inner = shell.child() if node.type in _OWN_SHELL else shell
                stack.extend(reversed(self._enter(node, inner)))

    def _enter(self, node: Node, shell: _Shell) -> list[tuple[Node, _Shell, bool]]:
        """Return the stack entries for a node, each as (node, shell, whether its children have been read).

        A command or an assignment comes again after its children, because the substitutions in it run first.
        """
        if node.type == "redirected_statement" and (body := node.child_by_field_name("body")):
            # In `a && b > f`, the grammar attaches the redirect to the whole list, but the shell applies it to b.
            while body.type in ("list", "pipeline", "negated_command"):
                body = body.named_children[-1]
            self.redirects.setdefault(body.id, []).extend(_redirects_in(node))
        steps = [(child, shell, False) for child in node.named_children if child.named_child_count]
        return [*steps, (node, shell, True)] if node.type in ("command", "variable_assignment") else steps

    def _leave(self, node: Node, shell: _Shell) -> None:
        """Record a command, or an assignment that is not just the prefix of a command."""
        if node.type == "command":
            self._command(node, shell)
        elif node.parent and node.parent.type != "command" and (name := node.child_by_field_name("name")):
            value = node.child_by_field_name("value")
            shell.variables[self._raw(name)] = self._word(value, shell)[:_MAX_VALUE] if value else ""

    def _command(self, node: Node, shell: _Shell) -> None:
        before = self.source[max(0, node.start_byte - _PIPE_LOOKBACK) : node.start_byte].rstrip(b" \t\n\\")
        is_piped = before.endswith(b"|") and not before.endswith(b"||")
        stdin = self.last.printed if self.last and is_piped else None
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
        """Append a command and those that it starts, and follow it if it changes the directory."""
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
        """Return a word's value, with quotes and escapes removed and known variables expanded."""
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
            case "string":  # unescapes \$ and the like, and expands $name and ${name}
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
    """Return the byte offset of the first syntax error. After it, quoted text may look like commands."""
    while not node.is_error and (child := next((child for child in node.children if child.has_error), None)):
        node = child
    return node.start_byte
