# shellcheck shell=bash
# ./dev test and its variants. A suite with needs of its own is suites/NAME.sh, with test_NAME.

source tools/dev/build.sh

readonly matrix_names=("${supported_pythons[@]}" 3.13t system-hosted system-linked)
# The first patch release of each, except that pytest does not run on 3.10.0.
readonly first_releases=(3.10.1 3.11.0 3.12.0 3.13.0 3.13.0t 3.14.0 3.14.0t 3.15.0)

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

# use_matrix_entry NAME FOLDER: points FOLDER/venv at that Python's venv. The build in FOLDER knows
# its interpreter only through that link, so it runs each Python in turn without being rebuilt.
use_matrix_entry() {
  local name=$1 link=$PWD/$2/venv
  if [[ $name == system-* ]]; then
    use_system_python
  else
    use_conda_python "$name"
  fi
  use_test_venv "${name%-*}"
  mkdir -p "$2"
  ln -sfn "${python%/bin/python}" "$link"
  python=$link/bin/python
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

# for_each_python FOLDER: builds once, and runs the end-to-end tests with $rest on each of $names.
# Only system-linked has a build of its own.
for_each_python() {
  local name folder is_built=false failed=()
  for name in "${names[@]}"; do
    say "testing on $name"
    folder=$1
    if [[ $name == system-linked ]]; then
      folder=$1-linked
      use_matrix_entry "$name" "$folder"
      build default "$folder" -DPROFPYTHON_EMBED=linked
    else
      use_matrix_entry "$name" "$folder"
      "$is_built" || build default "$folder" -DPROFPYTHON_EMBED=hosted
      is_built=true
    fi
    run_end_to_end_tests "$folder" tests/e2e "${rest[@]}" || failed+=("$name")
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
  for_each_python build-matrix
}

test_short() {
  local names rest
  choose_names "${supported_pythons[*]}" "$@"
  rest=(-m short "${rest[@]}")
  for_each_python build-short
}

test_releases() {
  local names rest
  choose_names "${first_releases[*]} ${supported_pythons[*]} 3.13t" "$@"
  rest=(-m short "${rest[@]}")
  for_each_python build-releases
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
