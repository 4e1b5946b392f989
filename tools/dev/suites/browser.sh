# shellcheck shell=bash
# The HTML report in Chromium.

source tools/dev/test.sh

test_browser() {
  local argument paths=(tests/browser)
  for argument in "$@"; do
    if [[ $argument == tests/browser* ]]; then
      paths=()
    fi
  done
  need_browser
  use_chosen_python
  use_test_venv test
  build test build-test
  use_chosen_python
  use_venv browser tests/browser/requirements.txt
  "$python" -m pytest "${paths[@]}" --bin="$PWD/build-test/bin" -n 2 "$@"
}
