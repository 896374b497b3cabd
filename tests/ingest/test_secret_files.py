"""Whatever the agent writes to a secret file is kept out, even a plain word under a plain name."""

import pytest
from ingest.kit import START, Claude, Codex

from soulgraph.core import limits
from soulgraph.core.messages import Action
from soulgraph.core.times import iso
from soulgraph.ingest.privacy import clean_action

WRITES = [
    "echo A=quokka>.env",
    "echo 'A=quokka' >> \"$HOME/shop/.env.local\" && npm test",
    "printf '%s\\n' quokka >| certs/server.key",
    "cat > .env <<EOF\nA=quokka\nB=$HOME\nEOF",
    "cat <<-'EOF' | sudo tee -a /etc/shop/prod.env >/dev/null\n\tA=quokka\n\tEOF\nls",
    "echo A=quokka > '/srv/my shop/.env'",
    "echo A=quokka > /srv/my\\ shop/.env",
    "tee ~/.netrc <<< quokka",
    "{ echo A=quokka; echo B=2; } > .env",
    "for word in quokka; do echo A=$word; done >> .env",
    "V=quokka; echo A=$V >> .env",
    "export V=quokka\nenvsubst < template > .env",
    'F=.env; echo A=quokka >> "$F"',
    "cat > draft <<EOF\nA=quokka\nEOF\nmv draft .env",
    "sed -i '' 's|^A=.*|A=quokka|' .env",
    "sed -E -i.bak s/old/quokka/ .env",
    "sed s/old/quokka/ .env.example > .env",
    "sed s/old/quokka/ .env | sponge .env",
    "perl -pi -e 's/old/quokka/' .env",
    "yq -i '.a = \"quokka\"' secrets.yaml",
    "echo quokka | base64 -d | dd of=id_ed25519",
    "install -m 600 /dev/stdin a.pem <<EOF\nquokka\nEOF",
    "dotenv -f .env set A quokka",
    "dotenv set A quokka",
    "bash -c 'echo A=quokka >> .env'",
    'ssh host "echo A=quokka >> /srv/shop/.env"',
    'docker exec web sh -c "echo A=quokka > \\"/app/.env\\""',
    "python3 - <<'EOF'\nfrom pathlib import Path\nPath('.env').write_text('A=quokka')\nEOF",
    "python3 -c \"print('A=quokka', file=open('.env', 'a'))\"",
    "node -e \"fs.appendFileSync('.env', 'A=quokka')\"",
    "cd shop && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: .env\n+A=quokka\n*** End Patch\nEOF",
    "git apply <<EOF\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-A=\n+A=quokka\nEOF",
    "Set-Content -Path C:\\shop\\.ENV -Value A=quokka",
    "@'\nA=quokka\n'@ | Out-File .env",
    "[IO.File]::WriteAllText('.env', 'A=quokka')",
    "cat > .env <<EOF\nA=quokka",
    "echo 'A=quokka > .env",
    f"echo 'A=quokka {'x' * 3 * limits.COMMAND_CHARS}' > .env",
    f"echo 'A=quokka {'x' * 30 * limits.COMMAND_CHARS}' > .env",
]


def bash(command):
    return Action(key="a", session="s", at=START, tool="Bash", command=command)


@pytest.mark.parametrize("command", WRITES, ids=lambda command: command[:40])
def test_no_reader_records_what_a_command_writes(read, command):
    call = {"name": "run_shell_command", "args": {"command": command}}
    gemini = [
        {"sessionId": "g", "projectHash": "h"},
        {"id": "1", "type": "gemini", "timestamp": iso(START), "toolCalls": [call]},
    ]
    claude = Claude().user(f"<bash-input>{command}</bash-input>")
    for tool in ("Bash", "Monitor", "PowerShell"):
        claude.call(tool, tool, command=command)
    for records in (claude.records, Codex().shell("a", command).records, gemini):
        sent = read(records)
    assert len(sent.actions) == 6
    assert "quokka" not in repr((sent.actions, sent.messages))
    assert [clean_action(action) for action in sent.actions] == sent.actions


def test_the_file_and_the_other_steps_stay():
    cleaned = clean_action(bash("cd shop && cat > .env <<EOF\nA=quokka\nEOF\nnpm test -- cart 2>&1"))
    assert cleaned.command == "cd shop && cat > .env <<EOF\n[redacted]\nEOF\nnpm test -- cart 2>&1"


def test_characters_beyond_ascii_stay_whole_or_go_whole():
    cleaned = clean_action(bash("cd 店 && echo 密{\U0010ffff > 設定.env && ls café"))
    assert cleaned.command == "cd 店 && echo [redacted] > 設定.env && ls café"


@pytest.mark.parametrize(
    "command",
    [
        "grep -i 'mail' .env > found.txt",
        "source .env && pytest -k 'cart' 2>/dev/null",
        "cp .env.example .env && git commit -m 'Start'",
        "echo '.env' >> .gitignore",
        "echo 'A=changeme' >> .env.example",
        "ssh -i deploy.pem host 'uptime'",
        "sed -i 's/process.env/settings/' app.js",
        "node -e 'rows.map(row => row.key)'",
        "cat > notes.md <<EOF\nPut the credentials in .env first.\nEOF",
    ],
)
def test_a_command_that_writes_no_secret_file_stays(command):
    assert clean_action(bash(command)).command == command


@pytest.mark.parametrize("heading", ["Add File: .env", "Update File: a.pem", "Update File: draft\n*** Move to: .env"])
def test_a_patch_to_a_secret_file_has_no_text(read, heading):
    patch = f"*** Begin Patch\n*** {heading}\n-A=wombat\n+A=quokka\n*** End Patch"
    rollout = Codex().add("response_item", type="custom_tool_call", name="apply_patch", call_id="a", input=patch)
    assert [(edit.old, edit.new) for edit in read(rollout.records).actions] == [(None, None)]


@pytest.mark.parametrize("path", ["/a/.env", "C:\\a\\.Env.production", "/a/b.pem", "/a/.netrc", "/a/.kube/config"])
def test_an_edit_to_a_secret_file_is_recorded_without_its_text(read, path):
    session = Claude().call("a", "Edit", file_path=path, old_string="wombat", new_string="quokka")
    session.add("attachment", attachment={"type": "edited_text_file", "filename": path, "snippet": "A=quokka"})
    assert [(edit.path, edit.old, edit.new) for edit in read(session.records).actions] == [(path, None, None)] * 2
