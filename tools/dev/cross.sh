# shellcheck shell=bash
# Cross-compiling for aarch64.

source tools/dev/build.sh

readonly cross_dir=$PWD/.dev/aarch64
readonly sysroot=$cross_dir/sysroot
readonly sysroot_packages=(libc6-dev python3 libpython3-dev libuv1-dev libmsgpack-dev libcmocka-dev
  libutf8proc-dev zlib1g-dev)

# apt with a state of its own, in which nothing is installed and everything is arm64. The machine's
# architectures stay as they are.
apt_for_arm() {
  quietly apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
    -o Dir::State="$cross_dir/apt" -o Dir::State::status="$cross_dir/apt/status" \
    -o Dir::Cache="$cross_dir/apt" -o Debug::NoLocking=true -o Acquire::Retries=3 "$@"
}

make_sysroot() {
  local package link
  say "unpacking the arm64 packages ${sysroot_packages[*]} into .dev/aarch64/sysroot"
  rm -rf "$cross_dir"
  mkdir -p "$cross_dir"/apt/{lists,archives}/partial "$sysroot/usr/lib"
  touch "$cross_dir/apt/status"
  apt_for_arm update || say "some lists could not be updated"
  apt_for_arm install --download-only --yes --no-install-recommends "${sysroot_packages[@]}" ||
    die "this needs apt sources that carry arm64 packages, as Debian's do"

  ln -s usr/lib "$sysroot/lib"
  for package in "$cross_dir"/apt/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$sysroot"
  done
  # An absolute link would lead out of the sysroot.
  while read -r link; do
    ln -sfnr "$sysroot$(readlink "$link")" "$link"
  done < <(find "$sysroot" -type l -lname '/*')
  rm -rf "$cross_dir/apt"
  printf '%s\n' "${sysroot_packages[*]}" >"$sysroot/.recipe"
}

# An emulated program cannot start another, so this stops short of recording.
try_under_qemu() {
  local emulate=(env -u VIRTUAL_ENV qemu-aarch64 -L "$sysroot")
  "${emulate[@]}" build-aarch64/bin/profpython --prof-off -c \
    'import os, sys; assert os.uname().machine == "aarch64"; print("embedded", sys.version)'
  local profile
  for profile in tests/profiles/*.profpy; do
    quietly "${emulate[@]}" build-aarch64/bin/profpython-report "$profile"
  done
}

command_cross() {
  has_apt || die "cross takes its arm64 libraries from apt"
  need_packages cmake ninja-build gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
  is_made_from "$sysroot" "${sysroot_packages[*]}" || make_sysroot
  python=$sysroot/usr/bin/python3
  # Nothing is measured under qemu, so the build may as well be a quick one.
  build aarch64 build-aarch64 -DPROFPYTHON_EMBED=hosted -DCMAKE_C_FLAGS_RELEASE='-O1 -DNDEBUG'
  build aarch64 build-aarch64 -DPROFPYTHON_EMBED=linked
  try_under_qemu
  say "built for aarch64 both hosted and linked, and ran under qemu"
}
