# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that the project needs. `require_packages NAME` installs NAME_packages.

build_packages=(
  ccache
  cmake
  g++
  libabsl-dev
  libboost-json1.81-dev
  libboost-url1.81-dev
  libboost1.81-dev
  libcli11-dev
  libcsv-dev
  libcurl4-openssl-dev
  libexpat1-dev
  libexpected-dev
  libfmt-dev
  libhiredis-dev
  libical-dev
  libicu-dev
  libjemalloc-dev
  libjwt-dev
  libmosquitto-dev
  libpq-dev
  libpugixml-dev
  libqrcodegencpp-dev
  librabbitmq-dev
  librdkafka-dev
  libroaring-dev
  libspdlog-dev
  libsqlite3-dev
  libssl-dev
  libtomlplusplus-dev
  libxxhash-dev
  libzip-dev
  ninja-build
  pkg-config
  prometheus-cpp-dev
  tzdata
)

# Node.js builds the dashboard. One from elsewhere serves as well, and Debian's packages would conflict with it.
command -v node >/dev/null || build_packages+=(nodejs)
command -v npm >/dev/null || build_packages+=(npm)

deb_packages=(
  dpkg-dev
  file
)

test_packages=(
  "${deb_packages[@]}"
  chromium
  curl
  fish
  fonts-noto-cjk
  git
  haproxy
  iproute2
  jq
  libgmock-dev
  libgtest-dev
  lintian
  mandoc
  mosquitto
  openssl
  postgresql-15
  prometheus
  python3-confluent-kafka
  python3-jsonschema
  python3-openpyxl
  python3-paho-mqtt
  python3-pika
  python3-pytest
  python3-pytest-xdist
  python3-websocket
  python3-yaml
  redis-server
  redis-tools
  systemd
  zbar-tools
  zsh
)

install_test_packages=(
  debootstrap
  git
  mosquitto
  openssl
  procps
  python3-paho-mqtt
  python3-pytest
  python3-websocket
  systemd-container
)

lint_packages=(
  clang-format-19
  clang-tidy-22
  clang-tools-22
  docker-compose
  flake8
  git
  lua-check
  mypy
  python3
  shellcheck
)

fuzz_packages=(
  clang-22
  libclang-rt-22-dev
)

bench_packages=(
  mosquitto
  postgresql-15
  python3
  python3-confluent-kafka
  python3-paho-mqtt
  python3-pika
  python3-websocket
  redis-server
  redis-tools
  wrk
)

# PACKAGE:SERVICE for each daemon that the packages above bring, directly or as a dependency. Tests
# run servers of their own, so a service that is here only because of us is left disabled.
package_services=(
  civetweb:civetweb
  haproxy:haproxy
  mosquitto:mosquitto
  postgresql-common:postgresql
  prometheus:prometheus
  redis-server:redis-server
)
