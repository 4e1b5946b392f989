# shellcheck shell=bash
# Findings, on saved profiles of real programs with and without each fault.

source tools/dev/test.sh

test_findings() {
  use_chosen_python
  use_test_venv test
  build test build-test
  run_pytest tests/findings --bin="$PWD/build-test/bin" "${suite_options[@]}" "$@"
}
