# docker compose up                  the gateway, Redis, Prometheus and Grafana
# docker compose --profile demo up   the same, fed with replayed traffic. It needs no key.
name: firebreak

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-firebreak: &firebreak
  <<: *confined
  build: { context: ., dockerfile: deploy/Dockerfile }
  read_only: true
  entrypoint: [sh, /etc/firebreak/with-secrets.sh, firebreak]
  # A folder, because a mounted file goes stale when an editor replaces it.
  volumes: ["./deploy/compose:/etc/firebreak:ro", "secrets:/data:ro"]

services:
  secrets:
    <<: *firebreak
    entrypoint: [sh, /etc/firebreak/make-secrets.sh]
    volumes: ["./deploy/compose:/etc/firebreak:ro", "secrets:/data"]
    network_mode: none
    healthcheck: { disable: true }

  gateway:
    <<: *firebreak
    command:
      [serve, --config, /etc/firebreak/firebreak.yaml, --policy, /etc/firebreak/policy.yaml, --shutdown-timeout, "30"]
    environment:
      REDIS_ADDRESS: redis:6379
      # So that the console can show where a target came from.
      FIREBREAK_EXCERPTS: passage
      # Half of what Redis may hold.
      FIREBREAK_MAX_HISTORY_MB: "128"
    ports: ["127.0.0.1:8787:8787", "127.0.0.1:9464:9464"]
    stop_grace_period: 40s
    restart: unless-stopped
    depends_on:
      redis: { condition: service_healthy }

  redis:
    <<: *confined
    image: redis:7.4-alpine
    user: redis
    read_only: true
    command:
      - sh
      - -c
      - exec redis-server --appendonly yes --maxmemory 256mb --requirepass "$$(cat /secrets/redis-password)"
    volumes: ["secrets:/secrets:ro", "redis:/data"]
    healthcheck:
      test: REDISCLI_AUTH=$$(cat /secrets/redis-password) redis-cli ping | grep -q PONG
      interval: 5s
    restart: unless-stopped
    depends_on:
      secrets: { condition: service_completed_successfully }

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    # Anyone on this machine may look, and there is no account with a default password.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/var/lib/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

  replay:
    <<: *firebreak
    profiles: [demo]
    command: [replay, --gateway, "http://gateway:8787/demo/v1", --upstream-host, 0.0.0.0, --rate, "5", --duration, 60m]
    healthcheck: { disable: true }
    depends_on:
      gateway: { condition: service_healthy }

volumes:
  secrets:
  redis:
  prometheus:
