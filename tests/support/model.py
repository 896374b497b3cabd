"""A mock of an OpenAI-compatible endpoint on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from soulgraph.llm import consent


def completion(content, usage=None, **choice):
    """A reply whose message is this JSON value or text. Without `usage` it reports a token for four characters."""
    message = {"role": "assistant", "content": content if isinstance(content, str | None) else json.dumps(content)}
    return {"body": {"choices": [{"message": message, "finish_reason": "stop"} | choice], "usage": usage}}


def empty(schema, definitions=None):
    """The least that satisfies a strict schema."""
    definitions = schema.get("$defs", definitions)
    if "$ref" in schema:
        return empty(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return empty(schema["anyOf"][-1], definitions)
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: empty(part, definitions) for name, part in schema["properties"].items()}
    return {"array": [], "string": "", "boolean": True, "integer": 0, "number": 0}.get(schema.get("type"))


class Model:
    """`with Model() as model: app = open_app(model.settings)`.

    A request gets the next of `replies`, each with any of body, status, headers and delay. After those it gets what
    `answers[title of its schema](prompt)` returns, or else the emptiest valid answer.
    """

    def __init__(self):
        self.replies, self.answers, self.requests, self.headers = [], {}, [], []
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                mock.requests.append(request)
                mock.headers.append(self.headers)
                reply = mock.replies.pop(0) if mock.replies else mock._answer(request)
                time.sleep(reply.get("delay", 0))
                body = reply.get("body", {"error": {"message": "no"}})
                if isinstance(body, dict) and body.get("usage", {}) is None:
                    read = sum(len(message["content"]) for message in request["messages"])
                    written = len(body["choices"][0]["message"]["content"] or "")
                    body = body | {"usage": {"prompt_tokens": read // 4, "completion_tokens": written // 4}}
                self.send_response(reply.get("status", 200))
                for name, value in ({"Content-Type": "application/json"} | reply.get("headers", {})).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a client that timed out has hung up
        url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.settings = {"model.backend": "openai", "model.url": url, "model.name": "mock"}

    def agreed(self, open_app, settings=None):
        """The app on this mock, for a person who has agreed to send their whole history."""
        app = open_app(self.settings | (settings or {}))
        consent.agree(app.store, 0)
        return app

    def _answer(self, request):
        schema = request["response_format"]["json_schema"]["schema"]
        answer = self.answers.get(schema["title"])
        return completion(answer(request["messages"][-1]["content"]) if answer else empty(schema))

    @property
    def asked(self):
        """The title of each request's schema."""
        return [request["response_format"]["json_schema"]["schema"]["title"] for request in self.requests]

    @property
    def sent(self):
        return json.dumps([request["messages"] for request in self.requests], ensure_ascii=False)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
