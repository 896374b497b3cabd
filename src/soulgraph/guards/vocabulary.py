"""What the words of a rule can name: programs, things done with git, constructs in code, and kinds of file."""

# ruff: noqa: SIM905 (a list of words reads better as one string)

import re

# Programs that may be named without backticks. Those that are also everyday words (make, find, go) need them.
PROGRAMS = frozenset(
    "npm npx pnpm yarn bun bunx deno node ts-node tsx tsc jest vitest mocha eslint prettier biome webpack vite turbo "
    "pip pip3 pipx pipenv poetry conda uv uvx python python3 pytest tox nox ruff black flake8 pylint isort mypy "
    "pyright cargo rustfmt gofmt golangci-lint gradle gradlew mvn maven dotnet composer rspec rubocop xcodebuild cmake "
    "bazel git gh docker docker-compose podman kubectl helm terraform tofu pulumi aws gcloud az vercel wrangler heroku "
    "sudo rm grep rg ripgrep sed awk curl wget ssh scp rsync chmod chown pkill killall brew apt apt-get "
    "psql mysql sqlite3 redis-cli prisma alembic drizzle-kit supabase pre-commit mise".split()
)
EVERYDAY_PROGRAMS = frozenset("make find go just cat cd bundle rails rake mix swift kill next ls mv cp".split())
# Words that continue a command written without backticks.
SUBCOMMANDS = frozenset(
    "add amend apply build check checkout ci clean clippy commit compose create db delete deploy destroy dev down "
    "fmt format install lint merge migrate pr prune publish pull push rebase release reset restore run start stash "
    "system tag test typecheck uninstall up update upgrade vet".split()
)
# To choose one of these is to rule out the others.
RIVALS = (("npm", "yarn", "pnpm", "bun"), ("pip", "poetry", "pipenv", "uv"))
# What a ban on a program is not about: a look-up changes nothing, and a runner picks its own Python.
LET_THROUGH = {
    "npm": "npm view|info|show|search",
    "yarn": "yarn info",
    "pip": "pip show|list|index",
    "python": "uv|poetry run",
}

_WORK = r"(?: (?:changes|code|commits|anything))?"
_PR = r"(?:prs?|pull requests?)"
# What is done, as a rule would word it, and the commands that do it. The first that fits is taken.
DEEDS = [
    (re.compile(pattern, re.IGNORECASE), commands)
    for pattern, commands in (
        (r"force[- ]?push(?:es|ing)?|push(?:ing)? (?:with )?--force", ("git push --force",)),
        (
            r"(?:(?:commit|push) with )?--no-verify"
            r"|(?:skip|bypass)(?:ping|ing)? (?:the )?(?:git |pre-commit |commit )?hooks?",
            ("git commit|push --no-verify",),
        ),
        (r"amend(?:ing)?(?: commits?)?", ("git commit --amend",)),
        (r"hard[- ]resets?", ("git reset --hard",)),
        (r"rebas(?:e|ing)", ("git rebase",)),
        (r"stash(?:ing)?(?: changes)?", ("git stash",)),
        (rf"merg(?:e|ing) (?:an? |the |any |your own )?{_PR}", ("gh pr merge",)),
        (rf"(?:open|creat)(?:e|ing)? (?:an? |the |any )?{_PR}", ("gh pr create",)),
        (rf"(?:comment(?:ing)? on|reply(?:ing)? to) (?:an? |the )?{_PR}(?: comments?)?", ("gh pr comment|review",)),
        (rf"(?:git )?push(?:es|ing)?{_WORK}(?: to (?:the )?(?:remote|origin)$)?", ("git push",)),
        (rf"(?:git )?commit(?:s|ting)?{_WORK}|work(?:ing)?(?= (?:directly )?on)", ("git commit",)),
        (r"install(?:ing)? (?:packages |anything )?globally|global installs?", ("npm|pnpm install|add -g",)),
    )
]  # fmt: skip

TYPESCRIPT = ("*.ts", "*.tsx", "*.mts", "*.cts")
JAVASCRIPT = ("*.js", "*.jsx", "*.mjs", "*.cjs", *TYPESCRIPT)
PYTHON = ("*.py",)
LANGUAGES = {
    "typescript": TYPESCRIPT,
    "ts": TYPESCRIPT,
    "javascript": JAVASCRIPT,
    "js": JAVASCRIPT,
    "python": PYTHON,
    "rust": ("*.rs",),
    "go": ("*.go",),
    "java": ("*.java",),
    "kotlin": ("*.kt",),
    "swift": ("*.swift",),
    "ruby": ("*.rb",),
    "php": ("*.php",),
    "css": ("*.css", "*.scss"),
    "markdown": ("*.md",),
    "docs": ("*.md", "*.mdx", "*.rst"),
    "documentation": ("*.md", "*.mdx", "*.rst"),
}
TESTS = ("test/", "tests/", "__tests__/", "e2e/", "*.test.*", "*.spec.*", "*_test.*", "test_*")
PROSE = ("*.md", "*.mdx", "*.rst", "*.txt")

EMOJI = r"[\x{1F300}-\x{1FAFF}✅❌✨⚡⭐]"
# A construct as a rule would word it; its expression; the files it is found in; whether it is code.
CONSTRUCTS = [
    (re.compile(words, re.IGNORECASE), expression, files, is_code)
    for words, expression, files, is_code in (
        (r"`(?:: ?)?any`|any(?= types?\b| in\b|$)", r"([:<|&,]|\bas|=>) *any *([^\w.(: ]|as\b|$)", TYPESCRIPT, True),
        (r"`?console\.log(?:\(\))?`?s?", r"\bconsole\.log\s*\(", JAVASCRIPT, True),
        (r"`var`|var\b", r"\bvar\s+\w", JAVASCRIPT, True),
        (r"(?:typescript )?`?enums?\b`?", r"\benum\s+\w+\s*\{", TYPESCRIPT, True),
        (r"default exports?", r"\bexport\s+default\b", JAVASCRIPT, True),
        (r"inline styles?", r"\bstyle=[{\"]", ("*.jsx", "*.tsx", "*.html", "*.vue", "*.svelte"), False),
        (r"`print(?:\(\))?`|print(?:\(\)|(?= statements?| calls?))", r"(^|[^\w.])print\(", PYTHON, True),
        (r"bare `?excepts?\b:?`?", r"\bexcept\s*:", PYTHON, True),
        (r"(?:wildcard|star) imports?", r"\bimport\s+\*\s*$", PYTHON, True),
        (r"relative imports?", r"^\s*from\s+\.", PYTHON, True),
        (r"`?\.?unwrap(?:\(\))?`?(?!\w)", r"\.unwrap\(\)", ("*.rs",), True),
        (r"`?(?:// ?)?@?ts-ignore`?", r"@ts-ignore\b", JAVASCRIPT, False),
        (r"`?(?:// ?)?eslint-disable`?", r"\beslint-disable", JAVASCRIPT, False),
        (r"`?todo`?(?= comments?)|todos\b", r"(?://|#|/\*)\s*TODO\b", (), False),
        (r"em[- ]?dash(?:es)?", "—", (), False),
        (r"emojis?\b", EMOJI, (), False),
    )
]  # fmt: skip
# Files as a rule would word them.
FILES = [
    (re.compile(words, re.IGNORECASE), patterns)
    for words, patterns in (
        (r"lock ?files?", ("*.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum", "!.git/**")),
        (r"changelog(?![.\w])", ("CHANGELOG*",)),
        (r"(?:auto-?)?generated (?:files?|code)$", ("generated/", "*.generated.*", "*.gen.*", "*.pb.go", "*_pb2.py")),
        (r"vendored (?:files?|code|dependencies)$", ("vendor/", "third_party/")),
    )
]
# "Run the tests" names no command, so any of the usual ones will do.
CHECKS = [
    (re.compile(r"\btests?\b", re.IGNORECASE), "<tests>"),
    (re.compile(r"\blint(?:er|ers|ing)?\b", re.IGNORECASE), "<lint>"),
    (re.compile(r"\btype[- ]?check(?:er|s|ing)?\b", re.IGNORECASE), "<types>"),
    (re.compile(r"\bbuild\b", re.IGNORECASE), "<build>"),
]
