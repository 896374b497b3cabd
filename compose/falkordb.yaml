# soulgraph on a FalkorDB server, with the FalkorDB Browser at http://localhost:3000.
name: soulgraph-falkordb

services:
  soulgraph:
    extends:
      file: compose.yaml
      service: soulgraph
    environment:
      SOULGRAPH_DATABASE__URL: falkor://:${DATABASE_PASSWORD:?Copy example.env to .env and fill it in}@falkordb:6379
    depends_on:
      falkordb:
        condition: service_healthy

  falkordb:
    image: falkordb/falkordb:v4.18.11
    restart: unless-stopped
    environment:
      REDIS_ARGS: --requirepass ${DATABASE_PASSWORD} --appendonly yes --appendfsync always
      # By default the image cuts results at 10,000 rows, and keeps the text of recent queries, forgotten or not.
      # It also logs slow writes as their effects, whose replay can leave a graph that crashes the server.
      FALKORDB_ARGS: RESULTSET_SIZE -1 CMD_INFO no EFFECTS_THRESHOLD 1000000000000
      REDISCLI_AUTH: ${DATABASE_PASSWORD}
    ports:
      - 127.0.0.1:6379:6379
      - 127.0.0.1:3000:3000
    volumes:
      - falkordb:/var/lib/falkordb/data
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 5s
      start_period: 120s

volumes:
  soulgraph:
  falkordb:
