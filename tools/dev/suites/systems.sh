# shellcheck shell=bash
# Real Ray, Dask, Spark, gunicorn and build tools.

source tools/dev/test.sh

test_systems() {
  need_packages iproute2
  if ! command -v java >/dev/null; then
    need_packages 'openjdk-17-jre-headless|openjdk-21-jre-headless'
  fi
  use_chosen_python
  use_venv systems tests/requirements.txt tests/systems/requirements.txt
  # The tests of one file share a cluster.
  run_suite systems --dist=loadfile "$@"
}
