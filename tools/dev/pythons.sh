# shellcheck shell=bash
# Interpreters, and the venvs in .dev/ that hold the tools. The use_* functions set $python.

source tools/dev/packages.sh

readonly chosen_python=${PYTHON:-python3}
# Programs under test give PYTHON a meaning of their own.
unset PYTHON
# uv is several times faster than pip, but does not read pip's settings, such as a private index.
readonly installer=${DEV_INSTALLER:-pip}
[[ $installer == pip || $installer == uv ]] || die "DEV_INSTALLER is pip or uv, not '$installer'"
# Many container images set this. Each start of pytest or pip would then compile all that it imports.
unset PYTHONDONTWRITEBYTECODE
export PIP_DISABLE_PIP_VERSION_CHECK=1

python=

python_version() {
  "$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])'
}

# Debian splits an interpreter's headers and venv support off into packages of their own.
need_whole_python() {
  if [[ $("$python" -c 'import sys; print(sys.base_prefix)') == /usr ]]; then
    need_packages "python$(python_version)-dev" "python$(python_version)-venv"
  fi
}

use_chosen_python() {
  if [[ $chosen_python == python3 ]] && ! command -v python3 >/dev/null; then
    need_packages python3
  fi
  command -v "$chosen_python" >/dev/null || die "there is no $chosen_python"
  python=$("$chosen_python" -c 'import sys; print(sys.executable)')
  need_whole_python
}

use_system_python() {
  need_packages python3
  python=/usr/bin/python3
  need_whole_python
}

# shellcheck disable=SC2034 # It is for the files that source this one.
readonly supported_pythons=(3.10 3.11 3.12 3.13 3.14 3.14t 3.15)

# The builds are pinned because a bare version may resolve to the free-threaded one, and libpython
# because it may otherwise be another version's.
declare -rA conda_specs=(
  [3.10]='python=3.10'
  [3.11]='python=3.11 libpython=3.11'
  [3.12]='python=3.12 libpython=3.12'
  [3.13]='python=3.13.*=*_cp313 libpython=3.13'
  [3.13t]='python=3.13.13=*_cp313t'
  [3.14]='python=3.14.*=*_cp314 libpython=3.14'
  [3.14t]='python=3.14.7=*_cp314t'
  [3.15]='python=3.15.*=*_cp315'
  [3.10.1]='python=3.10.1'
  [3.11.0]='python=3.11.0'
  [3.12.0]='python=3.12.0'
  [3.13.0]='python=3.13.0=*_cp313'
  [3.13.0t]='python=3.13.0=*_cp313t'
  [3.14.0]='python=3.14.0=*_cp314'
  [3.14.0t]='python=3.14.0=*_cp314t'
  [3.15.0]='python=3.15.0=*_cp315'
)

use_conda_python() {
  local name=$1 specs
  local folder=$state_dir/conda/$name recipe="$state_dir ${conda_specs[$name]}"
  if ! is_made_from "$folder" "$recipe"; then
    command -v micromamba >/dev/null || die "Python $name comes from conda-forge, which needs" \
      "micromamba: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
    say "installing Python $name from conda-forge into .dev/conda/$name"
    read -ra specs <<<"${conda_specs[$name]}"
    rm -rf "$folder"
    quietly micromamba create --yes --prefix "$folder" --override-channels --channel conda-forge \
      "${specs[@]}"
    printf '%s\n' "$recipe" >"$folder/.recipe"
  fi
  python=$folder/bin/python
}

is_young_python() {
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 15) and "t" not in sys.abiflags)'
}

make_uv() {
  local folder=$state_dir/uv recipe
  recipe=$(<tools/uv-requirements.txt)
  if ! is_made_from "$folder" "$recipe"; then
    say "installing uv into .dev/uv"
    rm -rf "$folder"
    "$python" -m venv "$folder"
    "$folder/bin/python" -m pip install --quiet --requirement tools/uv-requirements.txt
    printf '%s\n' "$recipe" >"$folder/.recipe"
  fi
}

# pip_install ARGUMENT...: into the venv of $python. A module gets its bytecode when it is first
# imported, which is cheaper, since the tests import a small part of each package.
pip_install() {
  if [[ $installer == uv ]]; then
    "$state_dir/uv/bin/uv" pip install --quiet --python "$python" "$@"
  else
    "$python" -m pip install --quiet --no-compile "$@"
  fi
}

# The newest interpreters get wheels late. Only there may an optional package be left out.
install_optional_requirements() {
  local file=$1 requirement
  if ! is_young_python; then
    pip_install --requirement "$file"
    return
  fi
  while read -r requirement; do
    pip_install --only-binary=:all: "$requirement" 2>/dev/null ||
      say "$requirement has no wheel for this Python; the tests that need it are skipped"
  done < <(grep '^[a-z]' "$file")
}

# make_venv FOLDER REQUIREMENTS [OPTIONAL_REQUIREMENTS]
make_venv() {
  local folder=$1 required=$2 optional=${3:-} recipe base=$python
  recipe=$(echo "$folder $python" && "$python" -VV && cat "${@:2}")
  if is_made_from "$folder" "$recipe"; then
    return
  fi
  say "installing ${*:2} into ${folder#"$PWD/"}"
  local python=$folder/bin/python
  if [[ $installer == uv ]]; then
    "$base" -m venv --clear --without-pip "$folder"
    pip_install pip --requirement "$required"
  else
    "$base" -m venv --clear "$folder"
    pip_install --requirement "$required"
  fi
  if [[ -n $optional ]]; then
    install_optional_requirements "$optional"
  fi
  printf '%s\n' "$recipe" >"$folder/.recipe"
}

# use_venv NAME REQUIREMENTS [OPTIONAL_REQUIREMENTS]: a venv on $python, made anew if that or the
# requirements have changed.
use_venv() {
  local folder=$state_dir/venv/$1
  if [[ $installer == uv ]]; then
    with_lock uv make_uv
  fi
  with_lock "venv-$1" make_venv "$folder" "${@:2}"
  python=$folder/bin/python
  # profpython prefers an activated venv to the one that it was built for.
  unset VIRTUAL_ENV
}

use_test_venv() {
  use_venv "$1" tests/requirements.txt tests/requirements-optional.txt
}
