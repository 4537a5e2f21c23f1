# Installs what is missing, and says so first. tools/quickstart and .ci/run source this file.
# shellcheck shell=bash disable=SC2034

BUILD_PACKAGES=(gcc g++ cmake ninja-build libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools
  libdnnl-dev liblapacke-dev libopenblas-serial-dev)
TEST_PACKAGES=(python3-venv pkgconf)

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "error: $*"; exit 1; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]; }

install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "this system has no apt, so it must already have its equivalents of: $*"
    return
  fi
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "these packages are missing, and installing them needs root or sudo: ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "installing with apt: ${missing[*]}"
  # One dead source among the user's should not stop an installation that does not need it.
  "${apt[@]}" update >&2 || say "apt-get update failed; trying with the lists at hand"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 ||
    die "apt could not install them. Debian 12 has MLIR 22 in bookworm-security"
}

# install_requirements VENV FILE
install_requirements() {
  local python=/usr/bin/python3 stamp
  [[ -x $python ]] || python=python3
  stamp=$1/.installed-$(sha256sum <"$2" | cut -c1-12)
  if ! "$1/bin/python3" -c 'import pip' 2>/dev/null; then
    say "creating a Python environment in $1"
    "$python" -m venv --clear "$1" >&2 || die "could not create $1"
  fi
  [[ -e $stamp ]] && return
  say "installing with pip into $1: $(grep -v '^#' "$2" | tr -s '\r\n' ' ')"
  "$1/bin/python3" -m pip install --quiet --disable-pip-version-check --requirement "$2" >&2 ||
    die "pip could not install the packages of $2"
  touch "$stamp"
}
