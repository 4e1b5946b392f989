# shellcheck shell=bash
# Native frames and library threads in NumPy, Arrow, Polars and Cython.

source tools/dev/test.sh

test_native() {
  use_chosen_python
  use_venv native tests/requirements.txt tests/native/requirements.txt
  build default build-native -DPROFPYTHON_NATIVE=ON
  "$python" -m pytest tests/native --bin="$PWD/build-native/bin" "$@"
}
