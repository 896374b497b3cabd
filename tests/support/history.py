"""Small histories for tests."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from soulgraph.core.messages import Message, Place
from soulgraph.core.times import iso

START = datetime(2026, 5, 4, 9, tzinfo=UTC).timestamp()
DAY = 86400


def session(name, *turns, project="shop", day=0):
    """Messages that alternate between the person and the agent, a minute apart. Source ids are `name/position`."""
    return [
        Message(
            key=f"{project}/{name}/{n}",
            source_id=f"{name}/{n}",
            session=name,
            place=project if isinstance(project, Place) else Place(project),
            at=START + day * DAY + 60 * n,
            role="assistant" if n % 2 else "user",
            text=text,
            origin="messages",
            via="reply" if n % 2 else "prompt",
        )
        for n, text in enumerate(turns)
    ]


def write_messages(path, messages):
    rows = [
        {"id": m.source_id, "session": m.session, "project": m.place.name, "time": iso(m.at), "role": m.role}
        | {"text": m.text}
        for m in messages
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_transcript(cwd, name, *turns, day=0):
    """A Claude Code transcript of alternating turns. Returns the fields that its hook events share."""
    cwd.mkdir(parents=True, exist_ok=True)
    path = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", str(cwd).replace("/", "-"), f"{name}.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        for n, message in enumerate(session(name, *turns, day=day)):
            content = [{"type": "text", "text": message.text}] if n % 2 else message.text
            record = {
                "type": message.role,
                "uuid": f"{name}-{n}",
                "parentUuid": f"{name}-{n - 1}" if n else None,
                "sessionId": name,
                "timestamp": iso(message.at),
                "cwd": str(cwd),
                "message": {"role": message.role, "content": content},
            }
            print(json.dumps(record), file=file)
    return {"session_id": name, "transcript_path": str(path), "cwd": str(cwd)}
