"""An invented agent, "Example", with a transcript format, hooks and a rule file of its own."""

from collections.abc import Iterator

from soulgraph.agents.common.agent import Agent
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core.events import Event, PromptSubmitted, Reply, ToolCall, ToolUse
from soulgraph.core.messages import Message
from soulgraph.core.places import locate
from soulgraph.core.records import Record, epoch_seconds, required, string


class ExampleLog(Reader):
    """Reads lines such as {"chat": "c1", "turn": "1", "folder": "/shop", "when": "…", "by": "me", "words": "…"}."""

    name = "example"
    appends = is_transcript = True

    @staticmethod
    def claims(record: Record) -> bool:
        return {"chat", "turn", "words"} <= record.keys()

    def read(self, record: Record) -> Iterator[Entry]:
        chat, turn, folder = (required(record, name) for name in ("chat", "turn", "folder"))
        is_prompt = record.get("by") == "me"
        self.place = locate(folder)
        yield Message(
            key=f"example:{chat}:{turn}",
            source_id=turn,
            session=chat,
            place=self.place,
            at=epoch_seconds(record.get("when")),
            role="user" if is_prompt else "assistant",
            via="prompt" if is_prompt else "reply",
            text=string(record["words"]),
            origin=self.name,
            cwd=folder,
        )


class Example(Agent):
    name = "example"
    title = "Example"
    readers = (ExampleLog,)
    rule_file_names = ("EXAMPLE.md",)

    def read_event(self, hook: str, payload: Record) -> Event | None:
        chat, folder, words = (string(payload.get(name)) for name in ("chat", "folder", "words"))
        if hook == "asked":
            return PromptSubmitted(agent=self.name, hook=hook, session=chat, cwd=folder, prompt=words)
        if hook == "running":
            return ToolCall(agent=self.name, hook=hook, session=chat, cwd=folder, use=ToolUse("Bash", command=words))
        return None

    def write_reply(self, event: Event, reply: Reply) -> Record:
        if reply.decision == "deny":
            return {"refuse": reply.reason}
        return {"hint": reply.context} if reply.context else {}


AGENT = Example()
