"""Errors meant to be read by a person or an agent."""


class SoulgraphError(Exception):
    """Something the caller can put right. The message names the cause and the next step."""


class NotFound(SoulgraphError):
    """Nothing in the memory has the id or name that was asked for."""


class Unavailable(SoulgraphError):
    """The daemon, the database or a server did not answer. The same request may work later."""


class ServerUnavailable(Unavailable):
    """The server that this device is connected to cannot be used."""


class DatabaseUnavailable(Unavailable):
    """The graph database does not answer."""
