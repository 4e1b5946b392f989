# shellcheck shell=bash
# Generating runtime/python/layout_table.c from the headers of each supported Python.

source tools/dev/build.sh
source tools/dev/wine.sh

command_layout() {
  local name headers=()
  need_packages gcc-mingw-w64-x86-64-win32 gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  for name in "${supported_pythons[@]}"; do
    if [[ $name != *t ]]; then
      use_conda_python "$name"
      headers+=("${python%/bin/python}/include/python$name")
    fi
  done
  use_chosen_python
  use_test_venv test
  use_windows_python 3.14
  "$python" tools/layout/generate_table.py "${windows_python%/*}/include/pyconfig.h" "${headers[@]}"
  say "wrote runtime/python/layout_table.c"
}
