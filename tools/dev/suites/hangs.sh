# shellcheck shell=bash
# Deadlocks and lost workers, on real programs that hang and on healthy ones.

source tools/dev/test.sh

test_hangs() {
  use_chosen_python
  use_test_venv test
  build test build-test
  run_pytest tests/hangs --bin="$PWD/build-test/bin" "${suite_options[@]}" "$@"
}
