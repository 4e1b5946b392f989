# shellcheck shell=bash
# The system's packages. They are installed on Debian and Ubuntu, and taken on trust elsewhere.

source tools/dev/messages.sh
source tools/dev/state.sh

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
  quietly "${command[@]}"
}

# Call it with the lock "apt". Lists that ./dev fetched within the last hour are kept.
refresh_package_lists() {
  local stamp=$state_dir/package-lists-updated
  if [[ -z $(find "$stamp" -mmin -60 2>/dev/null) ]]; then
    say "updating the lists of packages"
    # One unreachable third-party source is no reason to stop.
    if apt_as_root update; then
      touch "$stamp"
    else
      say "some lists could not be updated"
    fi
  fi
}

# has_package 'NAME|OTHER-NAME...'
has_package() {
  local name
  for name in ${1//|/ }; do
    if is_installed "$name"; then
      return 0
    fi
  done
  return 1
}

install_packages() {
  local wanted name names=()
  refresh_package_lists
  for wanted in "$@"; do
    name=$wanted
    if [[ $wanted == *'|'* ]]; then
      for name in ${wanted//|/ }; do
        if [[ $(LC_ALL=C apt-cache policy "$name") == *'Candidate: '[0-9]* ]]; then
          break
        fi
      done
    fi
    names+=("$name")
  done
  say "installing ${names[*]}"
  apt_as_root install --yes --no-install-recommends "${names[@]}"
}

# Takes names, or alternatives as in 'new-name|old-name'. Of those, the first that the
# distribution has is installed, unless any already is.
need_packages() {
  has_apt || return 0
  local wanted missing=()
  for wanted in "$@"; do
    has_package "$wanted" || missing+=("$wanted")
  done
  if ((${#missing[@]} > 0)); then
    # apt does not wait for its own lock on the lists.
    with_lock apt install_packages "${missing[@]}"
  fi
}

need_build_tools() {
  need_packages gcc libc6-dev make ninja-build cmake libuv1-dev 'libmsgpack-c-dev|libmsgpack-dev' \
    libutf8proc-dev zlib1g-dev libminizip-dev libdw-dev libiberty-dev musl-dev
}

need_test_tools() {
  need_build_tools
  need_packages libcmocka-dev libjemalloc2 faketime runsc git g++ ccache libpython3-dev
}

need_browser() {
  if [[ -z ${CHROMIUM:-} ]] && ! command -v google-chrome >/dev/null; then
    need_packages 'chromium|chromium-browser' fonts-dejavu-core
  fi
}
