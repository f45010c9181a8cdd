# One bot, with its settings and its SQLite database in a volume. See docs/production.md.
name: nepse-mitra

services:
  mitra:
    build: ..
    env_file:
      - path: ../.env
        required: false
    # These outrank .env, which may have been written for running outside a container.
    environment:
      MITRA_HOME: /data
      MITRA_HTTP_HOST: 0.0.0.0
      MITRA_HTTP_PORT: "8080"
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    restart: unless-stopped
    # Longer than MITRA_LIMITS__DRAIN_SECONDS and the last deliveries.
    stop_grace_period: 40s
    init: true
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local

volumes:
  data:
