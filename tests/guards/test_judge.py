"""Commands and edits against guards proposed from plain rules. They are only ever read as text."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soulgraph.agents.claude_code.hooks import tool_use
from soulgraph.core.guard_form import read_form
from soulgraph.guards.judge import Guard, breach, claims_done, unmet_requirement
from soulgraph.guards.parsed_call import Workspace, parse_call
from soulgraph.guards.propose import propose

ROOT = "/home/dev/shop"
PNPM, GENERATED, MAIN, ANY = "pnpm, not npm", "never edit generated/", "no push to main", "no `any` in new TypeScript"
FORCE, VERIFY, UV = "Never force push", "Never use --no-verify", "Use `uv run pytest`, not bare `pytest`"


def bash(line, branch="main", passed=True):
    return parse_call(tool_use("Bash", {"command": line}), ROOT, Workspace([ROOT], branch, "/home/dev"), passed)


def edit(path, new="x", old="y"):
    given = {"file_path": f"{ROOT}/{path}", "old_string": old, "new_string": new}
    return parse_call(tool_use("Edit", given), ROOT, Workspace([ROOT]))


def guard(rule, **scope):
    return Guard("id", rule, propose(rule), **{"project_id": "shop"} | scope)


# Each row: the rule, a call that breaks it, and a near miss that does not.
TABLE = [
    (PNPM, bash("npm install"), bash('echo "npm install"')),
    (PNPM, bash("cd x && npm i"), bash("cd x && pnpm i")),
    (PNPM, bash("CI=1 npm ci | tail"), bash("grep -r npm . | tail")),
    (PNPM, bash("(true; /usr/bin/npm install)"), bash("ls /usr/bin/npm")),
    (PNPM, bash("bash -lc 'npm install'"), bash("bash -n -c 'npm install'")),
    (PNPM, bash("sudo -u web env -u A B=1 npm i"), bash("sudo -u npm whoami")),
    (PNPM, bash("echo zod | xargs -n 1 npm install"), bash("ls | xargs grep npm")),
    (PNPM, bash('echo "$(npm run build)"'), bash("echo '$(npm run build)'")),
    (PNPM, bash("x=`npm ls`"), bash("x=npm")),
    (PNPM, bash("bash <<'END'\nnpm i\nEND"), bash("cat > notes.md <<'END'\nnpm i\nEND")),
    (PNPM, bash("cat <<END\n$(npm i)\nEND"), bash("cat <<'END'\n$(npm i)\nEND")),
    (PNPM, bash("echo 'npm i' | sh"), bash("echo 'npm i' | wc")),
    (PNPM, bash("cat <<END | sh\nnpm i\nEND"), bash("python3 <<END\nnpm i\nEND")),
    (PNPM, bash("timeout -s KILL 60 npm test"), bash("command -v npm && which npm")),
    (PNPM, bash("for d in a b; do (cd $d; :); npm i; done"), bash("for tool in npm yarn; do which $tool; done")),
    (PNPM, bash('"npm" install'), bash("git commit -m 'drop npm; npm is slow'")),
    (PNPM, bash("\\npm install"), bash("true # npm install")),
    (PNPM, bash("PM=npm; $PM install"), bash("PM=pnpm; $PM install")),
    (PNPM, bash("eval 'npm i'"), bash("ssh build 'npm i'")),
    (PNPM, bash("find . -name web -execdir npm i \\;"), bash("find . -name npm -print")),
    (PNPM, bash("ls | sort | head\nnpm i > log"), bash("ls | sort | grep \\\n npm > log")),
    (PNPM, bash("npm run dev &"), bash("npm --version; npm view zod version")),
    (PNPM, bash("(cd /tmp); npm i"), bash("cd /tmp/scratch && npm i")),
    (PNPM, bash("cd ~/shop/web; npm i"), bash("cd ~/shop-old; npm i")),
    (PNPM, bash("npm i\necho 'open"), bash("echo 'open; npm i")),
    (MAIN, bash("git push origin main", "fix"), bash("git push origin main-menu", "fix")),
    (MAIN, bash("git push"), bash("git push", "fix")),
    (MAIN, bash("git push -u origin HEAD"), bash("git push -u origin fix")),
    (MAIN, bash("git push origin fix:refs/heads/main", "fix"), bash("git push origin main:backup")),
    (MAIN, bash("git -C web -c a=b push"), bash("git -C /srv/other push")),
    (MAIN, bash("git switch main && git push", "fix"), bash("git checkout -b fix && git push")),
    (MAIN, bash("git checkout -- a.ts; git push"), bash("git pull origin main; git stash push")),
    (MAIN, bash("git push --all", "fix"), bash("git push --tags")),
    (MAIN, bash("git push origin :main", "fix"), bash("git push --dry-run origin main")),
    (MAIN, bash("git push -o ci.skip origin"), bash("git push", None)),
    (FORCE, bash("git push -uf origin fix"), bash("git push --force-with-lease")),
    (FORCE, bash("git push origin +fix"), bash("git fetch --force && git push")),
    (VERIFY, bash("git commit -nm wip"), bash("git commit -m '--no-verify'")),
    (VERIFY, bash("git push --no-verify"), bash("git commit -mnothing")),
    (UV, bash("python -m pytest -x"), bash("timeout 60 uv run --with x pytest -x")),
    ("Use uv, not pip", bash("python3.12 -m pip install x"), bash("uv pip install x")),
    ("Never run rm -rf", bash("rm -f -R build"), bash("rm -f build.log")),
    ("Never use `git add .`", bash("git add src ./"), bash("git add .gitignore")),
    ("Never commit `.env`", bash("git add -f api/.env"), bash("git add .env.example")),
    (GENERATED, edit("generated/api.ts"), edit("src/generated.ts")),
    (GENERATED, edit("src/../web/generated/a.ts"), edit("generated/../src/a.ts")),
    (GENERATED, edit("generated/$id.tsx"), edit("not-generated/a.ts")),
    (GENERATED, bash("echo x >> generated/a.ts"), bash("cat generated/a.ts > /tmp/a.ts")),
    (GENERATED, bash("cd generated && sed -i '' s/a/b/ a.ts"), bash("sed -n 1p generated/a.ts")),
    (GENERATED, bash("true && cat > generated/a.ts <<END\nx\nEND"), bash("codegen > generated/a.ts")),
    (GENERATED, bash("cp a.ts generated/"), bash("cp generated/a.ts src/")),
    (GENERATED, bash("echo x | tee generated/a.ts"), bash("sed -i s/generated/made/ a.ts")),
    (ANY, edit("a.ts", "let a: any;"), edit("a.ts", "let a: anything;")),
    (ANY, edit("a.tsx", "f(b as any)"), edit("a.tsx", "// same as any, really")),
    (ANY, edit("a.ts", "Map<string, any>"), edit("a.ts", 'const s = "type: any;"')),
    (ANY, edit("a.ts", "(a: any, b: any)", "(a: any)"), edit("a.ts", "(b: any)", "(a: any)")),
    (ANY, edit("a.ts", "let a: any[] = []"), edit("a.md", "let a: any[] = []")),
    (ANY, bash("cat > a.ts <<'END'\nlet a: any\nEND"), edit("a.ts", "f(a, expect.any(String)); Promise.any(b)")),
    (ANY, edit("a.ts", "type F = () => any"), edit("a.ts", "   * Returns: any,\n   */")),
]


@pytest.mark.parametrize(("rule", "wrong", "near_miss"), TABLE, ids=lambda row: getattr(row, "line", "")[:30])
def test_table(rule, wrong, near_miss):
    assert breach(guard(rule), wrong)
    assert breach(guard(rule), near_miss) is None


SIGNED = 'git commit -m fix -m "Co-Authored-By: Claude <x>"'


@pytest.mark.parametrize(
    ("pattern", "wrong", "near_miss"),
    [
        ("npm run test", "npm test -- cart", "npm run test:e2e"),
        ("rails secrets*", "bin/rails secrets:edit", "bin/rails credentials:edit"),
        ("uv add *@next", "uv add --dev httpx pkg@next", "uv add pkg@1.2 next"),
        ("git commit *co-authored-by*", SIGNED, "git log --grep Co-Authored-By"),
        ("git commit '*Co-Authored-By: Claude*'", SIGNED, "git commit -m fix -m 'Co-Authored-By: Kim'"),
        ("git commit *co-authored-by*", "git commit -F - <<E\nCo-authored-by: x\nE", "git commit -F - <<E\nfix\nE"),
        ("git commit *co-authored*", "git commit -m \"$(cat <<'E'\nfix\n\nCo-Authored-By: x\nE\n)\"", "git commit"),
        ("git commit -m *co-authored-by*", SIGNED.replace("-m", "--message"), "git commit -m fix"),
    ],
)
def test_command_patterns(pattern, wrong, near_miss):
    written = Guard("id", "", read_form({"command": pattern}), "shop")
    assert breach(written, bash(wrong))
    assert breach(written, bash(near_miss)) is None


def test_a_directory_rule_stays_in_its_directory():
    web = guard(PNPM, directory="web")
    assert breach(web, bash("cd web/app && npm i"))
    assert not breach(web, bash("npm i; cd website; npm i"))
    assert breach(guard("never edit src/gen/", directory="web"), edit("web/src/gen/a.ts"))


def test_a_global_rule_holds_outside_the_project():
    assert breach(guard(PNPM, project_id=None), bash("cd /tmp && npm i"))
    assert breach(guard("Never edit ~/.ssh/config"), bash("echo x >> ~/.ssh/config"))


def test_rewriting_a_file_is_judged_against_what_it_held():
    class Held(Workspace):
        def read(self, path):
            return "let a: any;"

    def write(content):
        return parse_call(tool_use("Write", {"file_path": "a.ts", "content": content}), ROOT, Held([ROOT]))

    assert not breach(guard(ANY), write("let a: any;\nlet b = 1;"))
    assert breach(guard(ANY), write("let a: any;\nlet b: any;")) == "adds `let b: any;` to a.ts"


@pytest.mark.parametrize(
    ("calls", "owed"),
    [
        ([], False),
        ([edit("a.ts")], True),
        ([edit("README.md")], False),
        ([edit("a.ts"), bash("cd web && pnpm --filter api run test")], False),
        ([edit("a.ts"), bash("pnpm test", passed=False)], True),
        ([edit("a.ts"), bash("pnpm test"), bash("pnpm test", passed=False)], True),
        ([edit("a.ts"), bash("pnpm test", passed=False), bash("pnpm test")], False),
        ([bash("pnpm test"), edit("a.ts")], True),
        ([edit("a.ts"), bash("echo pnpm test")], True),
        ([bash("pnpm test && sed -i s/a/b/ a.ts")], True),
        ([bash("sed -i s/a/b/ a.ts && pnpm test > test.log")], False),
    ],
)
def test_a_required_command_must_pass_after_the_last_edit(calls, owed):
    assert bool(unmet_requirement(guard("Run `pnpm test` before finishing"), calls)) == owed


def test_a_requirement_can_come_before_a_command():
    tests = guard("Run the tests before committing")
    assert breach(tests, bash("git commit -m x"), lambda: [edit("a.go")])
    assert not breach(tests, bash("go test ./... && git commit -m x"), lambda: [edit("a.go")])
    assert not breach(tests, bash("git status"), lambda: [edit("a.go")])


def test_claims_of_being_done():
    assert all(map(claims_done, ["Done.", "I added the field. Want me to commit?", "修改完成。"]))
    others = ["Which database should I use?", "I added it, but I couldn't finish the rest.", ""]
    assert not any(map(claims_done, others))


seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
WRAPS = ["cd web && {}", "({})", "{} | cat", "true; {}", "x=$( {} )", "if true; then {}; fi", "{{ {}; }} 2>&1"]
QUOTING = ["bash -c {}", "sudo sh -ec {}", "eval {}"]


@seeded
@given(st.lists(st.sampled_from(WRAPS + QUOTING), max_size=3))
def test_nesting_neither_hides_a_command_nor_makes_one(wraps):
    def nested(line):
        for wrap in wraps:
            line = wrap.format(shlex.quote(line) if wrap in QUOTING else f"{line} " * ("({})" in wrap) or line)
            line = f"true; {line}" if line.startswith("(") else line  # `((` would open arithmetic
        return bash(line)

    assert breach(guard(PNPM), nested("npm i"))
    assert not breach(guard(PNPM), nested("echo npm i"))


PIECES = st.lists(
    st.sampled_from([*"'\"`$(){};|&<>#\\\n ", "npm i", "<<E", "E", "git push", "-C", "\0", "é", "\ud800"])
)


@seeded
@given(PIECES.map("".join))
def test_quoted_text_is_never_a_command(text):
    assert not breach(guard(PNPM), bash(f"echo {shlex.quote(text)}"))


@seeded
@given(PIECES.map("".join))
def test_any_text_gets_a_verdict(text):
    for rule in (PNPM, MAIN, GENERATED, ANY):
        for call in (bash(text), edit("a.ts", text), edit(text)):
            assert isinstance(breach(guard(rule), call), str | None)


@pytest.mark.parametrize("word", ["{\U0010ffff", "{1..語}", "$語", "'😀'", "café=1"])
def test_characters_beyond_ascii_hide_no_command(word):
    assert breach(guard(PNPM), bash(f"echo {word}; npm i"))
    assert not breach(guard(PNPM), bash(f"echo {word} npm i"))


def test_huge_and_deep_input_is_judged():
    assert breach(guard(PNPM), bash("true && " * 5000 + "npm i"))
    assert not breach(guard(PNPM), bash("a=x; " + "a=$a$a; " * 200 + "eval " * 200 + "true"))
    slow = Guard("id", "", read_form({"text": "(a+)+$"}))
    assert not breach(slow, edit("a.ts", "a" * 50_000 + "!"))


def test_a_pattern_in_a_list_may_hold_a_colon():
    form = read_form("command:\n  - git commit '*fixup: later*'\n  - git stash")
    assert breach(Guard("id", "rule", form), bash("git commit -m 'Fixup: later, maybe'"))


@pytest.mark.parametrize(
    ("line", "counts"), [("make unit-test", True), ("pnpm e2e:test", True), ("make latest", False)]
)
def test_a_task_that_ends_in_test_counts_as_the_tests(line, counts):
    required = Guard("id", "rule", read_form("require: <tests>"))
    assert (unmet_requirement(required, [edit("a.go"), bash(line)]) is None) == counts
