# soulgraph on a Neo4j server, with the Neo4j Browser at http://localhost:7474.
name: soulgraph-neo4j

services:
  soulgraph:
    extends:
      file: compose.yaml
      service: soulgraph
    environment:
      SOULGRAPH_DATABASE__URL: bolt://neo4j:${DATABASE_PASSWORD:?Copy example.env to .env and fill it in}@neo4j:7687
    depends_on:
      neo4j:
        condition: service_healthy

  neo4j:
    image: neo4j:5.26.22-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${DATABASE_PASSWORD}
      NEO4J_dbms_usage__report_enabled: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      test: ["CMD-SHELL", "cypher-shell -u neo4j -p \"$${NEO4J_AUTH#neo4j/}\" 'RETURN 1'"]
      interval: 15s
      timeout: 15s
      start_period: 120s

volumes:
  soulgraph:
  neo4j:
