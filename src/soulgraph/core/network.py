"""HTTP clients that connect directly to this machine, and to any other host through the environment's proxy."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

import httpx
import socksio

from soulgraph.core.errors import Unavailable

NETWORK_ERRORS = (httpx.HTTPError, httpx.InvalidURL, socksio.ProtocolError)  # httpx lets the last one through
_LIMITS = httpx.Limits(keepalive_expiry=240)  # so that a prompt seldom waits for a new connection


class BadProxy(Unavailable):
    """The environment names a proxy that httpx cannot use."""


def local_host(url: str) -> str | None:
    """The URL's host, if it is this machine. That includes 0.0.0.0, which OLLAMA_HOST often holds."""
    try:
        host = urlsplit(url).hostname or ""
        if host.rstrip(".").rpartition(".")[2] == "localhost":
            return host
        address = ipaddress.ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return None
    return host if address.is_loopback or address.is_unspecified else None


def http_client(url: str, **options: Any) -> httpx.Client:
    """A client for requests to this URL's host."""
    if local_host(url):  # a client that is given its transport reads no proxy variable
        return httpx.Client(transport=httpx.HTTPTransport(limits=_LIMITS), **options)
    httpx.URL(url)  # raises here for a bad URL, which would be reported as a bad proxy below
    try:
        return httpx.Client(limits=_LIMITS, **options)
    except (ValueError, httpx.InvalidURL):  # its message may quote the proxy's password
        raise BadProxy(
            "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY cannot be used. A proxy starts with http://, https:// or "
            "socks5://. Correct it, then run `soulgraph stop`."
        ) from None
