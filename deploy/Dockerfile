# From the top of the checkout: docker build -f deploy/Dockerfile -t headcount .

FROM debian:12-slim AS build
SHELL ["/bin/bash", "-euo", "pipefail", "-c"]
WORKDIR /src
# Before the sources, so that a change of theirs installs nothing again.
COPY scripts/lib/apt-install scripts/lib/install.sh scripts/lib/packages.sh scripts/lib/
RUN source scripts/lib/install.sh && require_packages build
COPY . .
# This fetches the dashboard's libraries with npm and bundles them into the binary, so the image needs no Node.js.
RUN CCACHE_DISABLE=1 scripts/run --version \
 && deploy/runtime-packages build/release/headcount >runtime-packages.txt

FROM debian:12-slim
COPY --from=build /src/runtime-packages.txt /src/LICENSE /usr/local/share/headcount/
# Beside the libraries: roots for TLS to the stores, curl for the health check, and the time zones.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs --arg-file /usr/local/share/headcount/runtime-packages.txt \
      apt-get install --yes --no-install-recommends ca-certificates curl tzdata \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --no-log-init --create-home --home-dir /data \
      --shell /usr/sbin/nologin headcount
COPY --from=build /src/build/release/headcount /usr/local/bin/
USER 10001
# Without HEADCOUNT_DB, the SQLite file is made here.
WORKDIR /data
EXPOSE 8080
# Not /readyz: a node whose database is down still serves live counts, and could not start again.
HEALTHCHECK --interval=5s --timeout=3s --start-period=1m \
  CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["headcount"]
# It refuses that address until the database has a key, which `keys add` in this image makes.
CMD ["serve", "--listen", "0.0.0.0:8080"]
