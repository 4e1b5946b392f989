# shellcheck shell=bash
# The HTML report in Chromium and Firefox.

source tools/dev/test.sh

test_browser() {
  need_browser
  if [[ -z ${FIREFOX:-} ]]; then
    need_packages 'firefox-esr|firefox'
  fi
  use_chosen_python
  use_venv browser tests/browser/requirements.txt
  run_suite browser --dist=loadgroup "$@"
}
