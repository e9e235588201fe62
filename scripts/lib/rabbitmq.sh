# shellcheck shell=bash
# Gets RabbitMQ 4 for the tests and the measurements. It takes install.sh.

# Debian has it from 13 on. Elsewhere it comes from conda-forge, into build/rabbitmq or $HEADCOUNT_RABBITMQ.
require_rabbitmq() {
  local checkout prefix
  checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
  prefix=${HEADCOUNT_RABBITMQ:-$checkout/build/rabbitmq}
  [[ ! -x $prefix/lib/rabbitmq/sbin/rabbitmq-server ]] || return 0

  # shellcheck disable=SC2154 # install.sh sets it.
  if [[ -z ${HEADCOUNT_RABBITMQ:-} && $system =~ ^debian-([0-9]+) ]] && ((BASH_REMATCH[1] >= 13)); then
    require_packages rabbitmq
    return
  fi

  if ! command -v micromamba >/dev/null; then
    echo "RabbitMQ 4 is needed, and installing it from conda-forge takes micromamba, which is not on the PATH." >&2
    echo "Install micromamba, or set HEADCOUNT_RABBITMQ to a conda environment that has rabbitmq-server 4." >&2
    return 1
  fi
  echo "Installing RabbitMQ 4 from conda-forge in $prefix" >&2
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    'rabbitmq-server=4' >&2
}
