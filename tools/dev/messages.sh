# shellcheck shell=bash
# What ./dev says, as opposed to the tools that it runs.

say() {
  printf 'dev: %s\n' "$*" >&2
}

die() {
  say "$@"
  exit 2
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  if ! output=$("$@" 2>&1); then
    printf '%s\n' "$output" >&2
    return 1
  fi
}
