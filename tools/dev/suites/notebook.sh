# shellcheck shell=bash
# A real Jupyter kernel, and pandas.

source tools/dev/test.sh

test_notebook() {
  use_chosen_python
  use_venv notebook tests/notebook/requirements.txt
  run_suite notebook "$@"
}
