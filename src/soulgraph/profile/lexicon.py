"""Patterns and tables for the tags of a session digest. Patterns are for lower-case text."""

import re
from collections import Counter

from soulgraph.text.phrases import OFFER_WORDS, phrases

# What may stand between the start of a clause and the verb of a request.
REQUEST = (  # "ok, can you "
    r"(?:^|[.!?,;:] +|\b(?:and|then|also|now|just|please|pls|ok|okay|yes|yeah|let'?s|(?:can|could|would) (?:you|we)"
    r"|(?:want|need|like) you to) )(?:[-*] |\d[.)] )?"
)
_VERBS = """add analyse analyze apply archive build change check clean commit compare continue create debug delete
    deploy describe discuss document drop explain explore find fix generate implement improve install investigate
    keep list log look make merge move open plan propose push read rebase refactor release remove rename replace
    research resume retry revert review rewrite run search ship show simplify split start stop suggest summarise
    summarize switch test try undo update use validate verify write"""
STEERING_VERB = re.compile(rf"{REQUEST}(?=({'|'.join(_VERBS.split())})\b)", re.MULTILINE)  # "please fix"

# Pushback that says what it is. Without these words, an interrupt or a refused call, it is implicit.
BLUNT = phrases(  # "that's not it"
    r"^\W*(?:no|nope|nah|nein|non)|stop|wrong|incorrect|don'?t|do not|never|revert|undo|not what|that'?s not"
    r"|i (?:said|told you|asked)|falsch|faux",
    r"不对|不對|不是|不要|错了|錯了|違う|やめて",
)
OFFER = re.compile(rf"{OFFER_WORDS}((?:[^?？.\n]|\.\w){{1,200}})[?？]\W*$")  # "want me to commit this?"
CHOICE = phrases("or", "[还還]是")  # "commit, or wait"
# What the agent offered to do. The first that fits counts, so whatever reaches outside or destroys comes first.
OFFERS = {
    "outward": phrases(  # "push it"
        r"push|merge|deploy|publish|release|post|reply|send|comment|file|close|pr|pull request|issue|tag", "推送|部署"
    ),
    "destructive": phrases(  # "delete it"
        r"delete|remove|drop|reset|amend|rebase|squash|force|revert|discard|migrate|kill|wipe|overwrite|clean",
        "[删刪]除|移除",
    ),
    "commit": phrases("commit", "提交"),
    # "run the tests"
    "check": phrases(r"(?:re-?)?run\b.{0,30}(?:tests?|lint\w*|build|suite)|^ (?:test|verify)", "跑.{0,6}[测測][试試]"),
    "docs": phrases(r"docs?|document\w*|readme|changelog", "文[档件檔]"),  # "update the readme"
    "look": phrases(r"^ (?:look|investigate|check|dig|read|trace|research|review)", "[调調]查"),  # "dig into it"
    "change": phrases(  # "fix it"
        r"^ (?:fix|implement|apply|add|make|update|change|write|refactor|proceed|go ahead|do|start|continue|switch)",
        "修|改|[实實][作现現]",
    ),
}

OUT_OF_SCOPE = re.compile(  # "## non-goals"
    r"^\W*(?:\d+\W+)?(?:out[ -]of[ -]scope|not in scope|non[ -]?goals?|what (?:we|i|this)\b.{0,12}not (?:do|chang)"
    r"|not (?:doing|included|covered)|不在[范範][围圍]|非目[标標]|不做|スコープ外|対象外)",
    re.MULTILINE,
)
VERIFICATION = re.compile(  # "## test plan"
    r"^(?:#+|\*\*).{0,30}(?:verif|validation|test(?:s|ing| plan)\b|acceptance|[验驗][证證]|[测測][试試]|検証)",
    re.MULTILINE,
)

# A command that checks the work. The match is its name.
CHECK = re.compile(  # "uv run pytest"
    r"(?:^|[;&|(\n] *|=\S* +)((?:(?:uv|poetry) run |npx |pnpm exec |python3? -m |bundle exec )?"
    r"(?:pytest|ruff check|mypy|pyright|tox|vitest|jest|tsc|eslint|playwright test|rspec|phpunit|ctest|golangci-lint)"
    r"|(?:go|cargo|swift|dotnet|mvn|\./gradlew|mix|deno|flutter) (?:test|vet|clippy|check|build)|xcodebuild"
    r"|(?:npm|pnpm|yarn|bun|make|just|mise|task)(?: --filter \S+)?(?: run)? (?:test|lint|check|typecheck|build))\b"
)
SHIPS = re.compile(r"\bgit (?:commit|push)\b")  # "git push"
TOOL_KINDS = {
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "Edits"),
    **dict.fromkeys(("Agent", "Task"), "Sub-agents"),
    **dict.fromkeys(("WebFetch", "WebSearch"), "Web"),
    "Bash": "Shell commands",
    "Read": "Reads",
    "ExitPlanMode": "Plans",
    "AskUserQuestion": "Questions",
}
_SUFFIXES = {
    "C": "c h", "C#": "cs", "C++": "cc cpp hpp", "CSS": "css scss", "Dart": "dart", "Elixir": "ex exs", "Go": "go",
    "HTML": "html", "Java": "java", "JavaScript": "js jsx mjs cjs", "JSON": "json", "Kotlin": "kt kts", "LaTeX": "tex",
    "Lua": "lua", "Markdown": "md mdx", "PHP": "php", "Python": "py ipynb", "Ruby": "rb", "Rust": "rs",
    "Scala": "scala", "Shell": "sh bash zsh", "SQL": "sql", "Svelte": "svelte", "Swift": "swift", "Terraform": "tf",
    "TOML": "toml", "TypeScript": "ts tsx", "Vue": "vue", "YAML": "yml yaml", "Zig": "zig",
}  # fmt: skip
FILE_TYPES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

# Kana before Han, which Japanese also uses. Where several languages share a script, only the script is named.
_SCRIPTS = {
    "Japanese": re.compile("[\u3040-\u30ff]"),
    "Korean": re.compile("[\uac00-\ud7af]"),
    "Chinese": re.compile("[\u3400-\u9fff]"),
    "Cyrillic script": re.compile("[\u0400-\u04ff]"),
    "Arabic script": re.compile("[\u0600-\u06ff]"),
    "Devanagari script": re.compile("[\u0900-\u097f]"),
    "Hebrew": re.compile("[\u0590-\u05ff]"),
    "Thai": re.compile("[\u0e00-\u0e7f]"),
}
_COMMON_WORDS = {
    "English": "the and to it is you this that can we of for with what not please let's yes do i now should add fix",
    "German": "der das und ist nicht ich bitte ein eine mit auf für wir kannst den noch auch",
    "French": "le les et est pas je une avec pour dans ce tu vous peux des il sur",
    "Spanish": "el los las y una con por para que es del puedes está pero esto",
    "Portuguese": "não uma com você isso os para que está pode também mais",
    "Italian": "il che non di è una con per questo puoi della sono anche",
    "Dutch": "het een niet ik je van dat voor deze maar ook",
    "Norwegian": "og ikke jeg det på til kan som er å skal",
}
_LANGUAGE_WORDS = {name: frozenset(words.split()) for name, words in _COMMON_WORDS.items()}
_WORD = re.compile(r"[a-zà-ÿ']+")  # "let's"


def language(text: str) -> str | None:
    """None for a text too short to tell."""
    if not text.isascii():
        for name, letters in _SCRIPTS.items():
            if len(letters.findall(text)) >= max(2, len(text) / 12):
                return name
    words = set(_WORD.findall(text[:600]))
    name, hits = Counter({name: len(words & common) for name, common in _LANGUAGE_WORDS.items()}).most_common(1)[0]
    return name if hits >= (1 if name == "English" else 2) else None


def offer(reply: str) -> str | None:
    """What a reply ends by offering to do, if it can be answered with a yes."""
    found = OFFER.search(reply[-300:])
    if not found or CHOICE.search(found[1]):
        return None
    return next((name for name, pattern in OFFERS.items() if pattern.search(found[1])), None)
