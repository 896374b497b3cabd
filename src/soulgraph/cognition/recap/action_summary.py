"""What a run of tool calls amounts to: files changed, commits made, checks that pass or fail."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from soulgraph.core.messages import Action
from soulgraph.core.tools import EDITING_TOOLS

# `git commit -m "Fix the parser"`. The message may also be in single quotes or in a here-document.
_COMMIT = re.compile(
    r"""\bgit (?:-[Cc] \S+ )*commit\b[^\n]*? (?:-\w*m|--message)[ =]?"""
    r"""(?:"\$\(cat <<-?['"]?\w+['"]?\s*(?P<here>[^\n]+)|"(?P<double>[^"\n]+)|'(?P<single>[^'\n]+))"""
)
# `uv run pytest tests -x`, where `check` is "pytest" and `rest` is " tests -x".
_CHECK = re.compile(
    r"""(?:^|[;&|(]\s*)(?:(?:env|time|timeout\ \d+|\w+=\S+|uv\ run|poetry\ run|npx|bunx|bundle\ exec|python3?\ -m)\ )*
    (?P<check>(?:pytest|tox|nox|unittest|mypy|pyright|ruff\ check|tsc|eslint|jest|vitest|playwright\ test|rspec|phpunit|
    golangci-lint|xcodebuild|ctest|
    (?:go|cargo|swift|dotnet|mix|deno|flutter|mvn|(?:\./)?gradlew?)\ (?:test|build|vet|check|clippy)|
    (?:npm|pnpm|yarn|bun|mise|make|just|task|rake)(?:\ (?:run|--filter\ \S+|-\w))*
    \ (?:test|lint|build|check|typecheck)[\w:-]*)
    (?![\w./-]))(?P<rest>[^;&|\n>]*)""",
    re.VERBOSE | re.MULTILINE,
)


def worked(action: Action) -> bool:
    return action.outcome in ("ok", "unknown")


def is_edit(action: Action) -> bool:
    return action.tool in EDITING_TOOLS and bool(action.path) and worked(action)


def is_check(action: Action) -> bool:
    """Whether it runs tests, a build or a linter."""
    return action.tool == "Bash" and bool(_CHECK.search(action.command or ""))


def files(actions: Sequence[Action]) -> list[str]:
    """The names of the files that were changed, the most worked on first."""
    counts = Counter(action.path for action in actions if is_edit(action))
    return [posixpath.basename(path or "") for path, _ in counts.most_common()]


def commits(actions: Sequence[Action]) -> list[str]:
    """The subject of each commit."""
    found = (_COMMIT.search(action.command or "") for action in actions if action.tool == "Bash" and worked(action))
    subjects = (match["here"] or match["double"] or match["single"] for match in found if match)
    return list(dict.fromkeys(subject.partition("\\n")[0].strip() for subject in subjects))


def failing(actions: Sequence[Action]) -> str:
    """Return the last check command that failed, unless the same program passed later. Return "" if there is none."""
    failed: dict[str, str] = {}
    for action in actions:
        checks = list(_CHECK.finditer(action.command or "")) if action.tool == "Bash" else []
        if action.outcome == "ok":
            for check in checks:
                failed.pop(check["check"], None)
        elif checks and action.outcome == "failed":
            last = checks[-1]  # of a chain of commands, the last is the likeliest to have failed
            command = last["check"] + last["rest"]
            failed[last["check"]] = command.removesuffix(" 2").strip()  # " 2" is the start of " 2>&1"
    return next(reversed(failed.values()), "")
