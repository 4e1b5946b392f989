# shellcheck shell=bash
# Configuring, cmake --install and pip install.

source tools/dev/test.sh

test_install() {
  use_chosen_python
  use_test_venv test
  "$python" -m pytest tests/install "$@"
}
