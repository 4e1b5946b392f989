# shellcheck shell=bash
# Starts a Ray worker under profpython, or else exactly as Ray would have. It travels as the job's
# py_executable, less these comments and its indentation, so that a node needs no copy of it.
#
# Arguments: the name of the job's folder, the address of the driver's run or "-", and the worker's.

folder_name=$1
driver_run=$2
shift 2

# Ray tells a py_executable neither its own interpreter nor its session's folder. The raylet's
# command line has both.
raylet=/proc/${RAY_RAYLET_PID:-$PPID}
node_python=python3
session=${TMPDIR:-/tmp}
while IFS= read -r -d '' word; do
  value=${word#*=}
  case $word in
    --python_worker_command=\"*) value=${value#\"} && node_python=${value%%\"*} ;;
    --python_worker_command=*) node_python=${value%% *} ;;
    --session_dir=*) session=$value ;;
  esac
done <"$raylet/cmdline"
folder=$session/$folder_name

# For `pip`, `uv` or `conda` in a runtime_env, Ray has activated an environment of the job's own.
python=$node_python
for name in CONDA_PREFIX VIRTUAL_ENV; do
  if [[ -x ${!name}/bin/python && ${!name} ]] && ! grep -qszxF "$name=${!name}" "$raylet/environ"; then
    python=${!name}/bin/python
  fi
done

# Only the actor that collects the profiles has this variable set.
if [[ $PROFPYTHON_OFF == 1 ]]; then
  PROFPYTHON_RAY_FOLDER=$folder exec "$python" "$@"
fi
# A cluster that the driver started is part of the driver's run already.
if [[ $PROFPYTHON_RUN == *:"$driver_run":* ]]; then
  exec "$python" "$@"
fi

mkdir -m 700 "$folder" 2>/dev/null
for launcher in "${python%/*}/profpython" "${node_python%/*}/profpython" "$(type -P profpython)"; do
  options=(--prof-quiet --prof-output="$folder/")
  [[ $launcher -ef $python ]] || options+=(--prof-python="$python")
  # The note tells the collector where profpython is. It also tries the disk, since profpython
  # would not start the worker if it could not write there.
  if "$launcher" "${options[@]}" --prof-version >/dev/null 2>&1; then
    { [[ -O $folder ]] && echo "$launcher" >"$folder/$$.launcher"; } 2>/dev/null || break
    exec "$launcher" "${options[@]}" "$@"
  fi
done
{ [[ -O $folder ]] && : >"$folder/unprofiled"; } 2>/dev/null
exec "$python" "$@"
