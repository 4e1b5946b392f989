# shellcheck shell=bash
# Cross-building for Windows, and testing the result under Wine.

source tools/dev/test.sh
source tools/dev/wine.sh

readonly windows_versions=(3.11 3.12 3.13 3.14)

prepare_for_windows() {
  need_packages gcc-mingw-w64-x86-64-win32 ccache
  use_chosen_python
  use_test_venv test
  need_windows_sources
  start_wine
}

# Sets $windows_wheel, which serves every version. The build's backend runs on Linux, and would tag
# the wheel for that.
build_windows_wheel() {
  local folder=$PWD/build-windows-wheel python=$python name
  say "building the wheel for Windows"
  use_venv windows-wheel tests/windows/requirements-wheel.txt
  rm -rf "$folder/made" "$folder/CMakeCache.txt"
  # The tests compare the licences with the linker's maps.
  LDFLAGS=-Wl,-Map=%.map quietly "$python" -m pip wheel . --no-build-isolation --no-deps \
    --wheel-dir "$folder/made" -Cbuild-dir="$folder" \
    -Ccmake.define.CMAKE_C_COMPILER_LAUNCHER=ccache -Ccmake.define.PROFPYTHON_WERROR="${CI:-OFF}" \
    -Ccmake.define.CMAKE_TOOLCHAIN_FILE="$PWD/cmake/toolchains/x86_64-w64-mingw32.cmake" \
    -Ccmake.define.Python3_EXECUTABLE="$windows_python" \
    -Ccmake.define.FETCHCONTENT_SOURCE_DIR_LIBUV="$windows_sources/libuv1" \
    -Ccmake.define.FETCHCONTENT_SOURCE_DIR_MSGPACK="$windows_sources/msgpack-c" \
    -Ccmake.define.FETCHCONTENT_SOURCE_DIR_UTF8PROC="$windows_sources/utf8proc" \
    -Ccmake.define.FETCHCONTENT_SOURCE_DIR_ZLIB="$windows_sources/zlib"
  name=$("$python" -m wheel tags --remove --platform-tag win_amd64 "$folder"/made/*.whl)
  mkdir -p dist
  windows_wheel=$PWD/dist/$name
  mv "$folder/made/$name" "$windows_wheel"
  say "made dist/$name"
}

# lint_windows_sources FOLDER: ./dev lint leaves these out, as it has no headers for them.
lint_windows_sources() {
  need_packages git 'clang-tidy-14|clang-tidy'
  git ls-files -z '*/windows/*.c' |
    quietly xargs -0 -n 1 -P "$(nproc)" "$(command -v clang-tidy-14 || echo clang-tidy)" \
      -p "$1" --quiet --extra-arg=--target=x86_64-w64-mingw32
}

command_windows-wheel() {
  (($# == 0)) || die "windows-wheel takes no arguments: one wheel serves every version"
  need_build_tools
  prepare_for_windows
  use_windows_python 3.12
  build_windows_wheel
}

# test_windows [VERSION...] [-PYTEST_ARG...]
test_windows() {
  local version names rest failed=()
  choose_names "${windows_versions[*]}" "$@"
  prepare_for_windows
  build test build-test
  use_windows_python "${names[0]}"
  build_windows_wheel
  local other_python=$windows_python
  for version in "${names[@]}"; do
    use_windows_python "$version"
    # This changes only the interpreter that the launcher names.
    python=$windows_python build windows "build-windows"
    run_pytest tests/windows --bin="build-windows/bin" --python="$windows_python" \
      --wheel="$windows_wheel" --wheel-build=build-windows-wheel --other-python="$other_python" \
      --linux-bin=build-test/bin "${suite_options[@]}" "${rest[@]}" || failed+=("$version")
  done
  if ((${#rest[@]} == 0)); then
    lint_windows_sources "build-windows"
  fi
  if ((${#failed[@]} > 0)); then
    say "failed under Wine on ${failed[*]}"
    return 1
  fi
  say "passed under Wine on ${names[*]}"
}
