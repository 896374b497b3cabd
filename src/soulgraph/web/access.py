"""Access rules for the HTTP server: its token, the hosts and origins that it accepts, and the page's cookie."""

import hmac
import ipaddress
import os
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home, write_atomically


@dataclass(frozen=True)
class Access:
    token: str | None  # None means that no token is needed
    names: frozenset[str] = frozenset()  # host names by which clients reach it, besides localhost and addresses

    def accepts(self, token: str) -> bool:
        return self.token is None or equals_secret(token, self.token)

    def knows_host(self, host: str) -> bool:
        """Check the Host header, against DNS rebinding.

        A hostile page can reach a local port by pointing its own name at it. An IP address cannot be rebound, so a
        server with a token accepts any.
        """
        name = _host_name(f"//{host}")
        if self.token is None:
            return is_loopback(name)
        return name == "localhost" or name in self.names or _address(name) is not None

    def knows_origin(self, origin: str, host: str) -> bool:
        return origin in (f"http://{host}", f"https://{host}") or _host_name(origin) in self.names

    # A browser sends a host's cookies to all its ports, whoever listens there. So the page's cookie is bound to a
    # path that cannot be guessed, and neither is enough alone.
    @property
    def page_path(self) -> str:
        return f"/ui/{self._derived('path')[:24]}"

    @property
    def cookie(self) -> str:
        return self._derived("cookie")

    def _derived(self, purpose: str) -> str:
        return hmac.new((self.token or "").encode(errors="replace"), purpose.encode(), "sha256").hexdigest()


def equals_secret(given: str, secret: str) -> bool:
    """Compare in constant time."""
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def new_token() -> str:
    return secrets.token_urlsafe(32)


def checked_token(token: str) -> str:
    token = token.strip()
    if not token or not token.isascii() or not token.isprintable() or " " in token:
        raise SoulgraphError("A token is one word of printable ASCII. `openssl rand -hex 32` makes a good one.")
    return token


def server_token(home: Home) -> str:
    """Return $SOULGRAPH_TOKEN, or else the home's own token, which is generated on first use."""
    if given := os.environ.get("SOULGRAPH_TOKEN"):
        return checked_token(given)
    file = home.root / "token"
    if not file.exists():
        home.create()
        write_atomically(file, new_token() + "\n")
    return checked_token(file.read_text(errors="replace"))
