"""A connected device's calls to its server. `web.routes` is the other end."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import httpx
import orjson

from soulgraph.core import errors, progress
from soulgraph.core.errors import ServerUnavailable, SoulgraphError
from soulgraph.core.network import NETWORK_ERRORS, BadProxy, http_client
from soulgraph.daemon.wire import encode

# A server sends a line every few seconds however long its work takes, so silence means that it is gone.
NORMAL_TIMEOUT = httpx.Timeout(30, connect=5)
HOOK_TIMEOUT = httpx.Timeout(1.5, connect=0.7)  # inside the hook's own deadline


class TokenRefused(ServerUnavailable):
    """The server does not accept the token."""


class RemoteStore:
    """An HTTP client for the store's ops on a server."""

    def __init__(self, url: str, token: str | None) -> None:
        self.url, self._token = url, token

    @cached_property
    def _http(self) -> httpx.Client:
        """Made at the first call, so that a bad proxy variable is an outage and does not stop the daemon's start."""
        token = {"authorization": f"Bearer {self._token}"} if self._token else {}
        headers = {"content-type": "application/json"} | token
        return http_client(self.url, base_url=self.url, headers=headers)

    def send(self, op: str, args: dict[str, Any], timeout: httpx.Timeout = NORMAL_TIMEOUT) -> Any:
        try:
            try:
                return self._post(op, encode(args), timeout)
            except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):  # a keep-alive connection had died
                return self._post(op, encode(args), timeout)
        except NETWORK_ERRORS as error:
            raise ServerUnavailable(
                f"The server at {self.url} does not answer ({str(error) or type(error).__name__}). "
                "Check the network, and that `soulgraph serve` runs there. Conversations are sent once it is back."
            ) from None

    def _post(self, op: str, body: bytes, timeout: httpx.Timeout) -> Any:
        with self._http.stream("POST", f"/op/{op}", content=body, timeout=timeout) as response:
            if response.status_code != 200 or "ndjson" not in response.headers.get("content-type", ""):
                raise self._error_for(response)
            last: dict[str, Any] = {}
            unfinished = b""
            for chunk in response.iter_bytes():  # to the end, or the connection cannot be used again
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                for last in map(orjson.loads, lines):
                    if "progress" in last:
                        progress.report(*last["progress"])
        if "error" in last:
            raise getattr(errors, last["type"], SoulgraphError)(last["error"])
        if "result" not in last:
            raise httpx.ReadError("its answer was cut short")
        return last["result"]

    def _error_for(self, response: httpx.Response) -> SoulgraphError:
        """Return the error to raise for a response that is not an op's answer."""
        status = response.status_code
        if status == 401:
            return TokenRefused(
                f"The server at {self.url} refuses the token. Run `soulgraph connect {self.url}` again."
            )
        if status == 413:
            return SoulgraphError(f"The server at {self.url} finds a request too large. Let its proxy take 32 MB.")
        if response.is_redirect:
            return ServerUnavailable(
                f"{self.url} redirects to {response.headers.get('location')}. Connect to that server."
            )
        try:
            detail = orjson.loads(response.read())["error"]
        except (orjson.JSONDecodeError, KeyError, TypeError):
            detail = "Check the address, and that `soulgraph serve` runs behind it."
        return ServerUnavailable(f"The server at {self.url} answers with status {status}. {detail}")

    def close(self) -> None:
        with suppress(BadProxy):
            self._http.close()
