# shellcheck shell=bash
# ./dev test and its variants. A suite with needs of its own is suites/NAME.sh, with test_NAME.

source tools/dev/build.sh

readonly matrix_names=("${supported_pythons[@]}" system-linked system-hosted)

# For the suites in suites/, whose checks of accuracy are left to ./dev test accuracy.
readonly suite_options=(-n 2 -m 'not accuracy')

# run_unit_tests FOLDER
run_unit_tests() {
  ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$(nproc)"
}

# run_pytest FOLDER [PYTEST_ARG...]: on that folder, unless an argument names tests of its own.
run_pytest() {
  local argument paths=("$1")
  shift
  for argument in "$@"; do
    if [[ $argument == tests/* ]]; then
      paths=()
    fi
  done
  "$python" -m pytest "${paths[@]}" "$@"
}

# run_end_to_end_tests FOLDER [PYTEST_ARG...]: arguments pick among tests/e2e, or name other tests.
run_end_to_end_tests() {
  # More at once than there are cores, since many of them mostly wait.
  local options=(--bin="$PWD/$1/bin" -n 5)
  shift
  if (($# == 0)); then
    run_pytest tests/saved "${options[@]}" || return
  fi
  run_pytest tests/e2e "${options[@]}" "$@"
}

# run_all_tests FOLDER [PYTEST_ARG...]
run_all_tests() {
  run_unit_tests "$1" && run_end_to_end_tests "$@"
}

# run_suite NAME [PYTEST_ARG...]: tests/NAME, on a build for $python in build-NAME.
run_suite() {
  build default "build-$1" -DPROFPYTHON_NATIVE=ON
  run_pytest "tests/$1" --bin="$PWD/build-$1/bin" "${suite_options[@]}" "${@:2}"
}

test_default() {
  use_chosen_python
  use_test_venv test
  build test build-test
  run_all_tests build-test "$@"
}

# build_matrix_entry NAME PRESET: into build-matrix-NAME.
build_matrix_entry() {
  local name=$1 preset=$2 embed=auto
  if [[ $name == system-* ]]; then
    embed=${name#system-}
    use_system_python
  else
    use_conda_python "$name"
  fi
  use_test_venv "${name%-*}"
  build "$preset" "build-matrix-$name" -DPROFPYTHON_EMBED="$embed"
}

# choose_names 'KNOWN...' [NAME...] [-ARG...]: sets $names, to all if none is given, and $rest.
choose_names() {
  local known=$1
  shift
  names=()
  while (($# > 0)) && [[ $1 != -* ]]; do
    [[ " $known " == *" $1 "* ]] || die "'$1' is none of: $known"
    names+=("$1")
    shift
  done
  if ((${#names[@]} == 0)); then
    read -ra names <<<"$known"
  fi
  rest=("$@")
}

# for_each_python PRESET TESTS: builds for each of $names, and calls TESTS with the folder and $rest.
for_each_python() {
  local preset=$1 tests=$2 name failed=()
  for name in "${names[@]}"; do
    say "testing on $name"
    build_matrix_entry "$name" "$preset"
    "$tests" "build-matrix-$name" "${rest[@]}" || failed+=("$name")
  done
  if ((${#failed[@]} > 0)); then
    say "failed on ${failed[*]}"
    return 1
  fi
  say "passed on ${names[*]}"
}

test_matrix() {
  local names rest
  choose_names "${matrix_names[*]}" "$@"
  for_each_python test run_all_tests
}

# No unit test includes Python's headers, so those give the same result on every version.
test_short() {
  local names rest
  choose_names "${supported_pythons[*]}" "$@"
  rest=(-m short "${rest[@]}")
  for_each_python default run_end_to_end_tests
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
