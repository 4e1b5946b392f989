# shellcheck shell=bash
# Configuring, every way of installing, and the man pages and completion that come with it.

source tools/dev/test.sh

test_install() {
  command -v micromamba >/dev/null || die "the tests of conda environments need micromamba"
  need_packages g++ mandoc zsh
  local name pythons=()
  for name in 3.10 3.12 3.14; do
    use_conda_python "$name"
    pythons+=(--python="$python")
  done
  use_chosen_python
  use_venv install tests/install/requirements.txt
  run_pytest tests/install "${pythons[@]}" "$@"
}
