from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator

FALKORDB_SCHEMES = ("falkor", "falkors", "redis", "rediss")
NEO4J_SCHEMES = tuple(name + tls for name in ("neo4j", "bolt") for tls in ("", "+s", "+ssc"))


class Section(BaseModel):
    url: str | None = Field(
        None,
        description="A server to use instead of the embedded database: "
        "falkor://:PASSWORD@HOST:6379 or neo4j://USER:PASSWORD@HOST:7687.",
    )

    @field_validator("url")
    @classmethod
    def _names_a_server(cls, url: str | None) -> str | None:
        if not url:
            return None
        try:
            parts = urlsplit(url)
            is_sound = parts.scheme in FALKORDB_SCHEMES + NEO4J_SCHEMES and parts.hostname and parts.port != 0
        except ValueError:  # its message could quote the password
            is_sound = False
        if not is_sound or "@" in parts.path + parts.query + parts.fragment:
            raise ValueError(
                "write it like falkor://:PASSWORD@HOST:6379 or neo4j://USER:PASSWORD@HOST:7687, "
                "with the password percent-encoded"
            )
        return url
