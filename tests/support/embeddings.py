"""A mock of an embedding endpoint on loopback."""

import json
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from soulgraph.index.embedder import LocalEmbedder, unit_rows


class Embeddings:
    """Ollama's list of models, and OpenAI's embeddings: the real model's vectors, reversed.

    `status(texts)` gives each answer's status. `baseline` becomes the cosine of texts that would have 0. Requests wait
    while `loaded` is clear, and `hung_up` tells whether a caller left meanwhile.
    """

    def __init__(self):
        self.seen, self.texts, self.status, self.baseline = [], [], lambda texts: 200, 0.0
        self.loaded, self.hung_up = threading.Event(), False
        self.loaded.set()
        self._model, mock = LocalEmbedder(), self
        self._model.fetch()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.reply(200, {"models": [{"name": "llama3:8b"}, {"name": "nomic-embed-text:latest"}]})

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                mock.seen.append((self.path, self.headers["Authorization"], request["model"]))
                mock.texts += request["input"]
                mock.loaded.wait()
                mock.hung_up |= bool(select.select([self.connection], [], [], 0)[0])
                self.reply(mock.status(request["input"]), {"data": mock._rows(request["input"])})

            def reply(self, status, body):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self.settings = {"embedding.provider": "openai", "embedding.url": self.url, "embedding.model": "mirror"}

    def _rows(self, texts):
        """Last first, and like Gemini's without an index of 0."""
        own = self._model.embed(texts)[:, ::-1] * (1 - self.baseline) ** 0.5
        vectors = unit_rows(np.c_[own, np.full(len(texts), self.baseline**0.5)]).tolist()
        return [{"embedding": row} | ({"index": n} if n else {}) for n, row in enumerate(vectors)][::-1]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.loaded.set()
        self._server.shutdown()
        self._server.server_close()
