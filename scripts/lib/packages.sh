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
  libexpected-dev
  libfmt-dev
  libhiredis-dev
  libicu-dev
  libjemalloc-dev
  libpq-dev
  libpugixml-dev
  libroaring-dev
  libspdlog-dev
  libsqlite3-dev
  libssl-dev
  libtomlplusplus-dev
  libxxhash-dev
  libzip-dev
  ninja-build
  pkg-config
  tzdata
)

test_packages=(
  git
  libgmock-dev
  libgtest-dev
  openssl
  postgresql-15
  python3-openpyxl
  python3-pytest
  python3-websocket
  redis-server
  redis-tools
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

bench_packages=(
  postgresql-15
  python3
  redis-server
  redis-tools
  wrk
)

# PACKAGE:SERVICE for each daemon that the packages above bring, directly or as a dependency. Tests
# run servers of their own, so a service that is here only because of us is left disabled.
package_services=(
  postgresql-common:postgresql
  redis-server:redis-server
)
