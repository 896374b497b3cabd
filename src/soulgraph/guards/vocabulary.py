"""Word lists for proposing guards: programs, git operations, constructs in code, and kinds of file."""

# ruff: noqa: SIM905 (a list of words reads better as one string)

from soulgraph.text import catalogue
from soulgraph.text.phrases import pattern

# Names that can only mean a command. Any other needs "run" and backticks.
PROGRAMS = frozenset(
    "npm npx pnpm yarn bun bunx pip pip3 pipx pipenv poetry conda uv uvx pytest cargo git gh docker docker-compose "
    "kubectl helm terraform sudo rm grep rg sed curl wget pkill killall".split()
)
# Words that continue a command written without backticks.
SUBCOMMANDS = frozenset("add apply commit destroy install publish pull push rebase reset stash test".split())
PACKAGE_MANAGERS = catalogue.rivals("package manager")
# These also manage environments, so the choice of another package manager does not ban them.
ENVIRONMENT_MANAGERS = ("uv", "conda")
RUNNERS = ("uv run", "poetry run", "pipenv run", "bundle exec", "pnpm exec", "npx", "bunx")
# Exceptions to a ban on a program: a look-up changes nothing, and a runner picks its own Python.
EXCEPTIONS = {
    "npm": "npm view|info|show|search",
    "yarn": "yarn info",
    "pip": "pip show|list|index",
    "python": "uv|poetry run",
}

# An action as a rule would word it, and the command that does it: "force-push", "open a PR".
GIT_ACTIONS = [
    (pattern(wording), command)
    for wording, command in (
        (r"force[- ]?push(?:es|ing)?", "git push --force"),
        (r"`?--no-verify`?", "git commit|push --no-verify"),
        (r"amend(?: commits)?", "git commit --amend"),
        (r"rebase", "git rebase"),
        (r"merge (?:a )?(?:prs?|pull requests?)", "gh pr merge"),
        (r"(?:open|create) (?:a )?(?:prs?|pull requests?)", "gh pr create"),
        (r"push", "git push"),
        (r"commit", "git commit"),
    )
]

TYPESCRIPT = ("*.ts", "*.tsx", "*.mts", "*.cts")
JAVASCRIPT = ("*.js", "*.jsx", "*.mjs", "*.cjs", *TYPESCRIPT)
TESTS = ("test/", "tests/", "__tests__/", "e2e/", "*.test.*", "*.spec.*", "*_test.*", "test_*")
PROSE = ("*.md", "*.mdx", "*.rst", "*.txt")

# A construct as a rule would word it, its expression, and the files that it is found in: "default exports".
CONSTRUCTS = [
    (pattern(wording), expression, files)
    for wording, expression, files in (
        (r"`any`(?: types?)?(?: in (?:new )?typescript)?", r"([:<|&,]|\bas|=>) *any *([^\w.(: ]|as\b|$)", TYPESCRIPT),
        (r"`?console\.log(?:\(\))?`?(?: statements)?", r"\bconsole\.log\s*\(", JAVASCRIPT),
        (r"default exports", r"\bexport\s+default\b", JAVASCRIPT),
    )
]
FILES = {"lockfiles": ("*.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum", "!.git/**")}
# A name with a dot is taken for a file's only with one of these endings.
EXTENSIONS = frozenset("json lock yaml yml toml md txt sum sql py ts tsx js go rs rb".split())
# "Run the tests" names no command, so any of the usual ones will do.
CHECKS = {"tests": ["<tests>"], "the tests": ["<tests>"], "the linter": ["<lint>"]}
