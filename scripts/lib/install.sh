# shellcheck shell=bash
# Finds out which packages are missing and gets them. A bare Debian runs this: only bash and dpkg.

# Prints ID-VERSION_ID, such as debian-13 or ubuntu-24.04.
system_name() (
  ID='' VERSION_ID=''
  # shellcheck source=/dev/null
  [[ ! -r /etc/os-release ]] || source /etc/os-release
  echo "$ID-$VERSION_ID"
)

system=$(system_name)
lib=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
# shellcheck source=scripts/lib/packages.sh
source "$lib/packages.sh"

# Whether the names in packages.sh are this system's.
has_our_packages() {
  [[ $system =~ ^(debian|ubuntu)-([0-9]+) ]] || return 1
  case ${BASH_REMATCH[1]} in
    debian) ((BASH_REMATCH[2] >= 12)) ;;
    ubuntu) ((BASH_REMATCH[2] >= 24)) ;;
  esac
}

# Prints those of the given packages that are not installed.
missing_packages() {
  local installed package
  installed=$(dpkg-query --show --showformat='${db:Status-Status}:${Package} ')
  for package; do
    [[ " $installed" == *" installed:$package "* ]] || echo "$package"
  done
}

# require_packages PURPOSE... installs what is missing of those lists in packages.sh. On other
# systems it names the packages and returns, as their equivalents may well be there.
require_packages() {
  local purpose list wanted=() missing
  for purpose; do
    list="${purpose}_packages[@]"
    wanted+=("${!list}")
  done

  if ! has_our_packages; then
    echo "Packages are installed for you only on Debian 12, Ubuntu 24.04 and later releases of them." >&2
    echo "You need the equivalents of: ${wanted[*]}" >&2
    return
  fi

  mapfile -t missing < <(missing_packages "${wanted[@]}" | sort -u)
  ((${#missing[@]})) || return 0

  echo "Installing missing packages: ${missing[*]}" >&2
  if ((EUID == 0)); then
    "$lib/apt-install" "${missing[@]}" >&2
  elif command -v sudo >/dev/null; then
    sudo "$lib/apt-install" "${missing[@]}" >&2
  else
    echo "That takes root, and there is no sudo. Run this as root, then try again:" >&2
    printf '  %q %s\n' "$lib/apt-install" "${missing[*]}" >&2
    return 1
  fi
}
