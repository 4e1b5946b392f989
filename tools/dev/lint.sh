# shellcheck shell=bash
# Linters and formatters. Each takes all of its language's files, tests included.

source tools/dev/build.sh

# Versions of Clang format and warn differently, so this one is used wherever it can be had.
readonly clang_version=14

readonly javascript_tools=tools/javascript
readonly javascript_bin=$javascript_tools/node_modules/.bin

# clang_tool NAME
clang_tool() {
  command -v "$1-$clang_version" || echo "$1"
}

# on_sources PATTERN... -- COMMAND...: runs it on the matching files that git does not ignore.
on_sources() {
  local patterns=() files=() file
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  while read -r -d '' file; do
    if [[ -f $file ]]; then
      files+=("$file")
    fi
  done < <(git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}")
  ((${#files[@]} > 0)) || die "git lists no file like ${patterns[*]}"
  "${@:2}" "${files[@]}"
}

need_javascript_tools() {
  if ! command -v npm >/dev/null; then
    need_packages nodejs npm
  fi
  local installed=$javascript_tools/node_modules/installed-lock.json
  if ! cmp -s "$javascript_tools/package-lock.json" "$installed"; then
    say "installing the JavaScript linters"
    quietly npm ci --prefix "$javascript_tools" --ignore-scripts --no-audit --no-fund
    cp "$javascript_tools/package-lock.json" "$installed"
  fi
}

need_formatters() {
  need_javascript_tools
  need_packages git "clang-format-$clang_version|clang-format"
  use_chosen_python
  use_venv lint tools/requirements.txt
}

lint_c_format() {
  on_sources '*.c' '*.h' -- "$(clang_tool clang-format)" --dry-run --Werror
}

# A file that this build leaves out, such as a fuzzer, is checked with its neighbours' options.
# One file at a time, or the analyser takes the va_list of every later one for uninitialised.
tidy() {
  local headers
  # The analyser is about a tenth faster on huge pages.
  local -x GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864
  headers=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
  printf '%s\0' "$@" |
    xargs -0 -n 1 -P "$(nproc)" "$(clang_tool clang-tidy)" -p build-lint --quiet \
      --extra-arg="-isystem$headers" --extra-arg="-I$PWD/build-lint/generated" 2>&1 |
    sed -E '/^[0-9]+ warnings? generated\.$/d'
}

# A file that several programs are built from is listed for each, and would be checked that often.
drop_repeated_commands() {
  "$python" - "$1/compile_commands.json" <<'END'
import json, pathlib, sys

path = pathlib.Path(sys.argv[1])
first = {entry["file"]: entry for entry in reversed(json.loads(path.read_text()))}
path.write_text(json.dumps(list(first.values())))
END
}

# The files for Windows need its headers, so ./dev test windows checks those.
lint_c() {
  configure test build-lint && drop_repeated_commands build-lint &&
    on_sources '*.c' ':!*/windows/*' ':!tools/' -- tidy
}

lint_python_format() {
  on_sources '*.py' -- "$python" -m ruff format --check --quiet
}

lint_python() {
  on_sources '*.py' -- "$python" -m ruff check --quiet
}

lint_python_types() {
  on_sources '*.py' ':!tests/' -- "$python" -m mypy --no-error-summary
}

# prettier OPTION
prettier() {
  on_sources '*.js' '*.css' -- "$javascript_bin/prettier" --print-width=100 --log-level=warn "$1"
}

lint_page_format() {
  prettier --check
}

lint_javascript() {
  on_sources '*.js' -- "$javascript_bin/eslint" --max-warnings=0 \
    --config "$javascript_tools/eslint.config.js"
}

lint_javascript_types() {
  "$javascript_bin/tsc" --project profiler/report/html/page/jsconfig.json
}

lint_shell() {
  on_sources dev .ci/run '*.sh' -- shellcheck --external-sources
}

command_lint() {
  local check failed=()
  need_test_tools
  need_packages "clang-tidy-$clang_version|clang-tidy" shellcheck
  need_formatters
  for check in c_format python_format python python_types page_format javascript \
    javascript_types shell c; do
    say "checking $check"
    "lint_$check" || failed+=("$check")
  done
  if ((${#failed[@]} > 0)); then
    say "failed: ${failed[*]}"
    return 1
  fi
}

command_format() {
  need_formatters
  on_sources '*.c' '*.h' -- "$(clang_tool clang-format)" -i
  on_sources '*.py' -- "$python" -m ruff check --quiet --select I --fix
  on_sources '*.py' -- "$python" -m ruff format --quiet
  prettier --write
}
