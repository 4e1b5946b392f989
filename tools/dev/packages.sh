# shellcheck shell=bash
# The system's packages. They are installed on Debian and Ubuntu, and taken on trust elsewhere.

source tools/dev/messages.sh

package_lists_are_fresh=false

has_apt() {
  command -v apt-get >/dev/null
}

is_installed() {
  [[ $(dpkg-query --show --showformat=' ${db:Status-Status}' "$1" 2>/dev/null) == *' installed'* ]]
}

apt_as_root() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300
    -o Acquire::Retries=3 "$@")
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo; as root, run: apt-get $*"
    command=(sudo "${command[@]}")
  fi
  # apt does not wait for its lock on the lists, so two ./dev at once take turns by this file.
  quietly flock tools/dev/packages.sh "${command[@]}"
}

refresh_package_lists() {
  if ! $package_lists_are_fresh; then
    say "updating the lists of packages"
    # One unreachable third-party source is no reason to stop.
    apt_as_root update || say "some lists could not be updated"
    package_lists_are_fresh=true
  fi
}

# Takes names, or alternatives as in 'new-name|old-name'. Of those, the first that the
# distribution has is installed, unless any already is.
need_packages() {
  has_apt || return 0
  local wanted name alternatives missing=()
  for wanted in "$@"; do
    IFS='|' read -ra alternatives <<<"$wanted"
    for name in "${alternatives[@]}"; do
      if is_installed "$name"; then
        continue 2
      fi
    done
    refresh_package_lists
    for name in "${alternatives[@]}"; do
      if [[ $(LC_ALL=C apt-cache policy "$name") == *'Candidate: '[0-9]* ]]; then
        break
      fi
    done
    missing+=("$name")
  done
  if ((${#missing[@]} > 0)); then
    say "installing ${missing[*]}"
    apt_as_root install --yes --no-install-recommends "${missing[@]}"
  fi
}

need_build_tools() {
  need_packages gcc libc6-dev make ninja-build cmake libuv1-dev 'libmsgpack-c-dev|libmsgpack-dev' \
    libdw-dev libiberty-dev
}

need_test_tools() {
  need_build_tools
  need_packages libcmocka-dev libjemalloc2 faketime git g++ ccache
}

need_browser() {
  if [[ -z ${CHROMIUM:-} ]] && ! command -v google-chrome >/dev/null; then
    need_packages 'chromium|chromium-browser' fonts-dejavu-core
  fi
}
