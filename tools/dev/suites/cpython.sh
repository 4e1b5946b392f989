# shellcheck shell=bash
# CPython's regression tests, beside stock python.

source tools/dev/test.sh

test_cpython() {
  use_system_python
  need_packages "libpython$(python_version)-testsuite"
  build default build-cpython
  "$python" tests/cpython/run.py --bin "$PWD/build-cpython/bin" --python "$python" "$@"
}
