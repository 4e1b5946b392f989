# shellcheck shell=bash
# Building, and the demonstration.

source tools/dev/pythons.sh

# With paths relative to the build folder, ccache finds a file that any other folder has compiled.
export CCACHE_BASEDIR=$PWD
# A file that it does not have is then preprocessed once, and not twice.
export CCACHE_DEPEND=1

# configure PRESET FOLDER [CMAKE_OPTION...]: for $python. In CI, warnings are errors.
configure() {
  local preset=$1 folder=$2
  shift 2
  if command -v ninja >/dev/null; then
    local -x CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  fi
  if command -v ccache >/dev/null; then
    local -x CMAKE_C_COMPILER_LAUNCHER=ccache
  fi
  quietly cmake --preset "$preset" -B "$folder" -DPython3_EXECUTABLE="$python" \
    -DPROFPYTHON_WERROR="${CI:-OFF}" "$@"
}

# build PRESET FOLDER [CMAKE_OPTION...]
build() {
  say "building $2/"
  configure "$@" && quietly cmake --build "$2" --parallel "$(nproc)"
}

command_build() {
  need_build_tools
  use_chosen_python
  build default build "$@"
  say "the commands are in build/bin"
}

command_demo() {
  command_build "$@"
  use_venv demo examples/requirements.txt
  say "running build/bin/profpython examples/spell_check.py"
  VIRTUAL_ENV=${python%/bin/python} build/bin/profpython examples/spell_check.py
}
