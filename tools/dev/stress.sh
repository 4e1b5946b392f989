# shellcheck shell=bash
# The long runs: soaking, fuzzing and benchmarks.

source tools/dev/test.sh

command_soak() {
  local name
  need_test_tools
  for name in 3.12 3.14t; do
    say "soaking $name"
    use_matrix_entry "$name" build-soak
    build default build-soak -DPROFPYTHON_EMBED=hosted
    "$python" tests/soak/run.py --bin "$PWD/build-soak/bin" --python "$python" "$@"
  done
}

# Each fuzzer keeps its corpus, and any input that breaks it, in .dev/fuzz/NAME.
command_fuzz() {
  local seconds=${1:-60} fuzzers fuzzer folder
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || die "fuzz takes a number of seconds, not '$seconds'"
  need_build_tools
  need_packages clang
  need_packages "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev|libclang-rt-dev"
  use_chosen_python
  say "building build-fuzz/"
  configure fuzz build-fuzz
  quietly cmake --build --preset fuzz --parallel "$(nproc)"

  mapfile -t fuzzers < <(find build-fuzz -type f -executable -name 'fuzz_*' | sort)
  ((${#fuzzers[@]} > 0)) || die "no fuzzer was built"
  for fuzzer in "${fuzzers[@]}"; do
    say "running ${fuzzer##*/} for $seconds s"
    folder=.dev/fuzz/${fuzzer##*/}
    mkdir -p "$folder/corpus"
    "$fuzzer" -max_total_time="$seconds" -timeout=10 -verbosity=0 -print_funcs=0 \
      -print_final_stats=1 -artifact_prefix="$folder/" "$folder/corpus" \
      tests/profiles tests/findings/profiles tests/fuzz/seeds
  done
}

# Compiling a module at its first import would count against whichever tool ran first. Some
# packages hold samples of wrong syntax.
use_bench_venv() {
  use_venv "$1" tests/bench/requirements.txt
  "$python" -m compileall -qq -j 0 "${python%/bin/python}/lib" 2>/dev/null || true
}

command_bench() {
  local options=()
  need_build_tools
  need_browser
  if command -v micromamba >/dev/null; then
    use_conda_python 3.15
    use_bench_venv bench-3.15
    options=(--python315 "$python")
  else
    say "without micromamba there is no Python 3.15, so its profiling.sampling is left out"
  fi
  use_chosen_python
  use_bench_venv bench
  build default build-bench
  "$python" tests/bench/run.py --bin "$PWD/build-bench/bin" --python "$python" "${options[@]}" "$@"
}
