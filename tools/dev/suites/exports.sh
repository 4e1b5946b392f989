# shellcheck shell=bash
# The exports, in speedscope, pprof, Firefox Profiler, Perfetto and pstats.

source tools/dev/test.sh

test_exports() {
  local readers=$state_dir/export-readers
  command -v npm >/dev/null || need_packages nodejs npm
  command -v go >/dev/null || need_packages golang-go
  command -v chromium >/dev/null || need_packages chromium
  if ! cmp --silent tests/exports/package.json "$readers/.recipe"; then
    say "installing tests/exports/package.json into .dev/export-readers"
    mkdir -p "$readers"
    cp tests/exports/package.json "$readers"
    quietly npm install --prefix "$readers" --ignore-scripts --no-package-lock --no-audit --no-fund
    cp tests/exports/package.json "$readers/.recipe"
  fi
  use_chosen_python
  use_venv exports tests/requirements.txt tests/exports/requirements.txt
  run_suite exports --dist=loadfile --node-modules="$readers/node_modules" "$@"
}
