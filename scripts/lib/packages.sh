# shellcheck shell=bash disable=SC2034,SC2154
# The packages that the project needs. `require_packages NAME` installs NAME_packages.

if [[ $system == debian-12 ]]; then
  # Its default Boost is 1.74.
  boost=1.81 postgresql=postgresql-15 time_zones=(tzdata)
else
  # Names such as Asia/Calcutta, which browsers and calendars still give, are in a package of their own.
  boost='' postgresql=postgresql time_zones=(tzdata tzdata-legacy)
fi

build_packages=(
  ccache
  cmake
  g++
  libabsl-dev
  "libboost-json$boost-dev"
  "libboost-url$boost-dev"
  "libboost$boost-dev"
  libcli11-dev
  libcsv-dev
  libcurl4-openssl-dev
  libexpat1-dev
  libexpected-dev
  libfmt-dev
  libfreexl-dev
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
  "${time_zones[@]}"
  zlib1g-dev
)

# Node.js builds the dashboard. One from elsewhere serves as well, and Debian's packages would conflict with it.
command -v node >/dev/null || build_packages+=(nodejs)
command -v npm >/dev/null || build_packages+=(npm)

packaging_packages=(
  dpkg-dev
  file
)

test_packages=(
  "${packaging_packages[@]}"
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
  "$postgresql"
  prometheus
  python3-confluent-kafka
  python3-jsonschema
  python3-jwt
  python3-openpyxl
  python3-paho-mqtt
  python3-pika
  python3-pytest
  python3-pytest-xdist
  python3-websocket
  python3-xlwt
  python3-yaml
  redis-server
  redis-tools
  systemd
  zbar-tools
  zsh
)

# Only where that is RabbitMQ 4: see rabbitmq.sh.
rabbitmq_packages=(
  rabbitmq-server
)

install_test_packages=(
  debootstrap
  git
  libpq-dev
  mosquitto
  openssl
  "$postgresql"
  procps
  python3-confluent-kafka
  python3-paho-mqtt
  python3-pytest
  python3-websocket
  python3-xlwt
  redis-server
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
  "$postgresql"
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
  erlang-base:epmd
  erlang-base:epmd.socket
  haproxy:haproxy
  mosquitto:mosquitto
  postgresql-common:postgresql
  prometheus:prometheus
  rabbitmq-server:rabbitmq-server
  redis-server:redis-server
)
