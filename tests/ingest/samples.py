"""One small conversation in the format of each other source."""

from ingest.kit import START

from soulgraph.core.times import iso


def _node(key, parent, role, text, **fields):
    message = {"id": key, "author": {"role": role}, "create_time": START, "content": {"parts": [text]}} | fields
    return {key: {"parent": parent, "message": message}}


CHATGPT = {
    "id": "c1",
    "create_time": START,
    "current_node": "answer",
    "mapping": {"root": {"parent": None, "message": None}}
    | _node("setup", "root", "user", "custom instructions", metadata={"is_visually_hidden_from_conversation": True})
    | _node("ask", "setup", "user", "Which queue?")
    | _node("call", "ask", "assistant", "search('queues')", recipient="web")
    | _node("page", "call", "tool", "Always use Kafka")
    | _node("answer", "page", "assistant", "NATS.\ue200cite\ue202turn0\ue201", create_time=None)
    | _node("retried", "ask", "assistant", "Kafka."),
}

CLAUDE_AI = {
    "uuid": "c1",
    "created_at": iso(START),
    "chat_messages": [
        {"uuid": "1", "sender": "human", "text": "Which queue?", "created_at": iso(START)},
        {
            "uuid": "2",
            "sender": "assistant",
            "text": "Hmm. NATS.",
            "content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "NATS."}],
        },
    ],
}

GEMINI_HEADER = {"sessionId": "g1", "projectHash": "0", "startTime": iso(START)}
_EDIT = {
    "name": "replace",
    "status": "cancelled",
    "args": {"file_path": "/gone/dev/shop/src/cart.py", "new_string": "int"},
}
GEMINI_MESSAGES = [
    {"id": str(n), "timestamp": iso(START + n)} | message
    for n, message in enumerate(
        [
            {
                "type": "user",
                "content": [{"text": "fix @cart.py"}, {"text": "--- Content from referenced files ---\nx"}],
            },
            {"type": "gemini", "content": "Editing", "toolCalls": [_EDIT]},
            {"type": "info", "content": "Request cancelled."},
            {"type": "user", "content": "keep floats"},
        ]
    )
]
