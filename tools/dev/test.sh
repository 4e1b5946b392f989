# shellcheck shell=bash
# ./dev test and its variants. A suite with needs of its own is suites/NAME.sh, with test_NAME.

source tools/dev/build.sh

readonly matrix_names=(3.10 3.11 3.12 3.13 3.14 3.14t 3.15 system-linked system-hosted)

# run_unit_tests FOLDER
run_unit_tests() {
  ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$(nproc)"
}

# run_end_to_end_tests FOLDER [PYTEST_ARG...]
run_end_to_end_tests() {
  local folder=$1 argument paths=(tests/e2e)
  shift
  for argument in "$@"; do
    if [[ $argument == tests/e2e* ]]; then
      paths=()
    fi
  done
  "$python" -m pytest "${paths[@]}" --bin="$PWD/$folder/bin" -n 3 "$@"
}

test_default() {
  use_chosen_python
  use_test_venv test
  build test build-test
  run_unit_tests build-test
  run_end_to_end_tests build-test "$@"
}

# build_matrix_entry NAME: into build-matrix/NAME.
build_matrix_entry() {
  local name=$1 embed=auto
  if [[ $name == system-* ]]; then
    embed=${name#system-}
    use_system_python
  else
    use_conda_python "$name"
  fi
  use_test_venv "${name%-*}"
  build test "build-matrix/$name" -DPROFPYTHON_EMBED="$embed"
}

test_matrix() {
  local name folder names=() failed=()
  while (($# > 0)) && [[ $1 != -* ]]; do
    [[ " ${matrix_names[*]} " == *" $1 "* ]] || die "'$1' is none of: ${matrix_names[*]}"
    names+=("$1")
    shift
  done
  if ((${#names[@]} == 0)); then
    names=("${matrix_names[@]}")
  fi
  for name in "${names[@]}"; do
    say "testing on $name"
    build_matrix_entry "$name"
    folder=build-matrix/$name
    if ! run_unit_tests "$folder" || ! run_end_to_end_tests "$folder" "$@"; then
      failed+=("$name")
    fi
  done
  if ((${#failed[@]} > 0)); then
    say "failed on ${failed[*]}"
    return 1
  fi
  say "passed on ${names[*]}"
}

test_sanitize() {
  use_chosen_python
  use_test_venv test
  build sanitize build-sanitize
  export UBSAN_OPTIONS=print_stacktrace=1
  run_unit_tests build-sanitize

  # The aggregator has no stderr, so findings go to files. Leaks are not checked, since CPython
  # does not free everything at exit.
  local findings=$PWD/build-sanitize/findings status=0
  rm -rf "$findings"
  mkdir "$findings"
  UBSAN_OPTIONS+=":log_path='$findings/ubsan'"
  export ASAN_OPTIONS="log_path='$findings/asan':detect_leaks=0:allocator_may_return_null=1"
  run_end_to_end_tests build-sanitize "$@" || status=$?
  if [[ -n $(ls "$findings") ]]; then
    cat "$findings"/* >&2
    say "the sanitizers found faults; the reports are in build-sanitize/findings"
    return 1
  fi
  return "$status"
}

command_test() {
  need_test_tools
  if declare -F "test_${1:-}" >/dev/null; then
    "test_$1" "${@:2}"
  else
    test_default "$@"
  fi
}
