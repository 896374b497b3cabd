# The soulgraph server with its embedded database. falkordb.yaml and neo4j.yaml give it a database server instead.
name: soulgraph

services:
  soulgraph:
    build:
      context: ..
      dockerfile: compose/Dockerfile
    command: ["serve", "--host", "0.0.0.0", "--allow-host", "${SOULGRAPH_HOST:-localhost}"]
    init: true # reaps the daemon when it replaces itself
    restart: unless-stopped
    environment:
      SOULGRAPH_TOKEN: ${SOULGRAPH_TOKEN:?Copy example.env to .env and fill it in}
      TZ: ${TZ:-UTC}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - soulgraph:/data
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]
      interval: 15s
      timeout: 10s
      start_period: 120s

volumes:
  soulgraph:
