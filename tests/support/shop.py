"""A repository with rule files, and hook calls made in it."""

import subprocess

from soulgraph.reflection.principles import verdicts


def git(folder, *words):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True)


class Shop:
    """A repository, and one session in it."""

    def __init__(self, app, root):
        self.app, self.root, self.calls = app, root, 0
        root.mkdir()
        git(root, "init", "-b", "main")
        self.common = {"session_id": "s", "cwd": str(root), "transcript_path": str(root.parent / "s.jsonl")}

    def write(self, *rules, file="CLAUDE.md", header=""):
        path = self.root / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(header + "".join(f"- {rule}\n" for rule in rules))
        self.app.send("adopt_rules", cwd=str(self.root))

    def principle(self, words):
        (found,) = [p for p in verdicts.listed(self.app.store) if words in p.text and p.is_live]
        return found

    def guard(self, rule):
        self.write(rule)
        return self.app.ask("accept_guard", principle=self.principle(rule).id)["id"]

    def use(self, tool, given, **fields):
        self.calls += 1
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"call{self.calls}"}
        return self.app.hook("PreToolUse", **self.common | call | fields).get("hookSpecificOutput", {})

    def decision(self, command, **fields):
        return self.use("Bash", {"command": command}, **fields).get("permissionDecision")

    def edit(self, path, **fields):
        return self.use("Edit", {"file_path": str(self.root / path), "old_string": "a", "new_string": "b"}, **fields)

    def stop(self, said="Done.", **fields):
        return self.app.hook("Stop", **self.common, last_assistant_message=said, **fields).get("reason")

    def prompt(self, text):
        return self.app.context("UserPromptSubmit", **self.common, prompt=text)
