# shellcheck shell=bash
# The folder .dev/, which holds what ./dev has installed. Several ./dev may use it at once.

readonly state_dir=$PWD/.dev

# True if a folder was completed from this very recipe.
is_made_from() {
  local folder=$1 recipe=$2
  [[ -f $folder/.recipe && $(<"$folder/.recipe") == "$recipe" ]]
}

# with_lock NAME COMMAND...: runs it in this shell, once no other ./dev holds the lock NAME.
with_lock() {
  local lock
  mkdir -p "$state_dir/locks"
  exec {lock}>"$state_dir/locks/$1"
  flock "$lock"
  "${@:2}"
  # Closing alone would leave the lock with any daemon that the command has started.
  flock --unlock "$lock"
  exec {lock}>&-
}
