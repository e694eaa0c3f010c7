# Set NEO4J_PASSWORD and REDIS_PASSWORD first. See docs/deployment.md.
x-graftwork: &graftwork
  # No shared `image`: Compose builds the services side by side, and two that write one tag can collide.
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 70s
  environment:
    GRAFTWORK_STORE: bolt://neo4j:7687
    GRAFTWORK_BROKER: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD}@redis:6379/0
    NEO4J_USERNAME: neo4j
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD}
    GRAFTWORK_SERVER_HOST: 0.0.0.0
    # A name with no value is passed on from the host, where it is set there.
    GRAFTWORK_BUDGET_DAILY_USD:
    GRAFTWORK_POLICY_DENY:
    GRAFTWORK_POLICY_TENANT:
    GRAFTWORK_LLM_PROVIDER:
    GRAFTWORK_LLM_BASE_URL:
    GRAFTWORK_LLM_MODEL:
    GRAFTWORK_LLM_API_KEY:
    GRAFTWORK_X_BEARER_TOKEN:
    GRAFTWORK_GITHUB_TOKEN:
    GITHUB_TOKEN:
    OPENAI_API_KEY:
    X_BEARER_TOKEN:
    XAI_API_KEY:
  volumes:
    - models:/home/graftwork/.cache/graftwork
    - config:/home/graftwork/.config/graftwork
  depends_on:
    neo4j: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, graftwork, doctor, --only, graph_connections]
    interval: 60s
    timeout: 30s

services:
  redis:
    image: redis:7
    user: redis
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD}
    ports: ["127.0.0.1:6379:6379"]
    volumes: [redis:/data]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_memory_heap_max__size: 2G
      NEO4J_server_memory_pagecache_size: 1G
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: [neo4j:/data]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:7474"]
      interval: 5s
      start_period: 60s

  worker:
    <<: *graftwork
    command: [graftwork, worker]

  scheduler:
    <<: *graftwork
    command: [graftwork, scheduler]

  server:
    <<: *graftwork
    command: [graftwork, serve]
    ports: ["127.0.0.1:8765:8765"]
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8765/healthz').raise_for_status()"]
      interval: 15s

volumes:
  config:
  models:
  neo4j:
  redis:
