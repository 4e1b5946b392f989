# shellcheck shell=bash
# Deadlocks and lost workers, on real programs that hang and on healthy ones.

source tools/dev/test.sh

test_hangs() {
  use_chosen_python
  use_test_venv test
  run_suite hangs "$@"
}
