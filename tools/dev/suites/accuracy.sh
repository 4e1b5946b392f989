# shellcheck shell=bash
# The checks that judge samples against real time. They run one at a time, and need a quiet machine.

source tools/dev/test.sh

# These have such checks too, under the marker "accuracy", and need more than the test venv.
readonly suites_with_accuracy=(native notebook systems windows)

# test_accuracy [SUITE] [PYTEST_ARG...]
test_accuracy() {
  if [[ " ${suites_with_accuracy[*]} " == *" ${1:-} "* ]]; then
    PYTHON=$chosen_python exec ./dev test "$@" -n 0 -m accuracy
  fi
  use_chosen_python
  use_test_venv test
  build test build-test
  run_pytest tests/accuracy --bin="$PWD/build-test/bin" "$@"
}
