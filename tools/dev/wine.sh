# shellcheck shell=bash
# A Windows to build for and test on: Wine, mingw, and conda-forge's Windows builds of CPython.
# All but the system's packages is kept in .dev/windows. It needs pythons.sh.
# shellcheck disable=SC2154 # That sets $python and $state_dir.

readonly windows_dir=$state_dir/windows
readonly windows_sources=$windows_dir/sources

declare -rA windows_specs=(
  [3.11]='python=3.11'
  [3.12]='python=3.12'
  [3.13]='python=3.13.*=*_cp313'
  [3.14]='python=3.14.*=*_cp314'
)

# Python cannot start under Wine if one of its standard streams is a regular file.
in_wine() {
  : | quietly wine "$@"
}

stop_wine() {
  wineserver --kill 2>/dev/null || true
}

# The server belongs to this prefix alone, and ends with the script.
start_wine() {
  # Without the preloader, one start of a process in a few thousand fails.
  need_packages wine wine64 wine64-preloader
  export WINEPREFIX=$windows_dir/prefix WINEARCH=win64 WINEDEBUG=-all LC_ALL=C.UTF-8
  # Each stat() would ask the mount manager for the drive's serial number, which is most of the
  # work of starting Python.
  export WINEDLLOVERRIDES='mscoree,mshtml=;winedbg.exe,winemenubuilder.exe,mountmgr.sys=d'
  unset DISPLAY WAYLAND_DISPLAY
  mkdir -p "$WINEPREFIX"
  if wineserver --persistent >/dev/null 2>&1; then
    trap stop_wine EXIT
  fi
  # Wine's services keep the streams of the first program, which therefore cannot be pipes.
  wine wineboot </dev/null >"$windows_dir/boot.log" 2>&1 || die "Wine did not start; see" \
    ".dev/windows/boot.log"
  if ! is_made_from "$WINEPREFIX" win10; then
    in_wine winecfg -v win10
    echo win10 >"$WINEPREFIX/.recipe"
  fi
}

# apt with a state of its own, and the source packages of the machine's own distribution.
apt_for_sources() {
  quietly apt-get -o Dir::Etc::SourceList="$windows_sources/apt/sources.list" \
    -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$windows_sources/apt/lists" \
    -o Dir::Cache="$windows_sources/apt" -o Acquire::Retries=3 "$@"
}

# Unpacks the source of the libraries, to be built for Windows.
need_windows_sources() {
  local name distribution packages=(libuv1 msgpack-c utf8proc zlib)
  is_made_from "$windows_sources" "${packages[*]}" && return
  say "unpacking the source packages ${packages[*]} into .dev/windows/sources"
  rm -rf "$windows_sources"
  mkdir -p "$windows_sources/apt/lists/partial"
  with_lock apt refresh_package_lists
  distribution=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # These are apt's variables.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Identifier: Packages' "Release: $distribution" | sort -u >"$windows_sources/apt/sources.list"
  apt_for_sources update || say "some lists could not be updated"
  (cd "$windows_sources/apt" && apt_for_sources source --download-only "${packages[@]}")
  for name in "${packages[@]}"; do
    mkdir "$windows_sources/$name"
    tar -xf "$windows_sources/apt/$name"_*.orig.tar.*[z2] -C "$windows_sources/$name" \
      --strip-components=1
  done
  rm -rf "$windows_sources/apt"
  echo "${packages[*]}" >"$windows_sources/.recipe"
}

# Wine 8 has neither WMI nor CopyFile2, and ends a program that calls them. uv needs a DLL that it
# lacks, which may lie beside the program.
cover_gaps_in_wine() {
  rm -f "$1/DLLs/_wmi.pyd"
  cp tests/windows/wine_gaps.py "$1/Lib/sitecustomize.py"
  x86_64-w64-mingw32-gcc -shared tests/windows/wine_random.c \
    -o "$1/Lib/site-packages/bin/bcryptprimitives.dll"
}

# use_windows_python VERSION: sets $windows_python. The tests' packages are installed by the
# machine's own $python, which is much faster than one under Wine.
use_windows_python() {
  local version=$1 folder=$windows_dir/python/$1 recipe
  recipe=$(echo "$folder ${windows_specs[$version]}" &&
    cat tests/windows/requirements.txt tests/windows/wine_{gaps.py,random.c})
  if ! is_made_from "$folder" "$recipe"; then
    say "installing Python $version for Windows from conda-forge into .dev/windows/python/$version"
    command -v micromamba >/dev/null || die "that needs micromamba"
    rm -rf "$folder"
    quietly micromamba create --yes --platform win-64 --prefix "$folder" --override-channels \
      --channel conda-forge "${windows_specs[$version]}"
    # Folders that differ only in case would hide each other.
    rm -rf "${folder:?}/lib"
    quietly "$python" -m pip install --target "$folder/Lib/site-packages" --upgrade --no-compile \
      --platform win_amd64 --python-version "$version" --only-binary=:all: \
      --requirement tests/windows/requirements.txt
    cover_gaps_in_wine "$folder"
    printf '%s\n' "$recipe" >"$folder/.recipe"
  fi
  # shellcheck disable=SC2034 # It is the result.
  windows_python=$folder/python.exe
}
