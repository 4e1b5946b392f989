# shellcheck shell=bash
# The sdist and the manylinux wheel.

source tools/dev/pythons.sh

command_wheel() {
  local folder=$state_dir/wheel
  need_build_tools
  use_chosen_python
  use_venv wheel tools/wheel-requirements.txt
  say "building the sdist, and the wheel from it"
  rm -rf "$folder"
  quietly "$python" -m build --outdir "$folder" -C cmake.define.PROFPYTHON_NATIVE=ON "$@"
  PATH=${python%/*}:$PATH quietly auditwheel repair --wheel-dir dist "$folder"/*.whl
  cp "$folder"/*.tar.gz dist/
  say "made" dist/*
}
