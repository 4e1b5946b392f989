# shellcheck shell=bash
# Findings, on real programs with and without each fault.

source tools/dev/test.sh

test_findings() {
  use_chosen_python
  use_test_venv test
  run_suite findings "$@"
}
