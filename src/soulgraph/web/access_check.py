"""The checks in front of every route: Host, Origin, the token and the size of the body."""

import base64
import hashlib
from urllib.parse import parse_qs

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from soulgraph.web.access import Access, equals_secret

LONGEST_BODY = 32 * 2**20  # a batch of messages from a device, with room to spare
LONGEST_FORM = 4096
COOKIE = "soulgraph"
HEADERS = {
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}

# A link carries the token in its fragment, which reaches no server's log.
SIGN_IN_SCRIPT = """const token = new URLSearchParams(location.hash.slice(1)).get("token");
if (token) {
  history.replaceState(null, "", location.pathname);
  document.forms[0].token.value = token;
  document.forms[0].submit();
}"""
SIGN_IN = f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>Sign in to soulgraph</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<body style="font: 16px/1.5 system-ui; max-width: 28rem; margin: 20vh auto; padding: 0 1rem"><main>
<h1>soulgraph</h1><p>NOTE</p>
<form method="post" action="/sign-in"><label>Token <input name="token" type="password" required autofocus></label>
<button>Sign in</button></form></main><script>{SIGN_IN_SCRIPT}</script></html>"""
SIGN_IN_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
    f"script-src 'sha256-{base64.b64encode(hashlib.sha256(SIGN_IN_SCRIPT.encode()).digest()).decode()}'"
)


class AccessDenied(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


class AccessCheck:
    """ASGI middleware that routes a request by its credentials.

    A request with the bearer token goes to `routes`, a signed-in browser only to `page`, and anyone to `health`.
    """

    def __init__(self, access: Access, *, routes: ASGIApp, page: ASGIApp, health: ASGIApp) -> None:
        self._access, self._routes, self._page, self._health = access, routes, page, health

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        try:
            app, body = await self._admit(request)
        except AccessDenied as refusal:
            app, body = _refuse(request, refusal), b""
        except ClientDisconnect:
            return
        await app(scope, replaying(body, receive), send_with_headers)

    async def _admit(self, request: Request) -> tuple[ASGIApp, bytes]:
        """Return the app that should answer the request, and the request's body. Raises `AccessDenied`."""
        access, path = self._access, request.scope["path"]
        if path == "/health":
            return self._health, b""
        self._check_source(request)
        if path == "/sign-in" and request.method == "POST":
            return self._sign_in(request, await _read(request, LONGEST_FORM)), b""
        # The cookie is checked first, so that timing tells nothing about the path.
        if equals_secret(request.cookies.get(COOKIE, ""), access.cookie) and path.startswith(access.page_path + "/"):
            request.scope["root_path"] = access.page_path
            return self._page, await _read(request, LONGEST_BODY)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if not access.accepts(token.strip() if scheme.lower() == "bearer" else ""):
            raise AccessDenied(401, "This needs the server's token, which `soulgraph serve` names when it starts.")
        return self._routes, await _read(request, LONGEST_BODY)

    def _check_source(self, request: Request) -> None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._access.knows_host(host):
            raise AccessDenied(
                421, "The server does not know this host name. Name it in `soulgraph serve --allow-host`."
            )
        if origin is not None and not self._access.knows_origin(origin, host):
            raise AccessDenied(403, "Pages of other sites may not use this server.")
        if self._access.token is None and {"forwarded", "x-forwarded-for"} & set(request.headers):
            raise AccessDenied(403, "A server without a token is for its own machine. Start it without --no-token.")

    def _sign_in(self, request: Request, form: bytes) -> Response:
        if not self._access.accepts(parse_qs(form.decode(errors="replace")).get("token", [""])[0].strip()):
            raise AccessDenied(401, "That is not the token. Copy it again, or run `soulgraph ui` for a fresh link.")
        path = self._access.page_path + "/"
        response = RedirectResponse(path, 303)
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, self._access.cookie, path=path, secure=secure, httponly=True, samesite="strict")
        return response


def replaying(body: bytes, receive: Receive) -> Receive:
    """Wrap `receive` so that the next reader gets a body that has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


async def _read(request: Request, limit: int) -> bytes:
    too_long = AccessDenied(413, f"A request here may be {limit:,} bytes at most. Send it in parts.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_long
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_long
    return bytes(body)


def _refuse(request: Request, refusal: AccessDenied) -> Response:
    headers = {"www-authenticate": 'Bearer realm="soulgraph"'} if refusal.status == 401 else {}
    if refusal.status == 401 and "text/html" in request.headers.get("accept", ""):
        headers["content-security-policy"] = SIGN_IN_POLICY
        return HTMLResponse(SIGN_IN.replace("NOTE", refusal.message.replace("`", "")), 401, headers)
    return JSONResponse({"error": refusal.message}, refusal.status, headers)
