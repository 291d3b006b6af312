# `docker compose up -d` needs nothing else. Settings go in .env (see .env.example), and other changes in
# compose.override.yaml. Keep this file valid for docker-compose 1.29, which older NAS systems have.

x-service: &service
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 2g
  pids_limit: 1024
  stop_grace_period: 30s # On a busy small machine, a clean stop can take longer than the usual 10 s.
  logging: {driver: json-file, options: {max-size: 10m, max-file: "3"}}
  environment: &environment
    TZ: ${TZ:-}
  depends_on:
    provision: {condition: service_completed_successfully}
  healthcheck: &health
    test: curl -fsS --noproxy '*' http://127.0.0.1:8000/livez
    # A check costs as much as minutes of an idle service. Docker 25 and later check every 5 s until the first success.
    interval: 5m
    timeout: 10s
    start_period: 2m

x-build: &build
  context: .
  args:
    PYTHON_IMAGE: ${AIW_PYTHON_IMAGE:-python:3.13-slim-trixie}
    POSTGRES_IMAGE: ${AIW_POSTGRES_IMAGE:-pgvector/pgvector:0.8.6-pg18-trixie}
    RUNNER_IMAGE: ${AIW_RUNNER_IMAGE:-toolchain}
    OWN_MODEL: ${AIW_MODEL:-}

x-after-init: &after-init
  init: {condition: service_completed_successfully}

services:
  gateway:
    <<: *service
    build: {<<: *build, target: gateway}
    ports: ["${AIW_BIND:-127.0.0.1}:${AIW_PORT:-8765}:8000"]
    networks: [default, outside]
    # It asks only for the other services. While one is down, a host of that name on your network must not get its calls.
    dns: 127.0.0.1
    dns_opt: ["timeout:1", "attempts:1"]
    environment: &with-token
      <<: *environment
      AIW_OWNER_TOKEN: ${AIW_OWNER_TOKEN:-} # Init stores it. Naming it here restarts the gateway when it changes.
      AIW_AUDIT_DAYS: ${AIW_AUDIT_DAYS:-}
      AIW_PUBLIC_URL: ${AIW_PUBLIC_URL:-}
      AIW_DASHBOARD_URL: ${AIW_DASHBOARD_URL:-}
      AIW_OAUTH_REDIRECTS: ${AIW_OAUTH_REDIRECTS:-}
      AIW_OAUTH_CLIENT_SITES: ${AIW_OAUTH_CLIENT_SITES:-}
      AIW_ALLOWED_ORIGINS: ${AIW_ALLOWED_ORIGINS:-}
      AIW_HOST_LOCALTIME: /run/host-localtime
      AIW_PROJECTS: ${AIW_PROJECTS:-}
    volumes: ["secrets-gateway:/run/secrets:ro", "/etc/localtime:/run/host-localtime:ro"]
    healthcheck: {<<: *health, interval: 1m} # The tunnel waits for this one.

  memory:
    <<: *service
    build: {<<: *build, target: memory}
    networks: {default: {aliases: [memory.hub.invalid]}}
    environment:
      <<: *environment
      AIW_CLAIM_HOURS: ${AIW_CLAIM_HOURS:-}
      AIW_COLD: ${AIW_COLD:-}
      AIW_EMBEDDER_URL: http://embedder:8000
      AIW_MODEL: ${AIW_MODEL:-}
    volumes: ["secrets-memory:/run/secrets:ro"]

  search: &search
    <<: *service
    build: {<<: *build, target: search}
    networks: {default: {aliases: [search.hub.invalid]}}
    user: ${PUID:-1000}:${PGID:-1000}
    mem_limit: 4g
    environment:
      <<: *environment
      AIW_DOCUMENTS: /roots/documents
      AIW_DOCUMENTS_HOST_PATH: ${AIW_DOCUMENTS:-./examples/documents}
      AIW_EXCLUDE: ${AIW_EXCLUDE:-}
      AIW_MAX_FILE_MIB: ${AIW_MAX_FILE_MIB:-}
      AIW_MAX_TEXT_CHARACTERS: ${AIW_MAX_TEXT_CHARACTERS:-}
      AIW_INDEXER_PROCESSES: ${AIW_INDEXER_PROCESSES:-}
      AIW_WATCH: ${AIW_WATCH:-}
      AIW_EMBEDDER_URL: http://embedder:8000
      AIW_MODEL: ${AIW_MODEL:-}
    volumes:
      - secrets-search:/run/secrets:ro
      # The short form would take a relative path with no ./ for the name of a volume.
      - type: bind
        source: ${AIW_DOCUMENTS:-./examples/documents}
        target: /roots/documents
        read_only: true

  indexer:
    <<: *search
    networks: [default]
    cpu_shares: 512 # Agents' calls come first when the processor is busy.
    command: python -m workspace_search.indexer
    healthcheck: {<<: *health, test: python -m workspace_search.indexer --check, timeout: 20s}

  embedder:
    <<: *service
    build: {<<: *build, target: embedder}
    mem_limit: 1g
    cpu_shares: 512
    environment:
      <<: *environment
      AIW_MODEL: ${AIW_MODEL:-}
      AIW_MODEL_MOUNT: /model
    volumes: ["secrets-embedder:/run/secrets:ro", "${AIW_MODEL:-off}:/model:ro"]
    depends_on: *after-init

  worker:
    <<: *service
    build: {<<: *build, target: worker}
    networks: [default, outside]
    environment:
      <<: *environment
      # It needs your network's names too, so it calls the other services by names that no host there can have.
      AIW_MEMORY_URL: http://memory.hub.invalid.:8000
      AIW_SEARCH_URL: http://search.hub.invalid.:8000
      AIW_DATABASE_URL: postgresql://postgres.hub.invalid.:5432/workspace
      AIW_BROKER_URL: redis://redis.hub.invalid.:6379/0
      AIW_BACKUPS_HOST_PATH: ${AIW_BACKUPS:-./backups}
      AIW_BACKUP_HOUR: ${AIW_BACKUP_HOUR:-}
      AIW_BACKUP_KEEP_DAYS: ${AIW_BACKUP_KEEP_DAYS:-}
      AIW_BACKUP_KEEP_MONTHS: ${AIW_BACKUP_KEEP_MONTHS:-}
      AIW_ALERT_WEBHOOK: ${AIW_ALERT_WEBHOOK:-}
      AIW_ALERT_FREE_MIB: ${AIW_ALERT_FREE_MIB:-}
    volumes: ["secrets-worker:/run/secrets:ro", "sync:/sync", "${AIW_BACKUPS:-./backups}:/backups"]

  flower:
    <<: *service
    build: {<<: *build, target: worker}
    command: python -m workspace_worker.flower
    volumes: ["secrets-flower:/run/secrets:ro"]
    healthcheck: {<<: *health, test: "curl -fsS --noproxy '*' http://127.0.0.1:8000/flower/healthcheck"}

  postgres:
    <<: *service
    image: ${AIW_POSTGRES_IMAGE:-pgvector/pgvector:0.8.6-pg18-trixie}
    networks: {default: {aliases: [postgres.hub.invalid]}}
    user: postgres
    # The statement and the detail of an error would put users' text in the log.
    command: postgres -c log_min_error_statement=panic -c log_error_verbosity=terse
    environment: {<<: *environment, POSTGRES_PASSWORD_FILE: /run/secrets/postgres_password}
    volumes: ["secrets-postgres:/run/secrets:ro", "postgres:/var/lib/postgresql"]
    tmpfs: [/tmp, "/run/postgresql:uid=999,gid=999"]
    shm_size: 256m
    stop_grace_period: 1m
    depends_on: *after-init
    healthcheck: {<<: *health, test: pg_isready -h 127.0.0.1}

  redis:
    <<: *service
    image: ${AIW_REDIS_IMAGE:-redis:8.8}
    networks: {default: {aliases: [redis.hub.invalid]}}
    user: redis
    # The image's own entrypoint would load modules that a broker has no use for.
    entrypoint: redis-server /run/secrets/redis.conf
    volumes: ["secrets-redis:/run/secrets:ro"]
    tmpfs: [/data]
    depends_on: *after-init
    healthcheck: {<<: *health, test: redis-cli ping | grep -q NOAUTH}

  meilisearch:
    <<: *service
    image: ${AIW_MEILISEARCH_IMAGE:-getmeili/meilisearch:v1.53.2}
    user: "1000:1000"
    command: [sh, -c, "export MEILI_MASTER_KEY=$$(cat /run/secrets/meilisearch_key) && exec meilisearch"]
    environment:
      <<: *environment
      MEILI_ENV: production
      MEILI_NO_ANALYTICS: "true"
      MEILI_LOG_LEVEL: WARN # Its request log would hold users' queries.
      MEILI_MAX_INDEXING_MEMORY: 512MiB
      TMPDIR: /meili_data
    # Without nocopy, the empty volume would take the owner of the image's folder, which is root.
    volumes: ["secrets-meilisearch:/run/secrets:ro", "meilisearch-1-53-2:/meili_data:nocopy"]
    depends_on: *after-init
    # Its /health opens the database, which writes to a lock file on the disk.
    healthcheck: {<<: *health, test: "curl -fsS --noproxy '*' http://127.0.0.1:7700/"}

  # Only with COMPOSE_PROFILES=files and AIW_PROJECTS: guarded changes to project files. See docs/files.md.
  files:
    <<: *service
    profiles: [files]
    build: {<<: *build, target: files}
    user: ${PUID:-1000}:${PGID:-1000}
    environment:
      <<: *environment
      AIW_PROJECTS: /projects
      AIW_PROJECTS_HOST_PATH: ${AIW_PROJECTS:-}
      AIW_MAX_FILE_MIB: ${AIW_MAX_FILE_MIB:-}
      AIW_COMMAND_SECONDS: ${AIW_COMMAND_SECONDS:-}
      AIW_JOURNAL_DAYS: ${AIW_JOURNAL_DAYS:-}
      AIW_JOURNAL_MIB: ${AIW_JOURNAL_MIB:-}
    volumes:
      - secrets-files:/run/secrets:ro
      - runner-socket:/run/runner
      - &projects {type: bind, source: "${AIW_PROJECTS:-/dev/null}", target: /projects}

  # Runs the commands. It has no network and no secret.
  runner:
    <<: *service
    profiles: [files]
    build: {<<: *build, target: runner}
    user: ${PUID:-1000}:${PGID:-1000}
    network_mode: none
    mem_limit: 4g
    cpu_shares: 512
    tmpfs: ["/tmp:exec,mode=1777"]
    environment:
      <<: *environment
      AIW_CONFINE_COMMANDS: ${AIW_CONFINE_COMMANDS:-}
    volumes: ["runner-socket:/run/runner", *projects]
    depends_on: {}
    healthcheck: {<<: *health, test: test -S /run/runner/runner.sock}

  # Only with `--profile tunnel`: lets ChatGPT in with no open port. See docs/connect/remote.md.
  tunnel:
    <<: *service
    profiles: [tunnel]
    image: ghcr.io/openai/tunnel-client:${AIW_TUNNEL_VERSION:-v0.0.20}
    networks: [outside]
    environment:
      CONTROL_PLANE_TUNNEL_ID: ${AIW_TUNNEL_ID:-}
      CONTROL_PLANE_API_KEY: ${AIW_TUNNEL_API_KEY:-}
      MCP_SERVER_URL: http://gateway:8000/mcp
      MCP_STARTUP_WAIT_TIMEOUT: 60s
      MCP_EXTRA_HEADERS: "Authorization: env:GATEWAY_AUTHORIZATION"
      MCP_DISCOVERY_EXTRA_HEADERS: "Authorization: env:GATEWAY_AUTHORIZATION"
      GATEWAY_AUTHORIZATION: Bearer ${AIW_TUNNEL_TOKEN:-}
    depends_on:
      gateway: {condition: service_healthy}
    healthcheck: {disable: true}

  # Runs once at each start: generates missing secrets, and hands Meilisearch its volume and the worker its backups.
  init:
    <<: *service
    build: {<<: *build, target: setup}
    command:
      - sh
      - -c
      - >-
        python -m ai_workspace.secrets /secrets /postgres && chown 1000:1000 /meilisearch
        && python -m workspace_worker.backup.folder /backups /earlier-backups
    user: root
    cap_add: [CHOWN, DAC_OVERRIDE]
    network_mode: none
    environment: *with-token
    volumes:
      - postgres:/postgres:ro
      - "${AIW_BACKUPS:-./backups}:/backups"
      - backups:/earlier-backups
      - meilisearch-1-53-2:/meilisearch
      - secrets-setup:/secrets/setup
      - secrets-gateway:/secrets/gateway
      - secrets-memory:/secrets/memory
      - secrets-search:/secrets/search
      - secrets-embedder:/secrets/embedder
      - secrets-worker:/secrets/worker
      - secrets-files:/secrets/files
      - secrets-flower:/secrets/flower
      - secrets-postgres:/secrets/postgres
      - secrets-redis:/secrets/redis
      - secrets-meilisearch:/secrets/meilisearch
    restart: "no"
    depends_on: {}
    healthcheck: {disable: true}

  # Runs once at each start: gives each service its Postgres role and schema.
  provision:
    <<: *service
    build: {<<: *build, target: setup}
    command: python -m ai_workspace.common.server.provision
    volumes: ["secrets-setup:/run/secrets:ro"]
    restart: "no"
    depends_on:
      postgres: {condition: service_started}
    healthcheck: {disable: true}

  # Only by hand, with the stack stopped: `docker compose run --rm restore latest`. See docs/backups.md.
  restore:
    <<: *service
    profiles: [restore]
    build: {<<: *build, target: worker}
    entrypoint: [tini, --, python, -m, workspace_worker.backup.restore]
    volumes: ["secrets-setup:/run/secrets:ro", "${AIW_BACKUPS:-./backups}:/backups:ro"]
    restart: "no"
    healthcheck: {disable: true}

networks:
  # No route out: only the services that also join `outside` can reach anything but each other.
  default: {internal: true}
  outside:

volumes:
  postgres:
  # Release 0.1.0 kept its dumps here. Init moves them to the backups folder.
  backups:
  # The Git clone, token and deploy key.
  sync:
  runner-socket:
  # Stays empty. It is mounted where AIW_MODEL names no folder.
  "off":
  # Meilisearch opens only its own version's data. A new version gets a new volume, filled from Postgres.
  meilisearch-1-53-2:
  secrets-setup:
  secrets-gateway:
  secrets-memory:
  secrets-search:
  secrets-embedder:
  secrets-worker:
  secrets-files:
  secrets-flower:
  secrets-postgres:
  secrets-redis:
  secrets-meilisearch:
