# shellcheck shell=bash
# A real Jupyter kernel, and pandas.

source tools/dev/test.sh

test_notebook() {
  use_chosen_python
  use_venv notebook tests/notebook/requirements.txt
  build default build-notebook
  "$python" -m pytest tests/notebook --bin="$PWD/build-notebook/bin" "$@"
}
