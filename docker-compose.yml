# One Belfry node on port 8080, and a Redis that only it can reach.
#
#   printf 'BELFRY_JWT_SECRET=%s\nBELFRY_API_KEY=%s\n' "$(openssl rand -hex 32)" "$(openssl rand -hex 32)" >> .env
#   docker compose up --build
#
# Further settings, such as BELFRY_ALLOWED_ORIGINS, go in .env too.
name: belfry

services:
  belfry:
    build: .
    ports:
      - "8080:8080"
    env_file:
      - path: .env
        required: false
    environment:
      BELFRY_ADDR: ":8080"
      BELFRY_REDIS_URL: redis://redis:6379
      BELFRY_JWT_SECRET: ${BELFRY_JWT_SECRET:?set it in .env to 32 or more random bytes}
      BELFRY_API_KEY: ${BELFRY_API_KEY:?set it in .env to 32 or more random bytes, other than the secret}
    depends_on:
      redis:
        condition: service_healthy
    restart: unless-stopped
    # Longer than BELFRY_DRAIN plus the time that a slow client may take to close.
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 262144 # one for each connection

  redis:
    image: redis:7.4-alpine
    # Without AOF a restart loses inboxes; any other policy deletes them when memory is short.
    command: [redis-server, --appendonly, "yes", --appendfsync, everysec, --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      # While it loads its data, Redis answers PING with an error.
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      timeout: 2s
      start_period: 1m
    restart: unless-stopped

volumes:
  redis:
