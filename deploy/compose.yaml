# Three nodes behind a load balancer on http://127.0.0.1:8080. See docs/shared.md.
# The nodes do not start until there is a key: `docker compose run --rm headcount keys add NAME --role admin`.
---
services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: headcount
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      POSTGRES_INITDB_ARGS: --encoding=UTF8
    volumes:
      - headcount-database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that runs during the first set-up listens on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=headcount]
      interval: 2s
      start_period: 1m
    restart: unless-stopped

  redis:
    image: redis:7
    # Nothing is saved, since the nodes fill an empty Redis from the journal.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 2s
      start_period: 10s
    restart: unless-stopped

  headcount:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      HEADCOUNT_DB: postgresql://headcount@postgres/headcount
      HEADCOUNT_REDIS: redis://redis
      HEADCOUNT_TRUSTED_PROXY: &balancer-address 172.29.80.2
      # Apart from the URL, where some characters would need escapes.
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    deploy:
      replicas: 3
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    cap_drop: [ALL]
    read_only: true
    restart: unless-stopped

  balancer:
    image: haproxy:2.6
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    ports:
      # On loopback only, because keys would cross the network without TLS.
      - "127.0.0.1:8080:8080"
    networks:
      default:
        ipv4_address: *balancer-address
    depends_on:
      headcount:
        condition: service_healthy
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        # Docker hands out only the upper half, so no other container gets the address that the nodes trust.
        - subnet: 172.29.80.0/24
          ip_range: 172.29.80.128/25

volumes:
  headcount-database:
