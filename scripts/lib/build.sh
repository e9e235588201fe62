# shellcheck shell=bash
# Configures and builds the release preset. All that it prints goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
build_dir=$root/build/release

# Prints the memory that is free for us in MiB, or nothing where that is unknown.
available_memory() {
  local free limit
  free=$(sed -n 's/^MemAvailable: *\([0-9]*\) kB$/\1/p' /proc/meminfo 2>/dev/null) || true
  [[ -n $free ]] || return 0
  # A container sees its host's /proc/meminfo.
  limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null) || true
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit / 1024 < free)); then
    free=$((limit / 1024))
  fi
  echo $((free / 1024))
}

# One job a core, as far as memory goes: a file with Beast in it is a large compile.
job_count() {
  local -r memory_per_job=1500
  local jobs memory
  jobs=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
  memory=$(available_memory)
  if [[ -n $memory ]] && ((memory / memory_per_job < jobs)); then
    jobs=$((memory / memory_per_job))
  fi
  echo $((jobs > 0 ? jobs : 1))
}

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(job_count)}

# Runs a command at the top of the checkout. The lock lets `scripts/run` be used from two terminals;
# the base directory keeps this folder's name out of ccache's keys, so that other clones hit.
build_step() (
  cd "$root" || exit
  mkdir -p "$build_dir"
  if command -v flock >/dev/null; then
    set -- flock --close "$build_dir" "$@"
  fi
  CCACHE_BASEDIR=$root "$@" >&2
)

# require_web_packages build|all gets what web/package-lock.json lists, or of that only what a build needs.
require_web_packages() {
  local -r modules=$root/web/node_modules
  local flags=(--ignore-scripts --no-audit --no-fund --loglevel=error) stamp=$modules/.installed-$1
  [[ ! $stamp -nt $root/web/package-lock.json ]] || return 0
  if [[ $1 == build ]]; then flags+=(--omit=dev); else flags+=(--include=dev); fi
  build_step npm ci --prefix web "${flags[@]}"
  touch "$modules/.installed-build" "$stamp"
}

# configure [-DOPTION=VALUE]...: options stay as they were last set.
# shellcheck disable=SC2120 # Its callers with options are in other files.
configure() {
  build_step cmake --preset release --log-level=WARNING "$@"
}

build_all() {
  build_step cmake --build --preset release
}

# Says nothing when the binary is up to date.
build_binary() {
  [[ -f $build_dir/build.ninja ]] || configure
  if [[ $(build_step ninja -C "$build_dir" -n headcount 2>&1) != *"no work to do"* ]]; then
    build_step cmake --build --preset release --target headcount
  fi
}
