"""Serves `static/`, and `POST api/OP`. Who may ask is checked before a request gets here, in `access_check`."""

from pathlib import Path

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from soulgraph.core.errors import NotFound, SoulgraphError, Unavailable
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call

STATIC = Path(__file__).with_name("static")
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# The hashes are of the two style sheets that force-graph adds to the page, and of the empty one that each starts as.
# With Trusted Types required, a browser makes markup of no string but the empty one (see the policy in dom.js).
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self'; "
    "style-src 'self' 'sha256-jtRRMYY2VbEXuBKbHvqM1/fPT8vazFrEooXdvwUK4y8=' "
    "'sha256-9xjtvxMT1ApHlgn9ohbh2FNfvK5Tqtzy94BjfXBeMSY=' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types default"
)


def _error(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status)


def _status_for(error: SoulgraphError) -> int:
    if isinstance(error, NotFound):
        return 404
    return 503 if isinstance(error, Unavailable) else 400


def build(call: Call) -> ASGIApp:
    files = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in TYPES}

    def file(request: Request) -> Response:
        if not (path := files.get(request.path_params["name"] or "index.html")):
            return _error("There is no such page.", 404)
        return Response(path.read_bytes(), media_type=TYPES[path.suffix], headers={"content-security-policy": POLICY})

    async def op(request: Request) -> Response:
        name = request.path_params["name"]
        # Another site cannot send this type without a preflight, which is never granted.
        if request.headers.get("content-type", "").partition(";")[0] != "application/json":
            return _error("Send the arguments as application/json.", 415)
        try:
            args = orjson.loads(await request.body())
        except orjson.JSONDecodeError:
            args = None
        if not isinstance(args, dict):
            return _error("Send the arguments as one JSON object.", 400)
        try:
            return JSONResponse(await run_in_threadpool(lambda: call(ops.for_web_page, name=name, args=args)))
        except SoulgraphError as error:
            return _error(str(error), _status_for(error))

    return Router([Route("/api/{name}", op, methods=["POST"]), Route("/{name:path}", file)], redirect_slashes=False)
