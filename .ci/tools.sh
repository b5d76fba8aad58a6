# shellcheck shell=bash
# Helpers for the scripts in .ci/install. Each installs one tool if it is missing, and exports what its tests need.

CI_FOLDER=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TOOLS=$CI_FOLDER/tools

# use NAME: runs .ci/install/NAME.sh in this shell.
use() {
  # shellcheck source=/dev/null
  source "$CI_FOLDER/install/$1.sh"
}

# from_conda NAME ARGUMENT...: makes $TOOLS/NAME from conda-forge's packages, and again when the arguments change.
from_conda() {
  local folder=$TOOLS/$1
  shift
  if [ "$(cat "$folder/.arguments" 2>/dev/null)" != "$*" ]; then
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
    echo "$*" >"$folder/.arguments"
  fi
}

# from_apt PACKAGE...
from_apt() {
  if ! dpkg --status "$@" >/dev/null 2>&1; then
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
  fi
}

# on_path PROGRAM...: puts these on the path, without the other programs that were installed beside them.
on_path() {
  mkdir -p "$TOOLS/bin"
  ln -sf "$@" "$TOOLS/bin/"
  [[ $PATH == "$TOOLS/bin:"* ]] || export PATH=$TOOLS/bin:$PATH
}

# step COMMAND...: runs it under a heading, and says how long it took.
step() {
  local started=$SECONDS
  printf '\n== %s\n' "$*"
  "$@"
  printf '== took %d s\n' $((SECONDS - started))
}
