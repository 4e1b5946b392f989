# shellcheck shell=bash
# The HTML report in Chromium.

source tools/dev/test.sh

test_browser() {
  need_browser
  use_chosen_python
  use_venv browser tests/browser/requirements.txt
  run_suite browser "$@"
}
