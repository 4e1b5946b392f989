# shellcheck shell=bash
# Native frames and library threads in NumPy, Arrow, Polars and Cython.

source tools/dev/test.sh

test_native() {
  use_chosen_python
  use_venv native tests/requirements.txt tests/native/requirements.txt
  run_suite native "$@"
}
