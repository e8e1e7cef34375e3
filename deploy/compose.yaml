# Agnus on one machine. See docs/run/deployment.md.
name: agnus

x-agnus: &agnus
  image: agnus
  pull_policy: never # `migrate` builds it
  env_file: .env
  environment:
    AGNUS_BASE_URL: ${AGNUS_BASE_URL:?Set it in .env}
    SECRET_KEY: ${SECRET_KEY:?Set it in .env}
    FEEDBACK_SECRET: ${FEEDBACK_SECRET:?Set it in .env}
    DATABASE_URL: postgresql://agnus:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/agnus
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379/0
    # Docker's own networks: a proxy on the host arrives from their gateway.
    AGNUS_TRUSTED_PROXIES: ${AGNUS_TRUSTED_PROXIES:-172.16.0.0/12}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: ["/tmp:mode=1777,size=2g"]
  volumes: ["home:/var/lib/agnus"]
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-heartbeat: &heartbeat
  test: [CMD, sh, -c, "find /tmp/heartbeat -mmin -1 | grep -q ."]
  interval: 15s
  start_period: 60s

services:
  migrate:
    <<: *agnus
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [agnus, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *agnus
    command: [agnus, web, --bind, "0.0.0.0:8000"]
    # For a proxy on this machine, which ends TLS.
    ports: ["${AGNUS_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -Ic
        - "import http.client as h; c = h.HTTPConnection('127.0.0.1:8000'); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"
      interval: 15s
      timeout: 5s
      start_period: 60s

  # On SIGTERM a worker finishes its jobs. Each grace period outlasts the queue's time limit.
  worker-reviews:
    <<: *agnus
    command: [agnus, worker, --queues, reviews]
    healthcheck: *heartbeat
    stop_grace_period: 930s

  worker-embeddings:
    <<: *agnus
    command: [agnus, worker, --queues, embeddings]
    healthcheck: *heartbeat
    stop_grace_period: 930s

  worker-analysis:
    <<: *agnus
    command: [agnus, worker, --queues, analysis]
    healthcheck: *heartbeat
    stop_grace_period: 3630s

  scheduler:
    <<: *agnus
    command: [agnus, scheduler]
    healthcheck: *heartbeat

  postgres:
    image: pgvector/pgvector:0.8.2-pg18-trixie
    command: [postgres, -c, shared_buffers=512MB, -c, max_connections=200]
    environment:
      POSTGRES_USER: agnus
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    shm_size: 1g # for parallel index builds
    volumes: ["database:/var/lib/postgresql"]
    restart: unless-stopped
    stop_grace_period: 60s
    healthcheck:
      # Over TCP: while the image sets up its data, a temporary server answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, agnus]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:8.2
    # It saves nothing: PostgreSQL holds the jobs.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?Set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

volumes:
  database:
  home: # git mirrors, within AGNUS_MIRRORS_MB, and the embedding model
